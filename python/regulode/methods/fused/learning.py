"""What the targets of one round teach the next: lag, noise, hubs, stimuli and trust."""

import itertools
from dataclasses import replace

import numpy as np

from regulode.arrays import Floats
from regulode.methods.fused.numbers import expit, logit, standardise
from regulode.methods.fused.options import Options
from regulode.methods.fused.perturbations import knocked_out, regulator_profiles
from regulode.methods.fused.rounds import Problem, Rates, Round, prior_odds
from regulode.methods.fused.terms import (
    KNOCKOUT_SIZE,
    Stimuli,
    find_stimuli,
    lagged,
    lay_out,
    response_curves,
)
from regulode.parallel import Result

# The first round's grid. Lifetimes are in median gaps between samples.
LIFETIMES = (0.1, 0.4, 0.8, 1.6, 3.2, 6.4)
PROCESS_SHARES = (0.15, 0.5, 0.9)
START_VARIANCES = (0.0, 30.0)
# Later rounds try these multiples of the typical lifetime, with each slab.
LIFETIME_SPREAD = (0.4, 0.65, 1.0, 1.5, 2.3)
SLABS = (0.6, 2.0)
# A protein's lifetime, as a multiple of the typical transcript's.
LAG_RATIO = 0.7
# Regulators per target: expected at first, and the most that is believed on average.
IN_DEGREE = 2.0
PLAUSIBLE_IN_DEGREE = 3.0
# The first shape parameter of the beta priors. Far below 1, most regulators have no target.
HUB_SHAPE = 0.12
STIMULUS_PRIOR = (0.3, 6.0)
# The likelihood's power falls from the first to the second when models grow implausibly large.
FULL_POWER, LEAST_POWER = 0.6, 0.15
# Knockout rows are in the likelihood too, so their Bayes factors never count in full.
PERTURBATION_TRUST = 0.5
PRIOR_TRUST = np.linspace(0, 6, 25)


class Learner:
    """Makes the shared state of each round."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        rows, regulators = problem.rows, problem.regulators
        self.profiles = regulator_profiles(rows, problem.baseline, regulators)
        # A profile that is mostly noise cannot carry a large effect.
        self.reliability = np.clip(1 - rows.row_noise(regulators), 0.05, 1) ** 1.5
        self.stimuli = find_stimuli(rows)
        if not options.stimuli:
            self.stimuli = Stimuli(self.stimuli.columns[:, :0], self.stimuli.groups[:0])
        self.base_rate = min(IN_DEGREE / len(regulators), 0.3)
        self.lag = 0.5

    def first(self) -> Round:
        """Straight lines only, on a wide grid of dynamics, and with no prior network."""
        timed = bool(self.problem.rows.gaps.any())
        lifetimes, starts = (LIFETIMES, START_VARIANCES) if timed else ((1.0,), (0.0,))
        variants = np.array(
            list(itertools.product(lifetimes, PROCESS_SHARES, starts, [1.0], [0.0]))
        )
        steps = 1 / np.bincount(self.stimuli.groups)[self.stimuli.groups]
        terms = lay_out(self._shapes(curves=False), np.ones(1), self.stimuli, steps)
        rates = self._rates(np.zeros((0, len(self.problem.regulators) + self.stimuli.n_groups)))
        trust = (PERTURBATION_TRUST * self.options.perturbation_odds, 0.0)
        return Round(0, terms, variants, rates, trust, FULL_POWER, self.lag, steps=0)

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
        in_degree = float(fitted["edges"].sum(1).mean())
        power = last.power * PLAUSIBLE_IN_DEGREE / max(in_degree, 1e-3)
        return replace(
            last,
            number=last.number + 1,
            terms=lay_out(shapes, shape_use / shape_use.sum(), self.stimuli, step_shares),
            variants=variants,
            lag=self.lag,
            rates=self._rates(np.hstack([fitted["edges"], fitted["stimuli"]])),
            trust=self._trust(last, fitted["edges"]),
            power=min(max(power, LEAST_POWER), FULL_POWER),
        )

    def _shapes(self, curves: bool) -> list[Floats]:
        rows = self.problem.rows
        protein = lagged(rows, self.profiles, self.lag) if self.options.lag else self.profiles
        shapes = response_curves(protein) if curves else [standardise(protein)]
        shapes = [shape * self.reliability for shape in shapes]
        knockouts = knocked_out(rows, self.problem.regulators)
        if curves and len(knockouts[0]):
            # No curve that fits the usual range need reach as far as a knockout.
            shapes.append(np.zeros_like(protein))
            shapes[-1][knockouts] = -KNOCKOUT_SIZE
        return shapes

    def _variants(self, last: Round, weights: Floats) -> Floats:
        lifetimes, shares, starts, slabs, _ = last.variants.T
        typical = float(np.exp(weights @ np.log(lifetimes)))
        self.lag = LAG_RATIO * typical
        spread = LIFETIME_SPREAD if self.problem.rows.gaps.any() else (1.0,)
        start = max(START_VARIANCES) * (weights @ (starts > 0) > 0.5)
        share = weights @ shares
        slab_odds = 2 * np.log([weights[slabs == slab].sum() + 1e-3 for slab in SLABS])
        return np.array([
            (typical * factor, share, start, slab, odds)
            for slab, odds in zip(SLABS, slab_odds, strict=True)
            for factor in spread
            if odds > slab_odds.max() - 4
        ])  # fmt: skip

    def _rates(self, probability: Floats) -> Rates:
        n_targets, n_regulators = len(probability), len(self.problem.regulators)
        own = probability.astype(np.float32)
        edges = own[:, :n_regulators]
        edges *= min(1.0, PLAUSIBLE_IN_DEGREE * n_targets / max(float(edges.sum()), 1e-9))
        rate = (float(edges.sum()) + 100 * self.base_rate) / (edges.size + 100)
        shape = HUB_SHAPE if self.options.hubs else 1e3
        sizes = (n_regulators, self.stimuli.n_groups)
        hits = np.repeat([shape, STIMULUS_PRIOR[0]], sizes) + own.sum(0, dtype=float)
        trials = np.repeat([shape / rate, STIMULUS_PRIOR[1]], sizes) + max(n_targets - 1, 0)
        return Rates(hits, trials, own)

    def _trust(self, last: Round, probability: Floats) -> tuple[float, float]:
        """The weight of each source under which the regressions' Bayes factors are most likely."""
        block = range(len(probability))
        sources = self.problem.sources(block)
        if not any(source.any() for source in sources):
            return last.trust
        odds = prior_odds(self.problem, last, block)[:, : probability.shape[1]]
        factors = np.exp(np.clip(logit(probability) - odds, -8, 8))
        grids = (
            np.linspace(0, PERTURBATION_TRUST * self.options.perturbation_odds, 6),
            PRIOR_TRUST,
        )
        trust = []
        for source, weight, grid in zip(sources, last.trust, grids, strict=True):
            said = source > 0
            rest, factor, values = (odds - weight * source)[said], factors[said], source[said]
            fits = np.array([np.log1p(expit(rest + w * values) * (factor - 1)).sum() for w in grid])
            posterior = np.exp(fits - fits.max())
            trust.append(float(posterior @ grid / posterior.sum()))
        return trust[0], trust[1]
