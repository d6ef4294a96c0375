"""Which scale the values are on: counts, levels, or logarithms to some base."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from regulode.study.libraries import FEWEST_FOR_COUNTS, is_whole, library_sizes
from regulode.study.means import mean_of
from regulode.study.model import Study
from regulode.types import Floats

Scale = Literal["counts", "linear", "log", "log2", "ln", "log10"]
"""What a user may say that the values are. ``log`` is ``log2``."""

BASES: dict[Scale, float] = {"log2": 2.0, "ln": math.e, "log10": 10.0, "log": 2.0}
_LARGEST_LOG = 40
_MANY_GENES = 500
_SAMPLED_VALUES = 200_000
_LEAST_JUMP = 0.15
_TIGHT = 0.15
"""Logarithms of levels seldom vary by more than this share of a gene's mean. Levels mostly do."""


@dataclass(frozen=True)
class ScaleFinding:
    """A scale, with the evidence for it."""

    scale: Scale
    evidence: str
    in_doubt: bool = False
    offset: float = 0.0
    """The pseudocount of logarithms, where the file records it."""


def infer_scale(study: Study) -> ScaleFinding:
    """Judge a study in canonical order by its range, its last digits and its noise."""
    values = study.values
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    part = values[:, : max(_SAMPLED_VALUES // len(values), 100)]
    known = part[~np.isnan(part)]
    if low < 0:
        if high > 100 and np.mean(known < 0) < 0.25:
            return ScaleFinding("linear", "values over 100, few of them negative")
        return _per_million(values, high) or _logarithms("negative values", part, low, high)
    if is_whole(values):
        if values.shape[1] < FEWEST_FOR_COUNTS:
            return ScaleFinding("linear", "whole numbers, but too few genes to tell library sizes")
        return ScaleFinding("counts", "whole numbers")
    if high > _LARGEST_LOG:
        return _uneven_replicates(study) or _counts_or_levels(values, known)
    if high <= 1.5:
        return ScaleFinding("linear", "nothing over 1.5")
    return (
        undone_exactly(values)
        or _per_million(values, high)
        or _by_noise(study, part, known, low, high)
    )


def holds_counts(values: Floats) -> bool:
    """Whether a samples x genes matrix has whole or estimated counts."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < 0:
        return False
    return is_whole(values) or _counts_or_levels(values, known).scale == "counts"


def log_offset(values: Floats, base: float) -> float:
    """The pseudocount that was added before the logarithm, which shows as a floor at or below 0."""
    low = float(np.fmin.reduce(values, axis=None))
    floored = values == low
    # A sample that is 0 throughout is the reference of ratios.
    if low > 0 or floored.all(axis=1).any() or (low < 0 and floored.sum() < 3 + values.size / 100):
        return 0.0
    return float(base**low)


def _logarithms(evidence: str, values: Floats, low: float, high: float) -> ScaleFinding:
    """The base is 2 where the values are as only log2 tables usually are, and else in doubt.

    Natural logarithms come from log(x + 1), which starts at 0, and those to base 10 stay under 12.
    """
    ratios = low < 0 and (values < 1).sum() > (values >= 1).sum()
    if ratios:
        some = values[:, :100]
        spreads = np.sqrt(mean_of((some - mean_of(some)) ** 2))
        standardised = np.mean(np.abs(spreads - 1) < 0.1) > 0.5
        usual = max(high, -low) > 3 and not standardised
    elif low < 0:
        usual = high > 9  # As log2 CPM.
    else:
        usual = low > 1.5 and high > (11 if low < 5 else 12)  # As RMA and vst.
    if usual or high > 25 or (high > 14 and low < 10):
        return ScaleFinding("log2", evidence)
    return ScaleFinding("log2" if high > 6.5 or ratios else "log10", evidence, in_doubt=True)


def _counts_or_levels(values: Floats, known: Floats) -> ScaleFinding:
    """Estimated counts, as of Salmon and RSEM, need normalising as much as whole ones do."""
    above = known[known > 0]
    if values.shape[1] >= FEWEST_FOR_COUNTS and above.max(initial=0) > 100:
        small = above[above <= np.quantile(above, 0.75)]
        whole = np.mean(small == np.rint(small))
        by_rounding = np.mean(np.abs(np.abs(small - np.rint(small)) - 0.3) < 1e-5)
        # Large values that were cut to a few digits are whole too.
        uncut = (whole > 0.5 and values.shape[1] >= 100) or (above[above > 1000] % 1).any()
        if whole > max(0.05, 12 / len(small)) + 2 * by_rounding and uncut:
            return ScaleFinding("counts", "many whole numbers, as estimated counts have")
    if values.shape[1] >= _MANY_GENES and np.median(above) > 20:
        # Depth jumps from each sample to the next, where a change in all RNA would be gradual.
        depths = library_sizes(some := values[:, : 4 * _MANY_GENES]), mean_of(some.T)
        if all(
            np.median(np.abs(np.diff(np.log(np.maximum(x, 1e-9))))) > _LEAST_JUMP for x in depths
        ):
            return ScaleFinding("counts", "samples differ in depth, as estimated counts do")
    return ScaleFinding("linear", "not whole numbers, and too large for logarithms")


def _uneven_replicates(study: Study) -> ScaleFinding | None:
    """Even among few genes, a factor by which all of them differ between replicates is depth."""
    groups = [rows for course in study.courses for rows in course.samples]
    pairs = [pair for rows in groups for pair in pairwise(rows)]
    if len(pairs) < 3 or not FEWEST_FOR_COUNTS <= len(study.genes) < _MANY_GENES:
        return None
    levels = study.values[:, (study.values > 0).all(axis=0)]
    if levels.shape[1] < FEWEST_FOR_COUNTS:
        return None
    ratios = np.diff(np.log(levels[np.array(pairs)]), axis=1)[:, 0]
    depths = np.median(ratios, axis=1, keepdims=True)
    if np.median(np.abs(depths)) <= max(_LEAST_JUMP, np.median(np.abs(ratios - depths))):
        return None
    return ScaleFinding("counts", "replicates differ in depth, as estimated counts do")


def undone_exactly(values: Any) -> ScaleFinding | None:
    """The base under which log(x + 1) turns back into whole counts, or into equal totals.

    ``values`` is samples x genes, dense or sparse.
    """
    some = values[np.arange(0, values.shape[0], values.shape[0] // 20 + 1)]
    some = np.asarray(some.toarray() if hasattr(some, "toarray") else some, np.float64)
    if (
        some.shape[1] < FEWEST_FOR_COUNTS
        or not 0 <= some.min() <= some.max() < _LARGEST_LOG
        or is_whole(some)
    ):
        return None
    for scale in ("log2", "ln", "log10"):
        levels = BASES[scale] ** some - 1
        small = np.unique(levels[levels < 200])
        if len(small) >= 8 and np.abs(small - np.rint(small)).max() < 0.05:
            return ScaleFinding(scale, "undoing the logarithm gives whole counts", offset=1)
        totals = levels.sum(axis=1)
        if len(totals) > 3 and np.ptp(totals) < 1e-3 * totals.min() and totals.min() > 500:
            return ScaleFinding(
                scale, "undoing the logarithm gives every sample one total", offset=1
            )
    return None


def _per_million(values: Floats, high: float) -> ScaleFinding | None:
    """CPM and TPM add up to a million, or a little less once genes are filtered out."""
    if values.shape[1] < _MANY_GENES or high > _LARGEST_LOG:
        return None
    for scale in ("log2", "ln", "log10"):
        totals = np.nansum(BASES[scale] ** values[:: len(values) // 8 + 1], axis=1)
        if 0.8e6 < totals.min() <= totals.max() < 1.2e6:
            return ScaleFinding(scale, "undoing the logarithm gives a million in each sample")
    return None


def _by_noise(study: Study, part: Floats, known: Floats, low: float, high: float) -> ScaleFinding:
    """Values from 0 to 40 may be either. Noise grows with the level, but not with its logarithm."""
    median, zeros = float(np.median(known)), np.mean(known == 0)
    least, most = _noise_exponent(study, part, upper_half=zeros > 0.05)
    measured = part[:, np.fmax.reduce(part, axis=0) > 0]
    tight = np.median(np.nanstd(measured, axis=0) / np.nanmean(measured, axis=0)) < _TIGHT
    # The logarithms of arrays are least noisy at their floor, and yet they are tight.
    if least > 0.3 and not (tight and median > 3):
        return ScaleFinding("linear", "noise grows with the level", median > 3 and least < 0.6)
    if median > 3:
        return _logarithms(f"a median over 3 and nothing over {_LARGEST_LOG}", part, low, high)
    if (tight and median > 1.5 and most < math.inf) or (most < 0.6 and zeros > 0.01 and high > 3):
        return _logarithms("small values, whose noise does not grow with them", part, low, high)
    in_doubt = (high > 3 and (most < 0.3 or (least < 0.1 and most < 0.7))) or (
        tight and median > 1.5
    )
    return ScaleFinding("linear", "small values that are not like logarithms", bool(in_doubt))


def _noise_exponent(study: Study, values: Floats, upper_half: bool) -> tuple[float, float]:
    """The 95% interval of b, where neighbouring samples differ in proportion to level ** b.

    Neighbours are replicates or successive times. Each gene is judged at its low, middle and high
    levels. With many zeros only the ``upper_half`` tells, since log(x + 1) is like x near 0.
    """
    runs = [np.concatenate(course.samples) for course in study.courses] or [np.arange(len(values))]
    before = values[np.concatenate([run[:-1] for run in runs])]
    after = values[np.concatenate([run[1:] for run in runs])]
    order = np.argsort(before + after, axis=0)
    pairs = [np.take_along_axis(x, order, 0) for x in ((before + after) / 2, abs(before - after))]
    groups = 3 if len(order) >= 24 else 1
    level, noise = (np.hstack(list(map(mean_of, np.array_split(x, groups)))) for x in pairs)
    used = (noise > 0) & (level > 0)
    if upper_half and used.any():
        used &= level >= np.median(level[used])
    x, y = np.log(level[used]), np.log(noise[used])
    if len(x) < 5 or not np.ptp(x):
        return -math.inf, math.inf
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    error = 2 * math.sqrt(covariance[0, 0])
    return float(slope - error), float(slope + error)
