"""From a method's tables to a ranked list of edges."""

import numpy as np

from regulode.methods.tables import EdgeTables
from regulode.network import Network
from regulode.notes import note
from regulode.parallel import in_threads
from regulode.study import Question
from regulode.types import Array, Floats, Indices

DEFAULT_TOP = 1_000_000


def rank(
    question: Question,
    tables: EdgeTables,
    top: int | str | None,
    fdr: float | None,
    threads: int = 1,
) -> Network:
    """The best ``top`` edges with a score above 0, or every candidate pair for ``"all"``.

    Equal scores keep the study's order of genes, which does not depend on the user's.
    """
    scores = np.require(tables["score"], np.float32, ["C", "W"])
    _, rows, columns = np.intersect1d(question.targets, question.regulators, return_indices=True)
    scores[rows, columns] = -1
    listed = scores.ravel() >= 0 if top == "all" else scores.ravel() > 0
    available = np.count_nonzero(listed)
    limit = available if top == "all" else int(top or DEFAULT_TOP)
    if available > limit:
        positive = scores.ravel()[listed]
        positive.partition(available - limit)
        listed = scores.ravel() >= positive[available - limit]
        del positive
    places = np.flatnonzero(listed)
    places = places[_best_first(scores.ravel()[places])[:limit]]
    targets = places // scores.shape[1]
    regulators = places - targets * scores.shape[1]

    def column(table: Array) -> Array:
        # One index is much quicker than two, where it needs no copy of the table.
        values = table.take(places) if table.flags.c_contiguous else table[targets, regulators]
        return np.round(values.astype(np.float32), 2) if values.dtype == np.float16 else values

    values = dict(zip(tables, in_threads(threads, column, tables.values()), strict=True))
    genes = question.study.genes + question.unmeasured_names()
    candidates = np.r_[question.regulators, len(question.study.genes) : len(genes)]
    network = Network(
        genes,
        candidates.astype(np.int32).take(regulators),
        question.targets.astype(np.int32).take(targets),
        values,
    )

    if fdr is not None and (kept := within_fdr(values["probability"], fdr)) < len(network):
        note(f"{kept:,} edges pass a false discovery rate of {fdr:g}.")
        return network.top(kept)
    if available > limit:
        note(f"The list is cut to the best {limit:,} of {available:,} edges; --top all keeps all.")
    return network


def within_fdr(probabilities: Floats, fdr: float) -> int:
    """The length of the longest head of a list whose expected share of false edges is ``fdr``."""
    false = np.cumsum(1 - probabilities, dtype=np.float64)
    passing = np.flatnonzero(false <= fdr * np.arange(1, len(false) + 1))
    return int(passing[-1]) + 1 if len(passing) else 0


def _best_first(scores: Floats) -> Indices:
    """A stable descending order. Floats of one sign sort as their bits do, and NumPy sorts
    integers several times faster than it finds a stable order."""
    keys = (~np.abs(scores).view(np.uint32)).astype(np.uint64)
    keys <<= np.uint64(32)
    keys |= np.arange(len(scores), dtype=np.uint32)
    keys.sort()
    return keys.astype(np.uint32)
