"""Treatments that act on genes directly, as inputs that the search may choose like regulators."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from regulode.methods.stepwise.observations import PARTS, Observations
from regulode.model.doses import outside_perturbations
from regulode.study import Study
from regulode.types import Floats

HEIGHT = 3.0
"""An input's value while it is on, in log2. An order of 1 is then an eightfold push."""
_MOST = 100
_LEAST_IN_COMMON = 0.4
"""The share of all change that courses must have in common, for a stimulus that they share."""
_FEWEST_INTERVALS = 4
"""A course needs this many intervals for a pulse."""


@dataclass(frozen=True)
class Window:
    """A stimulus is on in ``courses`` from their start, for ``share`` of their intervals."""

    courses: tuple[int, ...]
    share: float

    def last_cut(self, data: Observations, course: int) -> int:
        """Find the last cut of ``course`` at which the stimulus is on."""
        intervals = (len(data.times[course]) - 1) // PARTS
        return PARTS * round(self.share * intervals)


def windows(study: Study, data: Observations) -> list[Window]:
    """Courses of one condition share their stimuli, if the study has several conditions."""
    if data.branches:
        return []  # Nothing is done to the cells of one branch that is not done to the others.
    outside = outside_perturbations(study)
    conditions = defaultdict(list)
    for index, course in enumerate(study.courses):
        conditions[course.condition, outside[course.samples[-1][0]]].append(index)
    groups = [tuple(courses) for courses in conditions.values()]
    wild = [tuple(courses) for (_, changes), courses in conditions.items() if not changes]
    if len(groups) == 1 and wild:
        groups = wild = [(course,) for course in groups[0]]
    # A lasting stimulus needs something to differ from: steady states, or else the calmest group.
    calmest = min(wild, key=lambda group: _unrest(data, group), default=())
    control = () if np.isnan(study.times).any() else calmest
    lasting = [Window(group, 1.0) for group in groups if group != control]
    everywhere = tuple(range(len(study.courses)))

    def shortest(group: tuple[int, ...]) -> int:
        return min(len(study.courses[course].times) - 1 for course in group)

    pulses = [
        Window(group, 0.5)
        for group in groups
        if group != everywhere and shortest(group) >= _FEWEST_INTERVALS
    ]
    shared = []
    # A response to handling or to a stress that every course had fades early.
    intervals = shortest(everywhere)
    if intervals >= _FEWEST_INTERVALS and _in_step(data, intervals):
        lengths = sorted({1, 2, intervals // 4, intervals // 2})
        shared = [Window(everywhere, length / intervals) for length in lengths]
    return shared + next(own for own in (lasting + pulses, lasting, []) if len(own) <= _MOST)


def _changes(data: Observations, course: int) -> Floats:
    """Genes x times: how far each gene has moved from where it started, 0 where unknown."""
    roots = np.sqrt(data.levels[:, data.courses[course]])
    return np.asarray(np.nan_to_num(roots - roots[:, :1]))


def _unrest(data: Observations, courses: tuple[int, ...]) -> float:
    return float(np.mean(np.hstack([_changes(data, course) for course in courses]) ** 2))


def _in_step(data: Observations, intervals: int) -> bool:
    changes = np.array([_changes(data, c)[:, : intervals + 1] for c in range(len(data.courses))])
    return bool((changes.mean(axis=0) ** 2).mean() >= _LEAST_IN_COMMON * (changes**2).mean())


def inputs(data: Observations, found: list[Window]) -> Floats:
    """Tabulate the windows as inputs, as windows x positions."""
    values = np.zeros((len(found), data.width))
    for row, window in zip(values, found, strict=True):
        for course in window.courses:
            cuts, last = row[data.cuts[course]], window.last_cut(data, course)
            cuts[: last + 1] = HEIGHT
            if window.share < 1:
                cuts[last] /= 2
    return values
