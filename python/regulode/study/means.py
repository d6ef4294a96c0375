"""Means and medians of columns that may have missing values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regulode.types import Floats, Indices

Groups = Sequence[Indices] | Sequence[Sequence[int]]
"""For each group of replicates, its rows. No group is empty."""


def mean_of(values: Floats, empty: float = np.nan) -> Floats:
    """The mean of each column's known values, or ``empty`` if it has none."""
    sums = values.sum(axis=0)
    counts = np.full(np.shape(sums), len(values))
    if not np.isfinite(sums).all():  # Only then is the table copied.
        sums, counts = np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)
    return np.where(counts, sums / np.maximum(counts, 1), empty)


def median_of(values: Floats) -> Floats:
    """The median of each column's known values, or NaN. It is much quicker than `np.nanmedian`."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    middle = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.asarray(middle.mean(axis=0))


class Replicates(NamedTuple):
    """Three groups x genes matrices, from the known values of each group."""

    means: Floats
    """NaN where a group has no value."""
    counts: Floats
    squares: Floats
    """The sum of squared deviations from the mean."""


def summarise_replicates(values: Floats, groups: Groups) -> Replicates:
    """The means, counts and scatter of each group of rows of ``values`` (samples x genes)."""
    sizes = np.array([len(rows) for rows in groups])
    shape = len(groups), *values.shape[1:]
    found = Replicates(*(np.empty(shape, values.dtype) for _ in Replicates._fields))
    # Groups of one size make one array, whose sums are far quicker than those of `reduceat`.
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        members = values[np.array([groups[group] for group in alike.tolist()]).T]
        missing = np.isnan(members)
        members[missing] = 0
        found.counts[alike] = counts = (~missing).sum(axis=0, dtype=members.dtype)
        found.means[alike] = means = members.sum(axis=0) / np.where(counts, counts, np.nan)
        members -= means
        members[missing] = 0
        found.squares[alike] = np.square(members, out=members).sum(axis=0)
    return found


def replicate_means(values: Floats, groups: Groups) -> Floats:
    """Groups x genes: the mean of each group's known values, or NaN if it has none.

    >>> replicate_means(study.values, course.samples)  # doctest: +SKIP
    """
    return summarise_replicates(values, groups).means


def fill_gaps(means: Floats) -> Floats:
    """Times x genes, with each missing value interpolated between the neighbouring steps.

    A gene that has no value at all gets 0.
    """
    known = np.isfinite(means)
    filled = np.where(known, means, 0)
    for gene in np.flatnonzero(known.any(axis=0) & ~known.all(axis=0)):
        steps = np.flatnonzero(known[:, gene])
        filled[:, gene] = np.interp(range(len(means)), steps, means[steps, gene])
    return filled
