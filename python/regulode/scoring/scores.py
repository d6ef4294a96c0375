"""The figures of one list against one gold standard."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from regulode._core import Ranking
from regulode.errors import InputError, require
from regulode.io.networks.edges import Axis, EdgeSource, read_edges
from regulode.io.networks.ranked import read_network
from regulode.notes import note
from regulode.scoring.gold import Gold, Verdicts
from regulode.types import Flags, Floats, Indices

Rule = Literal["average-precision", "dream"]


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Mapping[str, Any]):
    """Figures by name: ``scores.aupr`` or ``scores["aupr"]``. Print it for a table."""

    aupr: float
    auroc: float
    chance: float
    """The share of true edges among the pairs judged: a random list's AUPR and precision."""
    early_precision: float
    early_precision_ratio: float
    hub_aupr: float
    """The AUPR left when each pair gets the mean score of its regulator."""
    hub_auroc: float
    hub_early_precision_ratio: float
    called: int
    """The number of pairs above the cut-off, at which the next four figures are taken."""
    sensitivity: float
    specificity: float
    precision: float
    f_score: float
    sign_accuracy: float | None
    """Over the `signed_edges`: the true edges to which both list and gold standard give a sign."""
    sign_chance: float | None
    """The accuracy of giving them all their commoner sign."""
    signed_edges: int
    true_edges: int
    pairs: int
    listed_pairs: int
    judged: str
    rule: Rule
    _marks: dict[str, Indices] = field(kw_only=True)
    """The ``pairs`` and ``hits`` so far, at each corner of the curves."""

    def __iter__(self) -> Iterator[str]:
        return (name for name in vars(self) if not name.startswith("_"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __repr__(self) -> str:
        rows = [f"{name:<24}{a:>8}{b:>8}{c:>11}".rstrip() for name, a, b, c in self.table()]
        return "\n".join([self.summary(), "", *rows])

    def summary(self) -> str:
        """What was judged, in a sentence."""
        return (
            f"The gold standard has {self.true_edges:,} true edges among {self.pairs:,} pairs "
            f"({self.judged}). The list ranks {self.listed_pairs:,} of these pairs."
        )

    def table(self) -> list[list[str]]:
        """A header, then each figure beside that of a random list and that of hubs alone."""
        share, top = self.called / self.pairs, f"top {self.called:,}"
        random_f = 2 * self.chance * self.called / (self.called + self.true_edges)
        rows = {
            "AUPR (DREAM's rule)" if self.rule == "dream" else "AUPR": (
                self.aupr,
                self.chance,
                self.hub_aupr,
            ),
            "AUROC": (self.auroc, 0.5, self.hub_auroc),
            "Early precision ratio": (
                self.early_precision_ratio,
                1,
                self.hub_early_precision_ratio,
            ),
            f"Sensitivity, {top}": (self.sensitivity, share, None),
            f"Specificity, {top}": (self.specificity, 1 - share, None),
            f"Precision, {top}": (self.precision, self.chance, None),
            f"F, {top}": (self.f_score, random_f, None),
            f"Sign accuracy, of {self.signed_edges:,}": (
                self.sign_accuracy,
                self.sign_chance,
                None,
            ),
        }
        cells = [[name, *map(_figure, row)] for name, row in rows.items() if row[0] is not None]
        return [["", "list", "chance", "hubs only"], *cells]

    def curves(self) -> pd.DataFrame:
        """``recall``, ``precision`` and ``false_positive_rate`` at each corner of the curves."""
        pairs, hits = self._marks["pairs"][1:], self._marks["hits"][1:]
        false = (pairs - hits) / (self.pairs - self.true_edges)
        columns = {"recall": hits / self.true_edges, "precision": hits / pairs}
        return pd.DataFrame({**columns, "false_positive_rate": false})


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.2g}" if 0 < value < 0.01 else f"{value:.3f}"


def score(
    edges: EdgeSource,
    gold: EdgeSource,
    *,
    all_pairs: bool = False,
    rule: Rule = "average-precision",
    top: int | None = None,
    cutoff: float | None = None,
    regulators_in: Axis | None = None,
    gold_regulators_in: Axis | None = None,
) -> Scores:
    """Judge ``edges`` (a `Network`, a DataFrame or any tool's file) against the ``gold`` standard.

    Sensitivity, specificity, precision and F are those of the ``top`` pairs judged, or of those
    that score ``cutoff`` or more; by default, of as many as there are true edges.

    >>> score("edges.tsv", gold="gold.tsv").aupr  # doctest: +SKIP
    """
    require(rule in ("average-precision", "dream"), "rule", "average-precision or dream", rule)
    require(top is None or top >= 0, "top", "at least 0", top)
    require(cutoff is None or not np.isnan(cutoff), "cutoff", "a number", cutoff)
    if cutoff is not None and (top is not None or rule == "dream"):
        raise InputError("--cutoff is a score, so it goes with neither --top nor --rule dream.")
    truth = Gold.of(read_edges(gold, gold_regulators_in), all_pairs)
    network = read_network(edges, regulators_in, line_order=rule == "dream", extras=())
    verdicts = truth.judge(network)
    scores = network.columns["score"][verdicts.judged].astype(np.float64)
    if not len(scores):
        note(f"No edge of the list is among the pairs judged ({truth.basis}).")
    pairs, true_edges = int(truth.pairs_by_regulator().sum()), len(truth.edges)
    hits = verdicts.true[verdicts.judged].astype(np.uint32)
    ranking = Ranking(scores=scores, hits=hits, pairs=pairs, true_edges=true_edges)
    hubs = _hub_ranking(truth, verdicts.regulator[verdicts.judged], scores)
    area = Ranking.interpolated_precision if rule == "dream" else Ranking.average_precision
    if cutoff is not None:
        # Compared in the scores' own precision, so that a score of 0.7 passes a cut-off of 0.7.
        top = int((network.columns["score"][verdicts.judged] >= float(cutoff)).sum())
    elif top is None:
        top = min(true_edges, int(np.count_nonzero(scores)))
    called = int(min(top, len(scores)))
    chance, early = ranking.chance(), ranking.early_precision()
    if all_pairs:
        early = _beeline_precision(scores, verdicts.true[verdicts.judged], true_edges)
    sign_accuracy, sign_chance, signed_edges = _signs(network.columns["sign"], verdicts)
    return Scores(
        aupr=area(ranking),
        auroc=ranking.auroc(),
        chance=chance,
        early_precision=early,
        early_precision_ratio=early / chance,
        hub_aupr=area(hubs),
        hub_auroc=hubs.auroc(),
        hub_early_precision_ratio=hubs.early_precision() / chance,
        called=called,
        **ranking.confusion(called),
        sign_accuracy=sign_accuracy,
        sign_chance=sign_chance,
        signed_edges=signed_edges,
        true_edges=true_edges,
        pairs=pairs,
        listed_pairs=len(scores),
        judged=truth.basis,
        rule=rule,
        _marks=ranking.marks(),
    )


def _beeline_precision(scores: Floats, true: Flags, true_edges: int) -> float:
    """The precision of the listed pairs to rank ``true_edges``, with all that tie there.

    A shorter list is judged on its own length, and a pair that scores 0 is not listed.
    """
    listed = np.flatnonzero(scores)  # They are in falling order.
    if not len(listed):
        return 0.0
    last = scores[listed[:true_edges][-1]]
    return float(true[listed[scores[listed] >= last]].mean())


def _hub_ranking(gold: Gold, regulator: Indices, scores: Floats) -> Ranking:
    """Each regulator's pairs, tied at their mean score. Unlisted pairs have the lowest, or 0."""
    sizes, hits = gold.pairs_by_regulator(), gold.edges_by_regulator()
    sums = np.bincount(regulator, scores - scores.min(initial=0), len(sizes))
    # Rounded, so that the order of summing does not break a tie.
    means = (sums / (sums.max() or 1) / np.maximum(sizes, 1)).astype(np.float32).astype(np.float64)
    return Ranking(
        scores=means,
        hits=hits.astype(np.uint32),
        pairs=sizes.sum(),
        true_edges=hits.sum(),
        sizes=sizes.astype(np.uint32),
    )


def _signs(claimed: Indices, verdicts: Verdicts) -> tuple[float | None, float | None, int]:
    both = (claimed != 0) & (verdicts.sign != 0)
    if not both.any():
        return None, None, 0
    true = verdicts.sign[both]
    activating = float(np.mean(true > 0))
    return float(np.mean(claimed[both] == true)), max(activating, 1 - activating), len(true)
