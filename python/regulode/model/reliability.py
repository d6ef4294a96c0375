"""What cross-validation found of a model, and how that is said beside its predictions."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from regulode.study.names import counted, some

PASSES, FAILS, UNTESTED = VERDICTS = ("passes", "fails", "untested")
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Validation:
    """How well each gene was predicted in data that refits of the model did not see."""

    tested_on: str
    """What was left out, in words. It is empty if the study was too small for any test."""
    genes: pd.DataFrame
    """By gene: the ``error`` of the prediction, the ``baseline_error`` of the best guess that needs
    no regulation, and the ``verdict``, which is one of `VERDICTS`."""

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
    passed, size = len(validation.passed), counted(len(validation.genes), "gene")
    tested = f"Tested on unseen data ({validation.tested_on}), the model predicts"
    if not passed:
        return f"{tested} none of its {size} better than no change. Do not rely on its predictions."
    return f"{tested} {passed:,} of its {size} better than no change."


def verdict_on(validation: Validation | None, genes: Iterable[str]) -> str:
    """Say which of ``genes``, such as those that a prediction moves, can be relied on."""
    if validation is None or not validation.tested_on:
        return headline(validation)
    verdicts = validation.genes["verdict"][list(genes)]
    words = {
        PASSES: "Predicted better than no change in unseen data",
        FAILS: "No better than no change in unseen data, so not to be relied on",
        UNTESTED: "Not tested",
    }
    named = {kind: list(verdicts.index[verdicts == kind]) for kind in VERDICTS}
    return " ".join(f"{words[k]}: {some(named[k], _MOST_NAMED)}." for k in VERDICTS if named[k])
