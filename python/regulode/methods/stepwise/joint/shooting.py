"""Multiple shooting, for a system that loses its rhythm or its fates when it runs free.

Each course is first restarted from its data at every sample, and then nudged towards it ever less,
until it runs free. On the way a small system may use more of its candidate edges, and those that
the coupled fit does not need are pruned.
"""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from regulode._core import Control
from regulode.methods.stepwise.joint import fates
from regulode.methods.stepwise.joint.coupled import simulate
from regulode.methods.stepwise.joint.dense import DenseObjective
from regulode.methods.stepwise.joint.objective import Objective, Point, by_slot
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.search_space import (
    BASAL,
    CONSTANTS,
    LEVEL,
    RATE,
    SATURATION,
    Equations,
    Search,
)
from regulode.model.kinetics import Nudging
from regulode.types import Flags, Floats, Indices


class _Stage(NamedTuple):
    gain: float
    """The share of its error, in logs, that a level loses at each sample."""
    push: float = 0.0
    """How far a branch at rest is pushed towards the other fates."""


_RELEASE = (_Stage(0.5), _Stage(0.2), _Stage(0.05), _Stage(0.01), _Stage(0))
_SETTLE = (_Stage(1, 0.1), _Stage(0.5, 0.25), _Stage(0.5, 0.3))
_RETRIES = 2
"""A fate that is still unstable gets more weight, this many times at most."""
_TRIALS, _TRIALS_AFTER_PRUNING = 40, 5
_PRUNED_AT_ONCE = 0.4
_EDGE_PRICE = 4.5
"""An edge stays if it lowers the deviance by this much, or by less if it is a likely one."""
_LEAST_PRICE, _MOST_PRICE = 0.1, 20.0
_FORCED = 1e9
_DEVIATIONS = (1, 3, 0.1, 0.5, 0.5, 1.5)
"""The prior deviation of each constant about the gene's own fit, and then of an order about 0."""
_LEAST_PROBABILITY = 0.1
_MOST_OPENED = 12
_MOST_WORK = 1e8
"""The Hessian is formed if the unknowns, squared, times the positions stay below this."""
_NEUTRAL_RATE = -0.5
"""The log2 of a rate, per median interval, that can follow most of what the samples show."""
_LOW = 0.01


def shoot(search: Search, found: Equations, control: Control) -> Point:
    """Fit the coupled system again, from the genes' own fits."""
    fit = _Shooting(search, found, control)
    found = (_keep_fates(fit) if search.data.branches else _release(fit)).equations
    return Point(found, simulate(search, found, None, control))


def _release(fit: "_Shooting") -> Point:
    found = fit.first
    for stage in _RELEASE:
        point = fit.descend(fit.start(found, stage))
        found = point.equations
    return fit.prune(point)


def _keep_fates(fit: "_Shooting") -> Point:
    """Make every fate stable, then find the first states that lead to them."""
    found = fit.first
    for stage in _SETTLE:
        point = fit.descend(fit.start(found, stage))
        found = point.equations
    for _ in range(_RETRIES):
        if point.run.faults:
            fit.noise = fates.weigh_fates(fit.search.data, fit.noise, 1 + 3 * point.run.lost)
            point = fit.descend(point)
    return fit.descend(fit.committed(fit.prune(point).equations))


def neutral(search: Search, found: Equations) -> Equations:
    """Keep the terms of ``found``, but start every gene unregulated and at its mean level.

    Steep orders from the genes' own fits can trap the coupled fit, and from here it has none.
    """
    values, rate = found.values.copy(), search.priors(found.bounded)[RATE]
    values[:, CONSTANTS:] *= search.is_window
    values[:, RATE] = np.clip(_NEUTRAL_RATE, rate.low, rate.high)
    values[:, BASAL] *= 0
    values[:, SATURATION] = found.least_saturation + 0 * values[:, SATURATION]
    values[:, LEVEL] = -np.log2(1 - np.minimum(found.least_saturation, 0.9))
    return replace(found, values=values)


