"""The depth of sequencing libraries: their size factors, and those that failed."""

from collections.abc import Iterable, Sequence

import numpy as np

from regulode.study.means import mean_of, median_of
from regulode.types import Flags, Floats

FEWEST_FOR_COUNTS = 10
"""With fewer genes, a library's size cannot be told from a change in expression."""
_FEWEST_FOR_COVERAGE = 100
_GENES_FOR_SIZES = 4000
_MOST_REPLICATES = 12
_LEAST_DEPTH, _LEAST_COVERAGE = 0.02, 0.2
"""Shares of the median sample's total, and of the number of genes that it detects."""


def is_whole(values: Floats) -> bool:
    """Whether every known value is a whole number."""
    return not any((np.floor(row) < row).any() for row in values)


def failed_libraries(values: Floats) -> Flags:
    """Which samples of a samples x genes matrix are too shallow to be scaled up to the others.

    Such a sample has a tiny total or, in a table that is already normalised, mostly zeros.
    Ratios to a reference sample are rightly all 0 in that sample, so they are not judged.
    """
    genes = values.shape[1]
    enough = genes >= _FEWEST_FOR_COVERAGE or (genes >= FEWEST_FOR_COUNTS and is_whole(values))
    if not enough or np.fmin.reduce(values, axis=None) < 0:
        return np.zeros(len(values), bool)
    depth, coverage = values.mean(axis=1), np.mean(values > 0, axis=1)
    for row in np.flatnonzero(np.isnan(depth)):
        known = values[row][~np.isnan(values[row])]
        depth[row], coverage[row] = known.mean(), np.mean(known > 0)
    sparse = (coverage < _LEAST_COVERAGE * np.median(coverage)) & (genes >= _FEWEST_FOR_COVERAGE)
    return np.asarray((depth < _LEAST_DEPTH * np.median(depth)) | sparse | (depth == 0))


def emptier_than_replicates(values: Floats, groups: Iterable[Sequence[int]]) -> Flags:
    """Which samples detect under half as many genes as a replicate of theirs does.

    In a table that is already normalised, this is all that shows of a shallow library. Large
    groups are single cells, whose coverage rightly varies.
    """
    empty = np.zeros(len(values), bool)
    for rows in groups if values.shape[1] >= FEWEST_FOR_COUNTS else ():
        if 1 < len(rows) <= _MOST_REPLICATES:
            detected = np.array([np.count_nonzero(values[row]) for row in rows])
            lost = detected.max() - detected
            empty[list(rows)] |= (lost > detected) & (lost >= FEWEST_FOR_COUNTS)
    return empty


def library_sizes(counts: Floats, reference: Floats | None = None) -> Floats:
    """Each sample's median ratio to the genes' geometric means (Anders and Huber 2010).

    The means are those of ``reference``, which is ``counts`` unless given. Where few genes are
    counted in every sample, as in single cells, the ratio of the totals stands in.
    """
    both = [counts] if reference is None else [counts, reference]
    reference = both[-1]
    everywhere = np.all([np.fmin.reduce(each, axis=0) > 0 for each in both], axis=0)
    # Genes are in the order of a hash, so the first few thousand are a random sample.
    genes = np.flatnonzero(everywhere)[:_GENES_FOR_SIZES]
    logs = [np.log(each.take(genes, axis=1)) for each in both]
    measured = not any(np.isnan(each).all(axis=1).any() for each in logs)
    if measured and len(genes) >= min(100, counts.shape[1] / 2):
        means = np.nanmean(logs[-1], axis=0)
        ratios = [median_of((each - means).T) for each in logs]
        return np.asarray(np.exp(ratios[0] - ratios[-1].mean()))
    typical, totals = mean_of(reference, empty=0), counts.sum(axis=1)
    sizes = totals / typical.sum()
    for row in np.flatnonzero(np.isnan(totals)):
        sizes[row] = np.nansum(counts[row]) / (~np.isnan(counts[row]) * typical).sum()
    return np.where(sizes > 0, sizes, 1.0)
