"""Each question about a study as linear contrasts of its samples, with the error to judge them by.

The error is that of the design. Where several series were followed, it is the disagreement
between series, since the samples of one series are not independent. Otherwise it is that between
replicates, and in a course without replicates it is the scatter about a smooth curve.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regulode.errors import InputError
from regulode.methods.activity.cohorts import Cohort
from regulode.study import Study
from regulode.types import Array, Floats, Indices

_MOST_SHAPES = 8
_ENOUGH_FREEDOM = 4
_SERIES_PENALTY = 0.1
"""Makes a series' own level a random effect, so that a missing sample does not shift a mean."""


@dataclass(frozen=True, eq=False)
class Error:
    """The part of some samples' variation that only chance can fill."""

    rows: Indices
    basis: Floats
    """Orthonormal columns over `rows`."""
    beyond: bool = False
    """Whether the error is all that lies outside `basis`, or what lies in it."""
    series: bool = False
    """Whether it is the disagreement between the shapes of series."""

    @property
    def freedom(self) -> int:
        rank = len(self.basis.T)
        return len(self.rows) - rank if self.beyond else rank

    def residuals(self, values: Floats) -> Floats:
        """The error in each column of ``values``, which has a row for every sample."""
        own = values[self.rows]
        inside = self.basis.T @ own
        return np.asarray(own - self.basis @ inside if self.beyond else inside)

    def variance(self, values: Floats) -> Floats:
        left = self.residuals(values)
        return np.asarray(np.einsum("ij,ij->j", left, left) / self.freedom)


class Effect(NamedTuple):
    """Orthonormal contrasts (one in each row) that are tested together, and their error."""

    contrasts: Floats
    error: Error | None


@dataclass(frozen=True, eq=False)
class Comparison:
    name: str
    against: str
    """What the change is measured from, in words."""
    rows: Indices
    times: Floats
    """Increasing; one NaN for steady states."""
    change: Floats
    """Times x `rows`: the change at each time. Its first row is 0 if that is the baseline."""
    effects: tuple[Effect, ...]


