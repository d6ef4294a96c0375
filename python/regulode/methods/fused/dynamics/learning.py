"""What the targets of one round teach the next: lag, noise, hubs, stimuli and trust."""

import itertools
from dataclasses import replace

import numpy as np

from regulode.methods.fused.dynamics.chains import Regression, Round, prior_odds
from regulode.methods.fused.dynamics.rates import SHAPES, Rates, learn_rates
from regulode.methods.fused.dynamics.terms import (
    KNOCKOUT_SIZE,
    Stimuli,
    find_stimuli,
    lagged,
    lay_out,
    response_curves,
)
from regulode.methods.fused.numbers import expit, logit, standardise
from regulode.methods.fused.options import Options
from regulode.methods.fused.perturbations import knocked_out, regulator_profiles
from regulode.parallel import Result
from regulode.types import Floats

# The first round's grid. Lifetimes are in median gaps between samples.
LIFETIMES = (0.05, 0.15, 0.4, 1.0, 2.8)
PROCESS_SHARES = (0.15, 0.5, 0.9)
START_VARIANCES = (0.0, 30.0)
# Later rounds try these multiples of the typical lifetime, with each slab.
LIFETIME_SPREAD = (0.4, 0.65, 1.0, 1.5, 2.3)
SLABS = (0.6, 2.0)
# Where genes are slow, any of them may instead wander on its own, which would otherwise be blamed
# on others that wander.
SLOW_LIFETIME = 1.5
WANDERING_LIFETIMES, WANDERING_SHARE, WANDERING_ODDS = (5.0, 20.0), 0.98, -2.0
# A protein's lifetime, as a multiple of the typical transcript's.
LAG_RATIO = 0.6
# Regulators per target: expected at first, and the most that is believed on average.
IN_DEGREE = 2.0
PLAUSIBLE_IN_DEGREE = 3.0
STIMULUS_RATE = 0.05
# Targets with one regulator repeat each other's errors, so their evidence for a hub does not count
# in full. It counts half as much at this number of rows, below which chance makes hubs.
HUB_POWER, HUB_ROWS = 0.95, 80
# No one target is sure enough of an edge to count for more than this log Bayes factor.
FACTOR_LIMIT = 8.0
# Knockout rows are in the likelihood too, so their Bayes factors never count in full.
PERTURBATION_TRUST = 0.5