class _Shooting:
    """The priors and the weights of the fit, which change from stage to stage."""

    def __init__(self, search: Search, found: Equations, control: Control) -> None:
        self.search, self.control, data = search, control, search.data
        self.noise = Noise.after(data, found)
        if data.branches:
            self.noise = fates.weigh_fates(data, self.noise, np.ones(len(data.cuts)))
        self.is_edge = np.pad(~search.is_window, ((0, 0), (CONSTANTS, 0)))
        self.probabilities = np.pad(search.probabilities, ((0, 0), (CONSTANTS, 0)))
        unknowns = np.isfinite(found.values).sum() + found.starts.size
        room = (np.sqrt(_MOST_WORK / data.width) - unknowns) // len(search.genes)
        self.is_small = room >= 1
        unused = self.probabilities * np.isnan(found.values)
        opened = (unused > 0) & (_ranks(-unused) < min(room - 1, _MOST_OPENED))
        self.deviations = by_slot(search, _DEVIATIONS)
        self.deviations[opened] *= np.sqrt(np.maximum(unused[opened], _LEAST_PROBABILITY))
        values = np.where(opened, 0, found.values)
        if found.bounded:
            values[np.isnan(values[:, BASAL]), BASAL] = _LOW
        self.first = replace(found, values=values)

    def objective(self, found: Equations) -> Objective:
        """Make the objective over the terms that ``found`` uses."""
        centre = np.where(self.is_edge, 0, self.first.values) + 0 * found.values
        kind = DenseObjective if self.is_small else Objective
        prior = replace(self.first, values=centre)
        return kind(self.search, prior, self.deviations, self.noise, self.control)

    def start(self, found: Equations, stage: _Stage) -> Point:
        """Simulate ``found`` as ``stage`` asks."""
        data = self.search.data
        nudges = None
        if stage.gain:
            nudges = Nudging(*np.zeros((2, data.width, len(self.search.genes))))
            nudges.anchors[data.positions] = np.fmax(data.levels.T, _LOW)
            nudges.gains[data.positions] = stage.gain * (data.counts.T > 0)
            nudges = fates.push_from_fates(data, nudges, stage.push) if stage.push else nudges
        return Point(found, simulate(self.search, found, None, self.control, nudges, to_rest=False))

    def descend(self, point: Point) -> Point:
        """Fit the terms that ``point`` uses, under its nudges."""
        return self.objective(point.equations).descend(point, _TRIALS)

    def prune(self, point: Point) -> Point:
        """Remove edges in batches, as long as the refitted system loses less than they cost."""
        while self.is_small:
            objective = self.objective(point.equations)
            assert isinstance(objective, DenseObjective)
            prices = self._prices(point.equations.values)
            most = max(int(_PRUNED_AT_ONCE * np.count_nonzero(prices)), 3)
            batches = list(islice(objective.prunings(point, prices), most))
            surplus = prices == _FORCED
            while batches:
                gone, unknowns = batches[-1]
                tried = self._without(gone, objective.move(point, unknowns))
                loss = self.objective(tried.equations).score(tried) - objective.score(point)
                cheap = loss < np.minimum(prices, _MOST_PRICE)[gone].sum()
                if cheap and tried.run.faults <= point.run.faults:
                    break
                del batches[len(batches) // 3 :]
            if not batches:
                if not surplus.any():
                    return point
                # No batch is harmless, but a gene may not keep more regulators than are allowed.
                found = point.equations
                weakest = surplus & (_ranks(np.where(surplus, abs(found.values), np.inf)) == 0)
                found = replace(found, values=np.where(weakest, 0, found.values))
                tried = self._without(weakest, objective.move(point, objective.pack(found)))
            # An order that has proved itself is no longer held near 0.
            point, sizes = tried, np.minimum(abs(tried.equations.values), 3) * self.is_edge
            self.deviations = np.fmax(self.deviations, sizes)
        return point

    def _without(self, gone: Flags, point: Point) -> Point:
        """Drop these slots, whose orders are 0 in ``point``, and refit the rest."""
        found = replace(point.equations, values=np.where(gone, np.nan, point.equations.values))
        return self.objective(found).descend(Point(found, point.run), _TRIALS_AFTER_PRUNING)

    def _prices(self, values: Floats) -> Floats:
        """Price each edge in use. The weakest of a gene with too many regulators have to go."""
        used, likely = self.is_edge & np.isfinite(values), np.clip(self.probabilities, 0.5, 0.99)
        certain = np.pad(self.search.certain, ((0, 0), (CONSTANTS, 0)))
        prices = np.maximum(_EDGE_PRICE + 2 * np.log(1 / likely - 1), _LEAST_PRICE)
        ranks = _ranks(np.where(used, -abs(values) - _FORCED * certain, np.inf))
        options = self.search.options
        prices = np.where(ranks < options.max_regulators, prices * options.penalty, _FORCED)
        return np.where(used & ~certain, prices, 0)

    def committed(self, found: Equations) -> Point:
        """Give each branch the first state that leads to its fate with the least error."""
        data, objective = self.search.data, self.objective(found)

        def free(starts: Floats) -> Point:
            tried = replace(found, starts=starts)
            return Point(tried, simulate(self.search, tried, None, self.control, to_rest=False))

        points = [free(starts) for starts in fates.committed_starts(data, found.starts)]
        errors = [np.nan_to_num(objective.squares(p.run), nan=_FORCED).sum(axis=0) for p in points]
        starts = found.starts.copy()
        for branch, cuts in enumerate(data.cuts):
            best = min(
                range(len(points)),
                key=lambda i: (points[i].run.lost[branch], errors[i][cuts].sum()),
            )
            starts[:, branch] = points[best].equations.starts[:, branch]
        point = free(starts)
        # Running free, the system errs far more than its genes did alone.
        running = Noise.of(data, found, np.fmax(point.run.levels, _LOW), self.noise.shift, 1)
        self.noise = replace(self.noise, weights=np.minimum(self.noise.weights, running.weights))
        return point


def _ranks(values: Floats) -> Indices:
    """Number the entries of each row from the lowest, which is 0."""
    return np.argsort(np.argsort(values, axis=1, kind="stable"), axis=1)
