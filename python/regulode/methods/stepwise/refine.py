"""Levenberg-Marquardt on the coupled system, with its structure fixed.

Fitted alone, a gene never answers for its errors downstream. Here the whole model has to reproduce
each course and each knockout from the perturbation alone, as it will have to when it predicts.
"""

from dataclasses import replace

import numpy as np

from regulode._core import Control, Linearisation
from regulode.methods.stepwise.coupled import Run, linearise, simulate
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.search_space import CONSTANTS, SATURATION, Equations, Search
from regulode.types import Floats

_MOST_STEPS = 16
_FIRST_DAMPING = 16.0
"""Added to the precision of every unknown. All are near 1 in size."""
_LEAST_GAIN = 0.1
"""Per gene, in deviance. Less than this changes no parameter by more than a third of its error."""
_DEVIATIONS = np.array([0.2, 3, 0.2, 0.5, 0.5, 0.5])
"""How far each constant, and then any order, is expected to move from the gene's own fit."""
_START_DEVIATION = 10.0
_LOWEST = 1e-6


def refine(search: Search, found: Equations, run: Run, control: Control) -> tuple[Equations, Run]:
    """Experiments that have no answer in ``run`` are left out."""
    objective = _Objective(search, found, run.levels)
    unknowns, damping = objective.pack(found), _FIRST_DAMPING
    score, matrices = objective.score(unknowns, run.levels), None
    for _ in range(_MOST_STEPS):
        control.advance(1 / _MOST_STEPS)
        linear, residuals = matrices = matrices or objective.linearise(found, run.levels)
        precision, pull, at_bound = objective.penalty(unknowns, damping)
        step, hope = linear.step(
            residuals=residuals, precision=precision, pull=pull, at_bound=at_bound, control=control
        )
        if not hope > _LEAST_GAIN * len(search.genes):
            break
        tried = np.clip(unknowns + step, objective.low, objective.high)
        trial = objective.unpack(tried)
        reached = simulate(search, trial, run, control)
        gain = score - objective.score(tried, reached.levels)
        if (reached.unstable and not run.unstable) or not gain > 0:
            damping *= 8
            continue
        found, unknowns, run, score = trial, tried, reached, score - gain
        damping, matrices = damping / 4, None
        if gain < _LEAST_GAIN * len(search.genes):
            break
    return found, run


class _Objective:
    """The unknowns are each gene's parameters in turn, then each course's first levels."""

    def __init__(self, search: Search, found: Equations, levels: Floats) -> None:
        self.search, self.found, self.used = search, found, np.isfinite(found.values)
        data, noise = search.data, Noise.together(search.data, found, levels)
        self.shift, self.observed, self.weights = noise.shift, *np.zeros((2, *levels.shape))
        self.observed[:, data.positions] = np.nan_to_num(noise.observed)
        self.weights[:, data.positions] = noise.weights
        self.weights[np.isnan(levels)] = 0

        owners, slots = np.nonzero(self.used)
        kinds, starts = np.minimum(slots, CONSTANTS), np.ones(found.starts.size)
        _, _, low, high = np.array(search.priors(found.saturating))[kinds].T
        low[slots == SATURATION] = found.least_saturation[owners[slots == SATURATION]]
        self.low, self.high = np.append(low, 0 * starts), np.append(high, np.inf * starts)
        self.precision = np.append(_DEVIATIONS[kinds], _START_DEVIATION * starts) ** -2.0
        self.mean = self.pack(found)

    def pack(self, found: Equations) -> Floats:
        return np.concatenate([found.values[self.used], found.starts.T.ravel()])

    def unpack(self, unknowns: Floats) -> Equations:
        values = self.found.values.copy()
        values[self.used], starts = np.split(unknowns, [self.used.sum()])
        return replace(self.found, values=values, starts=starts.reshape(-1, len(values)).T)

    def residuals(self, levels: Floats) -> Floats:
        logs = np.log2(np.maximum(levels + self.shift, _LOWEST))
        return np.where(self.weights > 0, self.observed - logs, 0)

    def score(self, unknowns: Floats, levels: Floats) -> float:
        """NaN if an experiment has lost its answer."""
        squares = (self.weights * self.residuals(levels) ** 2).sum()
        return float(squares + self.precision @ (unknowns - self.mean) ** 2)

    def penalty(self, unknowns: Floats, damping: float) -> tuple[Floats, Floats, Floats]:
        at_bound = (unknowns >= self.high).astype(float) - (unknowns <= self.low)
        return self.precision + damping, self.precision * (self.mean - unknowns), at_bound

    def linearise(self, found: Equations, levels: Floats) -> tuple[Linearisation, Floats]:
        """The kernel works on levels, so residuals and weights are carried over from logs."""
        per_log = np.log(2) * np.maximum(np.nan_to_num(levels) + self.shift, _LOWEST)
        linear = linearise(self.search, found, levels, self.weights / per_log**2)
        return linear, np.ascontiguousarray((self.residuals(levels) * per_log).T)
