"""Levenberg-Marquardt on the coupled system, with its structure fixed.

Fitted alone, a gene never answers for its errors downstream. Here the whole model has to reproduce
each course and each knockout from the perturbation alone, as it will have to when it predicts.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regulode._core import Control, Linearisation
from regulode.methods.stepwise.ceilings import within_reach
from regulode.methods.stepwise.joint.coupled import Run, linearise, simulate
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.search_space import CONSTANTS, SATURATION, Equations, Search
from regulode.types import Flags, Floats

_LEAST_GAIN = 0.1
"""A smaller gain in deviance, per gene, moves no parameter by more than a third of its error."""
_START_DEVIATION = 10.0
_LOWEST_START = 1e-3
_LOWEST = 1e-6

Steps = Callable[[float], tuple[Floats, float]]
"""Gives the Gauss-Newton step under a damping, and the gain that it is expected to bring."""


class Point(NamedTuple):
    """Equations, together with their simulation."""

    equations: Equations
    run: Run


class Objective:
    """The weighted squared errors of the coupled system, plus a normal prior on each unknown.

    The unknowns are each gene's parameters in turn, then each course's first levels. The prior is
    centred on ``centre``, with ``deviations`` (genes x slots) about it. Steps come from conjugate
    gradients, so their cost is linear in the edges.
    """

    first_damping = 16.0
    """This is added to the precision of every unknown. All are near 1 in size."""
    patience = 1
    """The descent ends after this many small gains in a row."""
    small_share = 0.0
    """A gain is also small if it is below this share of the score."""
    to_rest = True

    def __init__(
        self, search: Search, centre: Equations, deviations: Floats, noise: Noise, control: Control
    ) -> None:
        self.search, self.centre, self.used = search, centre, np.isfinite(centre.values)
        data, self.shift, self.control = search.data, noise.shift, control
        self.observed, self.weights = np.zeros((2, len(search.genes), data.width))
        self.observed[:, data.positions] = np.nan_to_num(noise.observed)
        self.weights[:, data.positions] = noise.weights

        owners, slots = np.nonzero(self.used)
        starts = np.ones(centre.starts.size)
        _, _, low, high = np.array(search.priors(centre.bounded))[np.minimum(slots, CONSTANTS)].T
        low[slots == SATURATION] = centre.least_saturation[owners[slots == SATURATION]]
        signs = np.pad(search.signs, ((0, 0), (CONSTANTS, 0)))[self.used]
        low[signs > 0], high[signs < 0] = 0, 0
        self.low = np.append(low, _LOWEST_START * starts)
        self.high = np.append(high, np.inf * starts)
        self.precision = np.append(deviations[self.used], _START_DEVIATION * starts) ** -2.0
        self.mean = self.pack(centre)

    def descend(self, point: Point, trials: int) -> Point:
        """Improve ``point``. Its nudges stay, and experiments that it fails on are left out."""
        answered = np.isfinite(point.run.levels)
        score, damping, small = self.score(point, answered), self.first_damping, 0
        enough, steps = _LEAST_GAIN * len(self.search.genes), None
        for _ in range(trials):
            steps = steps or self.steps(point)
            step, hope = steps(damping)
            if not hope > enough:
                break
            tried = self.move(point, self.pack(point.equations) + step)
            gain = score - self.score(tried, answered)
            if not gain > 0 or (tried.run.faults > point.run.faults and not point.run.nudges):
                damping *= 8
                continue
            point, score, damping, steps = tried, score - gain, damping / 4, None
            small = small + 1 if gain < max(enough, self.small_share * score) else 0
            if small == self.patience:
                break
        return point

    def move(self, point: Point, unknowns: Floats) -> Point:
        """Simulate the equations with these unknowns, brought within their bounds."""
        values = self.centre.values.copy()
        inside = np.clip(unknowns, self.low, self.high)
        values[self.used], starts = np.split(inside, [self.used.sum()])
        moved = replace(self.centre, values=values, starts=starts.reshape(-1, len(values)).T)
        moved, near = within_reach(self.search, moved), point.run
        run = simulate(self.search, moved, near, self.control, near.nudges, to_rest=self.to_rest)
        return Point(moved, run)

    def pack(self, found: Equations) -> Floats:
        """List the unknowns of ``found``."""
        return np.concatenate([found.values[self.used], found.starts.T.ravel()])

    def squares(self, run: Run) -> Floats:
        """Genes x positions: the weighted squared errors, and NaN where there is no answer."""
        return np.asarray(self.weights * self.residuals(run) ** 2)

    def score(self, point: Point, answered: Flags | bool = True) -> float:
        """Sum the objective. It is NaN if one of the ``answered`` levels has lost its answer."""
        prior = self.precision @ (self.pack(point.equations) - self.mean) ** 2
        return float(self.squares(point.run).sum(where=answered) + prior)

    def residuals(self, run: Run) -> Floats:
        """Genes x positions: observed less simulated, in logs, and 0 where nothing is observed."""
        logs = np.log2(np.maximum(run.levels + self.shift, _LOWEST))
        return np.where(self.weights > 0, self.observed - logs, 0)

    def steps(self, point: Point) -> Steps:
        """Linearise the objective at ``point``."""
        unknowns, (linear, _, residuals) = self.pack(point.equations), self.linearise(point)
        return lambda damping: linear.step(
            residuals=residuals,
            precision=self.precision + damping,
            pull=self.precision * (self.mean - unknowns),
            at_bound=(unknowns >= self.high).astype(float) - (unknowns <= self.low),
            control=self.control,
        )

    def linearise(self, point: Point) -> tuple[Linearisation, Floats, Floats]:
        """The kernel works on levels, so weights and residuals are carried over from logs.

        Both come with the linearisation, as positions x genes.
        """
        levels = point.run.levels
        per_log = np.log(2) * np.maximum(np.nan_to_num(levels) + self.shift, _LOWEST)
        weights = np.where(np.isnan(levels), 0, self.weights) / per_log**2
        residuals = np.nan_to_num(self.residuals(point.run)) * per_log
        linear = linearise(self.search, point.equations, point.run, weights)
        return linear, weights.T, np.ascontiguousarray(residuals.T)


def by_slot(search: Search, values: Sequence[float]) -> Floats:
    """Spread a value for each constant, and then one for any order, over genes x slots."""
    row = np.array(values)[np.minimum(np.arange(search.slots), CONSTANTS)]
    return np.tile(row, (len(search.genes), 1))
