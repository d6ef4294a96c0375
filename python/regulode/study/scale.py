"""Which scale the values are on, and the sizes of libraries of counts."""

from typing import Literal

import numpy as np

from regulode.types import Floats

Scale = Literal["counts", "linear", "log"]

FEWEST_FOR_COUNTS = 10
"""With fewer genes, a library's size cannot be told from a change in expression."""
_MANY_GENES = 500
_GENES_FOR_SIZES = 4000
_VALUES_FOR_MEDIAN = 100_000


def guess_scale(values: Floats) -> tuple[Scale, str]:
    """The scale of a samples x genes matrix in canonical order, and the reason."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    part = values[:, : max(_VALUES_FOR_MEDIAN // len(values), 100)]
    part = part[~np.isnan(part)]
    if low < 0:
        if high > 100 and np.mean(part < 0) < 0.25:
            return "linear", "values over 100, few of them negative"
        return "log", "negative values"
    if not any((np.floor(row) < row).any() for row in values):
        if values.shape[1] < FEWEST_FOR_COUNTS:
            return "linear", "whole numbers, but too few genes to tell library sizes"
        return "counts", "whole numbers"
    above = part[part > 0]
    if values.shape[1] >= _MANY_GENES and high > 100 and np.mean(above == np.rint(above)) > 0.5:
        return "counts", "mostly whole numbers, as estimated counts are"
    if high <= 30 and np.median(part) > 3:
        return "log", "a median over 3 and nothing over 30"
    # log(x + 1) of a whole transcriptome: on a linear scale its top would be in the thousands.
    short_tail = 8 < high <= min(30, 3 * np.quantile(part, 0.95))
    if short_tail and values.shape[1] >= _MANY_GENES and np.mean(part == 0) > 0.01:
        return "log", "hundreds of genes, with zeros and nothing over 30"
    return "linear", "not whole numbers, and not in the range of logarithms"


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
        median = np.nanmedian if any(np.isnan(each).any() for each in logs) else np.median
        ratios = [median(each - means, axis=1) for each in logs]
        return np.asarray(np.exp(ratios[0] - ratios[-1].mean()))
    expected = ~np.isnan(counts) * np.nan_to_num(np.nanmean(reference, axis=0))
    sizes = np.nansum(counts, axis=1) / expected.sum(axis=1)
    return np.where(sizes > 0, sizes, 1.0)