class Design:
    """Makes the comparisons of a study. The row after its last stands for a ratio of 1."""

    def __init__(self, study: Study, cohorts: Sequence[Cohort]) -> None:
        self._cohorts, self._unit = cohorts, study.time_unit
        self._series = np.array([*study.series, ""])
        self._batches = np.array([*study.batches, ""])
        self._everyone = np.arange(len(study.samples))

    @cached_property
    def replicates(self) -> Error | None:
        """The error between all the study's replicates, if it has any."""
        cells = np.zeros(len(self._series), int)
        for cohort in self._cohorts:
            cells[cohort.rows] = cells.max() + 1 + _codes(cohort.times)
        rows, cells = self._everyone, cells[:-1]
        if len(np.unique(cells)) == len(rows):
            return None
        series = self._series[rows]
        fitted = np.hstack([_indicators(cells), _indicators(self._batches[rows])])
        paired = _span(np.hstack([fitted, _indicators(series)]))
        # Only a series that crosses conditions or times is a block. Any other is the replicate.
        crosses = len(set(zip(series, cells, strict=True))) > len(set(series))
        error = Error(rows, paired if crosses else _span(fitted), beyond=True)
        return error if error.freedom else None

    def noise(self) -> list[Error]:
        """The errors that show how genes' noise is correlated: the replicates', if they suffice."""
        errors = [self.replicates]
        if not self.replicates or self.replicates.freedom < _ENOUGH_FREEDOM:
            errors += [each.effects[0].error for each in self._courses]
        return [error for error in dict.fromkeys(errors) if error]

    def each_condition(self) -> list[Comparison]:
        """Each course against its first time, and each steady state against the control."""
        found, steady = list(self._courses), [cohort for cohort in self._cohorts if cohort.steady]
        controls = [cohort for cohort in steady if cohort.control]
        for cohort in steady:
            if len(controls) == 1 and cohort is not controls[0]:
                found.append(self._at_rest(cohort, controls[0].rows, controls[0].name))
            elif len(others := np.setdiff1d(self._everyone, cohort.rows)):
                found.append(self._at_rest(cohort, others, "the other samples"))
        return found

    @cached_property
    def _courses(self) -> list[Comparison]:
        return [self._through_time(cohort) for cohort in self._cohorts if not cohort.steady]

    def between(self, first: Cohort, second: Cohort) -> Comparison:
        """``second`` less ``first``, at the times that both cover. Shared samples tell nothing."""
        if first is second or first.steady != second.steady:
            raise InputError(
                f"Cannot compare {first.name} with {second.name}. Name two different conditions, "
                "which are both time courses or both steady states."
            )
        sides = [
            Cohort(own.name, own.rows[kept], own.times[kept])
            for own, other in ((first, second), (second, first))
            for kept in [~np.isin(own.rows, other.rows)]
        ]
        times = _common_times(*sides)
        before, after = (self._means_at(side, times) for side in sides)
        rows = np.concatenate([side.rows for side in sides])
        change = np.hstack([-before, after])
        side = np.repeat([0, 1], [len(side.rows) for side in sides])
        effects = self._effects(rows, side, np.concatenate([s.times for s in sides]), times, change)
        name = f"{second.name} vs {first.name}"
        return Comparison(name, first.name, rows, times, change, effects)

    def _through_time(self, cohort: Cohort) -> Comparison:
        times = np.unique(cohort.times)
        means = self._means_at(cohort, times)
        change, side = means - means[0], np.zeros(len(cohort.rows), int)
        effects = self._effects(cohort.rows, side, cohort.times, times, change)
        against = f"time {times[0]:g}" + f" {self._unit}" * (self._unit not in ("", "pseudotime"))
        return Comparison(cohort.name, against, cohort.rows, times, change, effects)

    def _at_rest(self, cohort: Cohort, others: Indices, against: str) -> Comparison:
        sizes = [len(others), len(cohort.rows)]
        change = np.repeat([-1 / sizes[0], 1 / sizes[1]], sizes)[None]
        effect = Effect(change / np.linalg.norm(change), self.replicates)
        rows = np.concatenate([others, cohort.rows])
        return Comparison(cohort.name, against, rows, cohort.times[:1], change, (effect,))

    def _means_at(self, cohort: Cohort, times: Floats) -> Floats:
        """Times x the cohort's samples: its mean at each time, between its own if need be."""
        cells, series = _indicators(cohort.times), _indicators(self._series[cohort.rows])
        both = np.hstack([cells, series])
        penalty = np.repeat([0, _SERIES_PENALTY], [cells.shape[1], series.shape[1]])
        means = np.linalg.solve(both.T @ both + np.diag(penalty), both.T)[: cells.shape[1]]
        if cohort.steady:
            return np.asarray(means)
        own = np.unique(cohort.times)
        between = np.array([np.interp(times, own, unit) for unit in np.eye(len(own))])
        return np.asarray(between.T @ means)

    def _effects(
        self, rows: Indices, side: Indices, when: Floats, times: Floats, change: Floats
    ) -> tuple[Effect, ...]:
        """The smooth shapes of ``change`` and, between two conditions, its mean level."""
        cells = _indicators(side * len(rows) + _codes(when))
        fitted = np.hstack([cells, _indicators(self._batches[rows])])
        replicates = Error(rows, _span(fitted), beyond=True)
        series = self._series[rows]
        units, pairs = _indicators(side * len(rows) + _codes(series)), _indicators(series)
        if side.any():
            pairs = pairs[:, (pairs[side == 0].any(axis=0) & pairs[side == 1].any(axis=0))]
        else:
            pairs = pairs[:, :0]
        replicated = replicates.freedom >= len(times) / 2
        count = min(len(times) - 1 if replicated else len(times) // 2, _MOST_SHAPES)
        shapes = _cosines(np.arange(len(times)), len(times), count)
        smooth = _span((shapes.T @ change).T)
        level = _span(change.sum(axis=0)[:, None], smooth) if side.any() else smooth[:, :0]
        scatter = Error(rows, _span(change.T, np.hstack([smooth, level])))
        best = replicates if replicated or replicates.freedom > scatter.freedom else scatter
        within = best if best.freedom else self.replicates

        def judged(contrasts: Floats, candidates: Floats, *fixed: Floats) -> Effect:
            basis = _span(candidates, _span(np.hstack([fitted, *fixed])))
            across = Error(rows, basis, series=len(contrasts.T) > 1)
            return Effect(contrasts.T, across if across.freedom else within)

        effects = [judged(level, units, pairs)] if side.any() else []
        if count:
            shapes = _cosines(np.interp(when, times, np.arange(len(times))), len(times), count)
            effects.append(judged(smooth, _crossed(units, shapes), units, _crossed(pairs, shapes)))
        return tuple(effects)


def _common_times(first: Cohort, second: Cohort) -> Floats:
    """The times of the more sparsely sampled course that lie within the other."""
    if len(first.rows) and len(second.rows):
        if first.steady:
            return first.times[:1]
        start = max(first.times.min(), second.times.min())
        end = min(first.times.max(), second.times.max())
        inside = [
            np.unique(c.times[(c.times >= start) & (c.times <= end)]) for c in (first, second)
        ]
        if len(times := min(inside, key=lambda own: (len(own) or np.inf, own.tolist()))):
            return times
    raise InputError(
        f"{first.name} and {second.name} have no samples of their own over the same times. "
        "Compare two conditions whose times overlap."
    )


def _codes(labels: Array) -> Indices:
    return np.unique(labels, return_inverse=True)[1]


def _indicators(labels: Array) -> Floats:
    codes = _codes(labels)
    return np.asarray(codes[:, None] == np.arange(codes.max() + 1), float)


def _cosines(positions: Array, length: int, count: int) -> Floats:
    """The ``count`` slowest waves over ``length`` evenly spaced times, at these positions."""
    return np.asarray(np.cos(np.pi * np.outer(positions + 0.5, np.arange(1, count + 1)) / length))


def _crossed(groups: Floats, shapes: Floats) -> Floats:
    return (groups[:, :, None] * shapes[:, None]).reshape(len(groups), -1)


def _span(columns: Floats, without: Floats | None = None) -> Floats:
    """An orthonormal basis of what ``columns`` add to the orthonormal columns ``without``."""
    if without is not None:
        columns = columns - without @ (without.T @ columns)
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, sizes > 1e-7])
