"""What the targets of one round teach the next: kinetics, curves, stimuli and hubs."""

from dataclasses import replace

import numpy as np

from regulode.methods.fused.dynamics.chains import Round
from regulode.methods.fused.dynamics.rates import SHAPES, Rates, learn_rates
from regulode.methods.fused.dynamics.terms import (
    Drivers,
    Stimuli,
    Terms,
    curve_centres,
    find_stimuli,
    lay_out,
    steadied_starts,
)
from regulode.methods.fused.dynamics.variants import Kinetics
from regulode.methods.fused.numbers import expit, logit
from regulode.methods.fused.options import Options
from regulode.methods.fused.perturbations import find_baseline, knocked_out, regulator_profiles
from regulode.methods.fused.rows import Rows
from regulode.parallel import Result
from regulode.types import Floats, Indices

# The regulators that a target has on average, and the share of targets that a stimulus reaches.
IN_DEGREE = 2.0
STIMULUS_RATE = 0.05
# The power on the evidence for hubs. Each target's likelihood is tempered already, so it may pass
# 1. It is half as much at this number of rows, below which chance makes hubs.
HUB_POWER, HUB_ROWS = 1.3, 85
# Regulators that can stand in for each other all see themselves as needless at once, so each round
# goes only this part of the way to the rates that it finds.
HUB_STEP = 0.55
# No one target is sure enough of an edge to count for more than this log Bayes factor.
FACTOR_LIMIT = 8.0
NO_MODELS = np.zeros((0, 0), dtype=np.int32)


def edge_rate(n_regulators: int) -> float:
    """The prior probability of an edge."""
    return min(IN_DEGREE / n_regulators, 0.3)


class Learner:
    """Makes the shared state of each round."""

    def __init__(self, rows: Rows, genes: Indices, options: Options) -> None:
        self.rows, self.genes, self.options = rows, genes, options
        self.baseline = find_baseline(rows)
        self.regulators = self.drivers(genes)
        self.stimuli = find_stimuli(rows)
        if not options.stimuli:
            self.stimuli = Stimuli(self.stimuli.columns[:, :0], self.stimuli.groups[:0])
        self.step_use = np.ones(len(self.stimuli.groups))
        self.curves = curve_centres(len(rows.parents), len(genes))

    def drivers(self, genes: Indices) -> Drivers:
        """These sorted genes as candidates."""
        rows = self.rows
        profiles = regulator_profiles(rows, self.baseline, genes)
        noise = rows.row_noise(genes)
        return Drivers(steadied_starts(rows, profiles, noise), noise, knocked_out(rows, genes))

    def terms(
        self, drivers: Drivers, lag: float, curves: tuple[float, ...], use: Floats | None = None
    ) -> Terms:
        """The candidates' terms, weighted by the `use` that was made of each shape, if it fits."""
        rows, groups = self.rows, self.stimuli.groups
        shapes, shares = drivers.shapes(rows, lag * self.options.lag, curves * self.options.curves)
        if use is not None and len(use) == len(shapes):
            shares = use + len(shapes) * shares / shares.sum()
        step_shares = self.step_use / np.bincount(groups, self.step_use)[groups]
        return lay_out(shapes, shares / shares.sum(), self.stimuli, step_shares)

    def first(self) -> Round:
        """Straight lines only, on a wide grid of kinetics."""
        kinetics = Kinetics.wide(timed=bool(self.rows.courses))
        sizes = (len(self.genes), self.stimuli.n_groups)
        rates = Rates.even(np.repeat([edge_rate(sizes[0]), STIMULUS_RATE], sizes))
        terms = self.terms(self.regulators, kinetics.lag, curves=())
        return Round(0, terms, kinetics, rates, NO_MODELS)

    def next(
        self,
        last: Round,
        fitted: Result,
        targets: Indices,
        *,
        curves: bool,
        hubs: float = 0.0,
        spread: bool = True,
    ) -> Round:
        """The round after `last`, whose results for the first of `targets` are `fitted`.

        It may have response `curves`. `hubs` is how far the evidence for hubs is trusted, from 0
        to 1, and `spread` is that of `Kinetics.narrowed`.
        """
        kinetics = last.kinetics.narrowed(fitted["variants"].mean(0, dtype=float), spread)
        self.step_use = fitted["steps"].sum(0)[: len(self.stimuli.groups)] + 0.1
        terms = self.terms(
            self.regulators, kinetics.lag, self.curves * curves, fitted["shapes"].sum(0)
        )
        models = fitted["models"] if terms.n_shapes == last.terms.n_shapes else NO_MODELS
        rates = self._rates(last, fitted, targets, hubs)
        return replace(
            last, number=last.number + 1, terms=terms, kinetics=kinetics, rates=rates, models=models
        )

    def _rates(self, last: Round, fitted: Result, targets: Indices, hubs: float) -> Rates:
        edges, stimuli = fitted["edges"], fitted["stimuli"]
        block, width = range(len(edges)), edges.shape[1]
        before = last.rates.log_odds(block)
        evidence = logit(np.hstack([edges, stimuli])) - before
        factors = np.exp(np.clip(evidence, -FACTOR_LIMIT, FACTOR_LIMIT, out=evidence), out=evidence)
        factors[np.nonzero(targets[block, None] == self.genes)] = 1
        # Ten imagined pairs at the first rate steady a small study.
        reached = (float(stimuli.sum(dtype=float)) + 10 * STIMULUS_RATE) / (stimuli.size + 10)
        of_stimuli = learn_rates(factors[:, width:], min(reached, 0.5), SHAPES, power=1.0)
        rate = edge_rate(width)
        if not hubs:
            even = np.full((len(edges), width), logit(np.array(rate)), dtype=np.float32)
            return Rates(even[0], even).beside(of_stimuli)
        power = hubs * HUB_POWER / (1 + (HUB_ROWS / len(self.rows.parents)) ** 2)
        found = learn_rates(factors[:, :width], rate, SHAPES, power)
        common = HUB_STEP * found.common + (1 - HUB_STEP) * last.rates.common[:width]
        first = HUB_STEP * found.first + (1 - HUB_STEP) * before[:, :width]
        # Hubs share out the edges, and do not add to their number.
        shift = 0.0
        for _ in range(4):
            shift += float(np.log(rate / expit(common + shift).mean()))
        return Rates(common + shift, first + shift).beside(of_stimuli)
