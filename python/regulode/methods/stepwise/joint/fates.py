"""Branches of pseudotime, each of which has to end in a stable state of its own.

The last state of a branch is observed again at later times. While the model is fitted, it is also
pushed from there towards the other fates, and has to return.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.observations import PARTS, Observations
from regulode.model.kinetics import Nudging
from regulode.study import Study
from regulode.types import Floats

_PUSHES = 4
_TIMES_PER_PUSH = 3
_ADDED_TIMES = _PUSHES * _TIMES_PER_PUSH
_ADDED_GAP = 2.0
"""The added times are this many median intervals apart."""
_RESTING_DEVIATION = 0.2
"""A fate is known to within this, in log2, however badly a gene follows its way there."""
_NEAR = 0.25
_ALIKE = 0.05
"""A state is a branch's fate if it is near its end, and no other end is nearer unless the two are
alike. Both are shares of the branch's whole way."""
_BLENDS = (0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
_LEANINGS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5)
_LOW = 0.01


def with_resting_ends(study: Study) -> Study:
    """Lengthen each branch with times at which it is still in its last state."""
    gap = np.median(np.concatenate([np.diff(course.times) for course in study.courses]))
    later = _ADDED_GAP * gap * np.arange(1, _ADDED_TIMES + 1)
    courses = (
        replace(
            course,
            times=np.append(course.times, course.times[-1] + later),
            samples=course.samples + course.samples[-1:] * _ADDED_TIMES,
        )
        for course in study.courses
    )
    return replace(study, courses=tuple(courses))


def is_own_fate(data: Observations, course: int, state: Floats) -> bool:
    """Judge whether ``state`` is where this branch ends. A state of NaN is not."""
    ends, path = _ends(data), np.nan_to_num(data.levels[:, data.courses[course]].T, nan=1)
    distances = np.linalg.norm(ends - state, axis=1)
    way = np.linalg.norm(path - ends[course], axis=1).max()
    return bool(distances[course] < min(_NEAR * way, distances.min() + _ALIKE * way))


def weigh_fates(data: Observations, noise: Noise, factors: Floats) -> Noise:
    """Trust the resting times, except the first after each push, when the return is under way.

    ``factors`` raises the trust in each branch further.
    """
    weights = noise.weights.copy()
    for rows, factor in zip(data.courses, factors, strict=True):
        resting = weights[:, rows.stop - _ADDED_TIMES : rows.stop]
        resting[resting > 0] = np.maximum(resting[resting > 0], _RESTING_DEVIATION**-2) * factor
        resting[:, ::_TIMES_PER_PUSH] = 0
    return replace(noise, weights=weights)


def push_from_fates(data: Observations, nudges: Nudging, share: float) -> Nudging:
    """At rest, replace nudges by pushes ``share`` of the way to the nearest fates and the start."""
    anchors, gains, ends = nudges.anchors.copy(), nudges.gains.copy(), _ends(data)
    for end, cuts in zip(ends, data.cuts, strict=True):
        nearest = np.argsort(np.linalg.norm(ends - end, axis=1), kind="stable")[1:_PUSHES]
        goals = [*ends[nearest], anchors[cuts.start]]
        first = cuts.stop - 1 - PARTS * _ADDED_TIMES
        gains[first : cuts.stop] = 0
        for push in range(_PUSHES):
            cut = first + push * PARTS * _TIMES_PER_PUSH
            far = share if push < len(goals) else share / 2
            anchors[cut], gains[cut] = (1 - far) * end + far * goals[push % len(goals)], 1
    return Nudging(anchors, gains)


def committed_starts(data: Observations, starts: Floats) -> Iterator[Floats]:
    """Offer first states (genes x branches) that lean ever more towards each branch's fate.

    Branches begin in cells that look alike, and equations give one future for one state. What
    commits a cell is lost in the noise of the first bin, so it has to be sought.
    """
    ends, starts = _ends(data).T, np.maximum(starts, _LOW)
    yield starts
    for blend in _BLENDS:
        yield starts ** (1 - blend) * ends**blend
    logs = np.log(ends + 5 * _LOW)
    highest = np.nan_to_num(data.levels, nan=1).max(axis=1, keepdims=True)
    for leaning in _LEANINGS:
        yield np.minimum(starts * np.exp(leaning * (logs - logs.mean(axis=1)[:, None])), highest)


def _ends(data: Observations) -> Floats:
    """Return the last state of each branch, as branches x genes."""
    ends: Floats = np.fmax(data.levels[:, [rows.stop - 1 for rows in data.courses]].T, _LOW)
    return ends
