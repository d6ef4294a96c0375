"""The kinetics among which each target chooses: its lifetime, its noise and its size of effect."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from regulode.methods.fused.numbers import expit, logit
from regulode.types import Floats

# The first round's grid. Lifetimes are in median gaps between samples.
LIFETIMES = (0.05, 0.3, 1.0, 2.8)
PROCESS_SHARES = (0.25, 0.8)
FREE_START = 30.0
# Later rounds try these multiples of the typical lifetime, these shifts in the log-odds of the
# typical process share, and each slab that is in use.
LIFETIME_SPREAD = (0.55, 1.0, 1.8)
SHARE_SPREAD = (-1.0, 1.0)
SLABS = (0.6, 1.7)
# A protein's lifetime, as a multiple of the typical transcript's.
LAG_RATIO = 0.85


class Variant(NamedTuple):
    """One guess at a target's kinetics. Variances are relative to that of all its noise."""

    lifetime: float
    """The mean lifetime of the transcript, in median gaps."""
    process_share: float
    """The share of the noise that is in the process rather than in the measurement."""
    start_variance: float
    """How far from its steady state a course may start."""
    slab: float
    """The prior standard deviation of a coefficient."""
    log_prior: float = 0.0


# However slow most genes are, one may follow its regulator closely and at once. The prior is
# low, since any gene with a close companion would otherwise be explained that way.
PROMPT = Variant(lifetime=0.05, process_share=0.5, start_variance=FREE_START, slab=4, log_prior=-15)


@dataclass(frozen=True)
class Kinetics:
    """The variants of one round."""

    usual: tuple[Variant, ...]
    """Those from which the study's typical kinetics are learned."""
    timed: bool
    """Whether the study has courses. If so, `PROMPT` is the last variant."""
    lag: float = 0.5
    """The lifetime of the regulators' proteins, in median gaps."""

    @classmethod
    def wide(cls, timed: bool) -> "Kinetics":
        """A grid that covers any study."""
        lifetimes, starts = (LIFETIMES, (0.0, FREE_START)) if timed else ((1.0,), (0.0,))
        grid = product(lifetimes, PROCESS_SHARES, starts)
        return cls(tuple(Variant(*point, slab=1.0) for point in grid), timed)

    @property
    def variants(self) -> tuple[Variant, ...]:
        return self.usual + (PROMPT,) * self.timed

    @property
    def prompt(self) -> int | None:
        """The place of `PROMPT` among the variants."""
        return len(self.usual) if self.timed else None

    def narrowed(self, use: Floats, spread: bool = True) -> "Kinetics":
        """A grid around what is typical, from the targets' mean `use` of each variant.

        Without `spread`, the typical variant is the only usual one.
        """
        lifetimes, shares, starts, slabs, _ = np.array(self.usual).T
        weights = use[: len(self.usual)] + 1e-9
        weights /= weights.sum()
        lifetime = float(np.exp(weights @ np.log(lifetimes)))
        start = FREE_START * float(weights @ (starts > 0) > 0.5)
        share = np.clip(weights @ logit(shares), -2, 2)
        slab_odds = 2 * np.log([weights[slabs == slab].sum() + 1e-3 for slab in SLABS])
        slab_odds -= slab_odds.max()
        best = max(slab for slab, odds in zip(SLABS, slab_odds, strict=True) if odds == 0)
        usual = [
            Variant(lifetime * factor, float(expit(share + shift)), start, slab, float(odds))
            for slab, odds in zip(SLABS, slab_odds, strict=True)
            for factor in (LIFETIME_SPREAD if self.timed and spread else (1.0,))
            for shift in (SHARE_SPREAD if spread else (0.0,))
            if slab == best or (spread and odds > -4)
        ]
        return Kinetics(tuple(usual), self.timed, LAG_RATIO * lifetime)
