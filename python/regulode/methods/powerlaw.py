"""A study as power laws need it: positive, on a linear scale, and free of its units."""

from dataclasses import dataclass, replace

import numpy as np

from regulode.errors import InputError
from regulode.model.doses import course_factors
from regulode.notes import note
from regulode.study import Study
from regulode.study.means import mean_of
from regulode.types import Floats

INTERVALS_PER_UNIT = 5
"""Rescaled time counts in this many median gaps between samples."""
LEAST_LOG_LEVEL = 3.0
"""Log data with negative values and a median below this are ratios or z-scores, not levels."""
MOST_NEGATIVE = 0.1
"""On a linear scale, a share of negative values up to this is noise around zero."""
MOST_LOG = 100.0


@dataclass(frozen=True, eq=False)
class Prepared:
    """Each gene is divided by its `unit`, time by `time_scale`, and logarithms are to base 2."""

    levels: Floats
    """Samples x genes, positive, linear and in the study's units, with NaN where missing."""
    unit: Floats
    """Each gene's geometric mean."""
    floor: Floats
    """For each gene, half the lowest positive level seen."""
    time_scale: float
    times: tuple[Floats, ...]
    """For each course, its rescaled times from 0."""
    logs: tuple[Floats, ...]
    """For each course, times x genes: the mean rescaled logarithm of the replicates, or NaN."""
    doses: Floats
    """Courses x genes: the factor that the course's perturbations put on production."""

    def rate_in_study_units(self, rates: Floats, orders: Floats) -> Floats:
        """Convert each gene's alpha, given the matrix g, or its beta, given h."""
        log_unit = np.log(self.unit)
        converted: Floats = rates * np.exp(log_unit - orders @ log_unit) / self.time_scale
        return converted


def prepare(study: Study) -> Prepared:
    """Check that power laws can describe ``study``, and say what had to be changed."""
    levels = linear_study(study).values
    lowest = np.where(levels > 0, levels, np.inf).min(axis=0)
    if (empty := np.flatnonzero(np.isinf(lowest))).size:
        raise InputError(
            f"{study.genes[empty[0]]} has no positive value, and power laws need positive levels. "
            "Leave the gene out."
        )
    if count := int((levels <= 0).sum()):
        note(
            f"Power laws need positive levels: {count:,} values of zero or less were raised to "
            "half of their gene's lowest positive value."
        )
    levels = np.maximum(levels, lowest / 2)
    logs = np.log2(levels)
    centre = mean_of(logs)
    logs -= centre
    gaps = [gap for course in study.courses for gap in np.diff(course.times)]
    time_scale = INTERVALS_PER_UNIT * float(np.median(gaps)) if gaps else 1.0
    return Prepared(
        levels=levels,
        unit=np.exp2(centre),
        floor=lowest / 2,
        time_scale=time_scale,
        times=tuple((course.times - course.times[0]) / time_scale for course in study.courses),
        logs=tuple(np.array([mean_of(logs[rows]) for rows in c.samples]) for c in study.courses),
        doses=np.array([course_factors(study, course) for course in study.courses]),
    )


def linear_study(study: Study) -> Study:
    """The study on a linear scale, with its zeros. Ratios and centred values are refused."""
    known = study.values[~np.isnan(study.values)]
    negative = int((known < 0).sum())
    is_log = study.scale == "log"
    if (
        negative
        and not study.log_offset
        and (
            np.median(known) * np.log2(study.log_base) < LEAST_LOG_LEVEL
            if is_log
            else negative > MOST_NEGATIVE * known.size
        )
    ):
        raise InputError(
            f"{negative:,} of {known.size:,} values are negative, as in log ratios or z-scores, "
            "but an S-System needs positive levels. Give levels on a linear scale (2^x for log2 "
            "ratios), or state that the scale is linear if a few negative values are noise "
            "around zero."
        )
    if not is_log:
        return study
    if (largest := np.abs(known).max()) > MOST_LOG:
        raise InputError(
            f"A value of size {largest:g} cannot be a logarithm of expression. "
            "State that the scale is linear."
        )
    undone = f"{study.log_base:.3g}^x" + f" - {study.log_offset:.3g}" * bool(study.log_offset)
    note(f"The model's levels are on a linear scale ({undone}).")
    return replace(study, values=study.linear_values(), scale="linear")
