"""How many targets each regulator and each stimulus acts on: the prior that makes hubs.

Each acts on an unknown share of the targets, and the shares come from one beta distribution, whose
spread is fitted too. So the prior favours hubs only as far as the data show that there are some.
"""

from dataclasses import dataclass

import numpy as np

from regulode import _core
from regulode.methods.fused.dynamics.terms import PANEL
from regulode.methods.fused.numbers import expit, logit
from regulode.parallel import Block
from regulode.types import Floats

# The first parameter of the beta distribution. Far below 1, most regulators have no target.
SHAPES = (0.12, 0.4, 1.5, 8.0)
# Real networks have hubs, so each shape must beat the one before it by this log Bayes factor.
SHAPE_COST = 3.0
N_SHARES = 14


@dataclass(frozen=True)
class Rates:
    """Prior log-odds that each group of terms acts on a target."""

    common: Floats
    first: Floats
    """The same for each of the first targets, without that target's own evidence."""

    @classmethod
    def even(cls, rates: Floats) -> "Rates":
        return cls(logit(rates), np.zeros((0, len(rates))))

    def beside(self, other: "Rates") -> "Rates":
        return Rates(np.r_[self.common, other.common], np.hstack([self.first, other.first]))

    def for_other_targets(self) -> "Rates":
        """The rates without what is particular to the first targets."""
        return Rates(self.common, self.first[:0])

    def log_odds(self, block: Block) -> Floats:
        odds = np.tile(self.common.astype(np.float32), (len(block), 1))
        first = self.first[block.start : block.stop]
        odds[: len(first)] = first
        return odds


def learn_rates(factors: Floats, mean: float, shapes: tuple[float, ...], power: float) -> Rates:
    """From targets x groups Bayes factors, raised to `power`, and the mean share of targets."""
    centre = float(np.log(mean / (1 - mean)))
    grid = np.linspace(centre - 4, max(centre + 2, 0.5), N_SHARES)
    shares = expit(grid).astype(np.float32)
    n_groups = factors.shape[1]
    padding = ((0, 0), (0, PANEL - n_groups % PANEL))
    factors = np.pad(factors.astype(np.float32, copy=False), padding, constant_values=1)
    fits = _core.share_likelihoods(factors=factors, shares=shares.tolist())
    fits = power * fits[:, :n_groups].astype(float)
    likelihood = np.exp(fits - fits.max(0))

    priors = np.array([_beta_on(grid, shape, mean) for shape in shapes])
    evidence = np.log(priors @ likelihood + 1e-300).sum(1) - SHAPE_COST * np.arange(len(shapes))
    posterior = (np.exp(evidence - evidence.max()) @ priors)[:, None] * likelihood + 1e-300
    posterior /= posterior.sum(0)
    without = _core.shares_without_each(
        factors=factors,
        shares=shares.tolist(),
        posterior=np.pad(posterior.astype(np.float32), padding, constant_values=1),
        power=power,
    )
    return Rates(logit(shares @ posterior), logit(without[:, :n_groups]))


def _beta_on(grid: Floats, shape: float, mean: float) -> Floats:
    """A beta distribution on evenly spaced log-odds, with its lower tail on the first."""
    shares, other = expit(grid), shape * (1 - mean) / mean
    log_density = shape * np.log(shares) + other * np.log1p(-shares)
    mass = np.exp(log_density - log_density.max())
    mass[0] /= -np.expm1(-shape * (grid[1] - grid[0]))
    normalised: Floats = mass / mass.sum()
    return normalised
