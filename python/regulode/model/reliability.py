"""What cross-validation found of a model, and how that is said beside its predictions."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from regulode.study.names import counted, some

PASSES, FAILS, UNTESTED, UNREGULATED = VERDICTS = ("passes", "fails", "untested", "unregulated")
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Validation:
    """How well each gene was predicted in data that refits of the model did not see."""

    tested_on: str
    """What was left out, in words. It is empty if the study was too small for any test."""
    genes: pd.DataFrame
    """By gene: the ``error`` of the prediction, the ``baseline_error`` of the best guess that needs
    no regulation, the ``disagreement`` of the refits about its responses to knockouts, and the
    ``verdict``, which is one of `VERDICTS`."""

    @property
    def passed(self) -> list[str]:
        """The genes that the model predicts."""
        return list(self.genes.index[self.genes["verdict"] == PASSES])


def headline(validation: Validation | None) -> str:
    """Say in a sentence or two whether the model predicts."""
    if validation is None:
        return "This model was not tested on unseen data, so nothing shows that it predicts."
    if not validation.tested_on:
        return "The study is too small to test the model on, so nothing shows that it predicts."
    counts, size = validation.genes["verdict"].value_counts(), len(validation.genes)
    words = {FAILS: "Failed", UNTESTED: "Not tested", UNREGULATED: "Without a regulator"}
    return " ".join(
        [
            f"Tested on unseen data ({validation.tested_on}), the model predicts "
            f"{counts.get(PASSES, 0):,} of its {counted(size, 'gene')} reliably.",
            *(f"{text}: {counts[kind]:,}." for kind, text in words.items() if kind in counts),
            *([] if PASSES in counts else ["Do not rely on its predictions."]),
        ]
    )


def verdict_on(validation: Validation | None, genes: Iterable[str]) -> str:
    """Say which of ``genes``, such as those that a prediction moves, can be relied on."""
    if validation is None or not validation.tested_on:
        return headline(validation)
    verdicts = validation.genes["verdict"][list(genes)]
    words = {
        PASSES: "Passed the test on unseen data",
        FAILS: "Failed the test on unseen data, so not to be relied on",
        UNTESTED: "Not tested",
        UNREGULATED: "Without a regulator, so unmoved by other genes",
    }
    named = {kind: list(verdicts.index[verdicts == kind]) for kind in VERDICTS}
    return " ".join(f"{words[k]}: {some(named[k], _MOST_NAMED)}." for k in VERDICTS if named[k])