class Learner:
    """Makes the shared state of each round."""

    def __init__(self, regression: Regression, options: Options) -> None:
        self.regression, self.options = regression, options
        rows, regulators = regression.rows, regression.regulators
        self.profiles = regulator_profiles(rows, regression.baseline, regulators)
        # A profile that is mostly noise cannot carry a large effect.
        self.reliability = np.clip(1 - rows.row_noise(regulators), 0.05, 1) ** 1.5
        self.stimuli = find_stimuli(rows)
        if not options.stimuli:
            self.stimuli = Stimuli(self.stimuli.columns[:, :0], self.stimuli.groups[:0])
        self.base_rate = min(IN_DEGREE / len(regulators), 0.3)
        self.lag = 0.5

    def first(self) -> Round:
        """Straight lines only, on a wide grid of dynamics."""
        timed = bool(self.regression.rows.gaps.any())
        lifetimes, starts = (LIFETIMES, START_VARIANCES) if timed else ((1.0,), (0.0,))
        variants = np.array(
            list(itertools.product(lifetimes, PROCESS_SHARES, starts, [1.0], [0.0]))
        )
        steps = 1 / np.bincount(self.stimuli.groups)[self.stimuli.groups]
        terms = lay_out(self._shapes(curves=False), np.ones(1), self.stimuli, steps)
        sizes = (len(self.regression.regulators), self.stimuli.n_groups)
        rates = Rates.even(np.repeat([self.base_rate, STIMULUS_RATE], sizes))
        trust = PERTURBATION_TRUST * self.options.perturbation_odds
        return Round(0, terms, variants, rates, trust, doubt=0.0, lag=self.lag, steps=0)

    def next(self, last: Round, fitted: Result) -> Round:
        """`fitted` holds the results of `last` for the first targets."""
        variants = self._variants(last, fitted["variants"].mean(0, dtype=float))
        shapes = self._shapes(self.options.curves)
        shape_use = np.ones(len(shapes))
        if last.terms.n_shapes == len(shapes):
            shape_use += fitted["shapes"].sum(0)
        groups = self.stimuli.groups
        step_use = fitted["steps"].sum(0)[: len(groups)] + 0.1
        step_shares = step_use / np.bincount(groups, step_use)[groups]
        block = range(len(fitted["edges"]))
        odds = prior_odds(self.regression, last, block)
        evidence = logit(np.hstack([fitted["edges"], fitted["stimuli"]])) - odds
        evidence = np.clip(evidence, -FACTOR_LIMIT, FACTOR_LIMIT)
        n_regulators = len(self.regression.regulators)
        return replace(
            last,
            number=last.number + 1,
            terms=lay_out(shapes, shape_use / shape_use.sum(), self.stimuli, step_shares),
            variants=variants,
            lag=self.lag,
            rates=self._rates(fitted, evidence + odds - last.rates.log_odds(block)),
            trust=self._trust(last, odds[:, :n_regulators], evidence[:, :n_regulators]),
            doubt=self._doubt(last, float(fitted["edges"].sum(1).mean())),
        )

    def _doubt(self, last: Round, in_degree: float) -> float:
        """Grows while many regulators always seem needed, which points to hidden causes."""
        limit = self.regression.rows.blindness(self.lag)
        change = np.log(max(in_degree, 1e-3) / PLAUSIBLE_IN_DEGREE)
        return round(float(np.clip(last.doubt + change, 0, limit)), 2)

    def _shapes(self, curves: bool) -> list[Floats]:
        rows = self.regression.rows
        protein = lagged(rows, self.profiles, self.lag) if self.options.lag else self.profiles
        shapes = response_curves(protein) if curves else [standardise(protein)]
        shapes = [shape * self.reliability for shape in shapes]
        knockouts = knocked_out(rows, self.regression.regulators)
        if curves and len(knockouts[0]):
            # No curve that fits the usual range need reach as far as a knockout.
            shapes.append(np.zeros_like(protein))
            shapes[-1][knockouts] = -KNOCKOUT_SIZE
        return shapes

    def _variants(self, last: Round, weights: Floats) -> Floats:
        driven = last.variants[:, 1] != WANDERING_SHARE
        lifetimes, shares, starts, slabs, _ = last.variants[driven].T
        weights = (weights[driven] + 1e-9) / (weights[driven] + 1e-9).sum()
        typical = float(np.exp(weights @ np.log(lifetimes)))
        self.lag = LAG_RATIO * typical
        spread = LIFETIME_SPREAD if self.regression.rows.gaps.any() else (1.0,)
        start = max(START_VARIANCES) * (weights @ (starts > 0) > 0.5)
        share = weights @ shares
        slab_odds = 2 * np.log([weights[slabs == slab].sum() + 1e-3 for slab in SLABS])
        variants = [
            (typical * factor, share, start, slab, odds)
            for slab, odds in zip(SLABS, slab_odds, strict=True)
            for factor in spread
            if odds > slab_odds.max() - 4
        ]
        if typical > SLOW_LIFETIME:
            slab, odds = SLABS[slab_odds.argmax()], slab_odds.max() + WANDERING_ODDS
            variants += [(life, WANDERING_SHARE, start, slab, odds) for life in WANDERING_LIFETIMES]
        return np.array(variants)

    def _rates(self, fitted: Result, evidence: Floats) -> Rates:
        """`evidence` is the log Bayes factor of all sources together."""
        edges, stimuli = fitted["edges"], fitted["stimuli"]
        n_regulators = edges.shape[1]
        # A hundred imagined pairs at the first rate steady a small study.
        edge_rate = (float(edges.sum(dtype=float)) + 100 * self.base_rate) / (edges.size + 100)
        edge_rate = min(edge_rate, PLAUSIBLE_IN_DEGREE / n_regulators, 0.5)
        stimulus_rate = (float(stimuli.sum(dtype=float)) + 10 * STIMULUS_RATE) / (stimuli.size + 10)
        factors = np.exp(evidence)
        power = HUB_POWER / (1 + (HUB_ROWS / len(self.regression.rows.parents)) ** 2)
        shapes = SHAPES if self.options.hubs else (1e3,)
        regulators = learn_rates(factors[:, :n_regulators], edge_rate, shapes, power)
        return regulators.beside(
            learn_rates(factors[:, n_regulators:], min(stimulus_rate, 0.5), SHAPES, HUB_POWER)
        )

    def _trust(self, last: Round, odds: Floats, evidence: Floats) -> float:
        """The weight of perturbations under which the Bayes factors are most likely."""
        moved = self.regression.moved(range(len(odds)))
        grid = np.linspace(0, PERTURBATION_TRUST * self.options.perturbation_odds, 6)
        said = moved > 0
        rest, factor = (odds - last.trust * moved)[said], np.exp(evidence[said])
        fits = np.array(
            [np.log1p(expit(rest + w * moved[said]) * (factor - 1)).sum() for w in grid]
        )
        posterior = np.exp(fits - fits.max())
        return float(posterior @ grid / posterior.sum())
