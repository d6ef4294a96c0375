"""A study as the search sees it: rows of observations, on a grid of times, in units near 1."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from regulode.model.doses import course_factors, sample_factors
from regulode.study import Study
from regulode.study.means import summarise_replicates
from regulode.types import Floats, Indices

PARTS = 4
"""Each interval between samples is cut into this many. Regulators are tabulated at the cuts."""
_MANY_PERTURBATIONS = 5
_MOST_STEPS = 4
_MOST_STRETCH = 8
"""The kernel gives a long interval more steps in proportion, up to this factor."""


@dataclass(frozen=True, eq=False)
class Observations:
    """A *row* is a time of a course, or after those a steady-state sample. A *position* is a cut
    of a course, or after those a steady-state sample. Matrices have one gene per line."""

    levels: Floats
    """Genes x rows: the mean of the replicates over the gene's unit, NaN where there is none."""
    counts: Floats
    """Genes x rows: the number of replicates. 0 where the gene is missing or knocked out."""
    spreads: Floats
    """Genes x rows: the replicates' sum of squares about their mean."""
    doses: Floats
    """Genes x experiments (the courses, then the steady states): the factor on production."""
    units: Floats
    time_unit: float
    """The median interval, in the study's unit."""
    times: tuple[Floats, ...]
    """For each course, its cuts in that unit, from 0."""
    steps: int
    """The number of RK4 steps between two cuts."""
    courses: tuple[slice, ...]
    """The rows of each course."""
    cuts: tuple[slice, ...]
    """The positions of each course."""
    positions: Indices
    """The position of each row."""
    branches: bool
    """Whether the courses are branches of pseudotime, each of which ends at rest."""

    @classmethod
    def of(cls, study: Study) -> Self:
        values = np.maximum(study.values, 0)
        units = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
        units[units == 0] = 1
        steady = np.flatnonzero(np.isnan(study.times))
        groups = [rows for course in study.courses for rows in course.samples]
        levels, counts, spreads = summarise_replicates(
            values / units, groups + list(steady[:, None])
        )
        doses = np.array(
            [*(course_factors(study, c) for c in study.courses), *sample_factors(study, steady)]
        )
        lengths = [len(course.times) for course in study.courses]
        counts[np.repeat(doses == 0, lengths + [1] * len(steady), axis=0)] = 0

        gaps = np.concatenate([np.diff(course.times) for course in study.courses])
        time_unit = float(np.median(gaps))
        unevenness = max(time_unit / gaps.min() / 2, gaps.max() / time_unit / _MOST_STRETCH)
        times = tuple(_cut((c.times - c.times[0]) / time_unit) for c in study.courses)
        cuts = _slices([len(moments) for moments in times])
        sampled = [np.arange(span.start, span.stop, PARTS) for span in cuts]
        positions = np.concatenate([*sampled, cuts[-1].stop + np.arange(len(steady))])
        return cls(
            levels=np.ascontiguousarray(levels.T),
            counts=np.ascontiguousarray(counts.T),
            spreads=np.ascontiguousarray(spreads.T),
            doses=np.ascontiguousarray(doses.T, dtype=np.float32),
            units=units,
            time_unit=time_unit,
            times=times,
            steps=int(np.clip(round(unevenness), 1, _MOST_STEPS)),
            courses=_slices(lengths),
            cuts=cuts,
            positions=positions.astype(np.uint32),
            branches=has_branches(study),
        )

    @property
    def steady(self) -> slice:
        """The rows of the steady states."""
        return slice(self.courses[-1].stop, self.levels.shape[1])

    @property
    def unperturbed(self) -> Indices:
        """The rows of the steady states in which no gene is perturbed."""
        untouched = (self.doses[:, len(self.courses) :] == 1).all(axis=0)
        return np.asarray(self.steady.start + np.flatnonzero(untouched))

    @property
    def many_perturbations(self) -> bool:
        """Whether perturbed steady states are enough to judge the coupled system by."""
        perturbed: int = self.steady.stop - self.steady.start - len(self.unperturbed)
        return perturbed >= _MANY_PERTURBATIONS

    @property
    def width(self) -> int:
        """The number of positions."""
        return int(self.positions[-1]) + 1

    @property
    def longest_step(self) -> float:
        longest = max(float(np.diff(moments).max()) for moments in self.times)
        return max(1 / PARTS, longest / _MOST_STRETCH) / self.steps

    def replicate_variance(self, shift: float) -> Floats:
        """For each gene, that of ``log2(level + shift)`` between replicates. NaN if it has none."""
        squares = np.nansum(self.spreads / (np.log(2) * (self.levels + shift + 1e-9)) ** 2, axis=1)
        freedom = np.maximum(self.counts - 1, 0).sum(axis=1)
        variance: Floats = squares / np.where(freedom, freedom, np.nan)
        return variance

    def doses_by_position(self) -> Floats:
        """Spread `doses` over genes x positions."""
        lengths = [len(moments) for moments in self.times]
        ones = [1] * (self.doses.shape[1] - len(lengths))
        return np.repeat(self.doses, lengths + ones, axis=1)


def has_branches(study: Study) -> bool:
    """Tell whether the study's courses are branches of pseudotime."""
    return study.time_unit == "pseudotime"


def _cut(times: Floats) -> Floats:
    return np.interp(np.arange(PARTS * (len(times) - 1) + 1) / PARTS, np.arange(len(times)), times)


def _slices(lengths: list[int]) -> tuple[slice, ...]:
    return tuple(slice(*ends) for ends in pairwise(np.cumsum([0, *lengths]).tolist()))
