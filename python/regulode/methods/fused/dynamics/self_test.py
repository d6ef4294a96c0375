"""The regression's test of itself on the user's study: decoys, and hidden causes in its residuals.

The edges that decoys win are what time, shared programmes, odd samples and repeated conditions
produce with no regulation behind them.
"""

from dataclasses import dataclass, replace

import numpy as np

from regulode import _core
from regulode.methods.fused.dynamics.chains import Regression, Round, Sampling, sample_block
from regulode.methods.fused.dynamics.decoys import Decoys, make_decoys
from regulode.methods.fused.dynamics.learning import NO_MODELS, Learner, edge_rate
from regulode.methods.fused.dynamics.rates import Rates
from regulode.methods.fused.dynamics.terms import FEW_CURVES, Drivers
from regulode.methods.fused.numbers import expit, logit, unit
from regulode.methods.fused.rows import Rows
from regulode.parallel import Block, Result
from regulode.types import Flags, Floats, Indices

# An edge counts by its probability to this power, so that the confident ones decide.
CONFIDENCE = 3
# Both sides get these confident edges, and so many more for each target, which is what chance gives
# under a true model. So a few weak wins prove nothing.
IMAGINED_EDGES, CHANCE_EDGES = 0.1, 0.008
# Mixtures of genes win less than genes would with no regulation, and the less, the more hidden
# causes there are. Their share is multiplied by the first number, plus the excess squared
# correlation between residuals in units of the second.
MIXTURE_FACTOR, MIXTURE_CORRELATION = 1.2, 0.004
# The log-odds of trust fall by this much as the false share goes from 0 to 1.
TRUST_SLOPE = 14.0
# From this false share on, no regulator is taken for a hub.
HUBLESS_SHARE = 0.8
# A model fits if its hidden causes, plus this multiple of the decoys' wins for each target, stay
# below this. That leaves it this weight, if there are enough rows to tell.
DECOY_MISFIT, MOST_MISFIT, FITTING_WEIGHT, FEW_ROWS = 0.5, 1.18, 0.7, 8
FEW_GENES = 40
WORTHWHILE = 0.25


@dataclass(frozen=True)
class SelfTest:
    """What the test measured."""

    genes: int
    rows: int
    coverage: float
    """As in `Rows`."""
    targets: int
    """The genes on which it ran, of the study's `genes`."""
    decoys: int
    regulator_wins: float
    """The confident edges that the regulators won."""
    decoy_wins: float
    """Those that as many decoys won, for the kind of decoy that won most."""
    false_share: float
    """A cautious estimate of the share of confident edges that need no regulation, up to 1."""
    decoy_share: float
    """The same from the decoys' wins alone, with no allowance for hidden causes."""
    hidden_causes: float
    """The mean squared correlation between targets' residuals, over that of independent ones."""

    @property
    def trust(self) -> float:
        """From 0 to 1: how far the regression's confidence can be believed."""
        return _belief(self.false_share)

    @property
    def hub_trust(self) -> float:
        """From 0 to 1: how far the evidence for hubs counts.

        Without regulation, a regulator that resembles a common response looks like a hub. But hubs
        pool weak evidence, so they need only some lead of the regulators over the decoys.
        """
        return float(np.clip((HUBLESS_SHARE - self.false_share) / (HUBLESS_SHARE - 0.5), 0, 1))

    @property
    def weight(self) -> float:
        """From 0 to 1: the regression's weight in the ranking, against co-expression.

        It follows the regulators' lead over the decoys: hidden causes make that lead less sure, but
        mislead co-expression too. A model that leaves none, and that decoys seldom fool, ranks well
        even where it can be sure of nothing. Among few genes co-expression has no programmes to
        learn, and where samples were pooled only co-expression has seen them all.
        """
        misfit = self.hidden_causes + min(DECOY_MISFIT * self.decoy_wins / self.targets, 0.1)
        fits = expit(np.array((MOST_MISFIT - misfit) / 0.02)) * (self.rows >= FEW_ROWS)
        few = 1 / (1 + (self.genes / FEW_GENES) ** 3)
        lead = _belief(self.decoy_share)
        return self.coverage * float(1 - (1 - lead) * (1 - FITTING_WEIGHT * fits) * (1 - few))

    @property
    def worthwhile(self) -> bool:
        """Whether long chains, curves and hubs can change the ranking."""
        return self.weight >= WORTHWHILE


@dataclass(frozen=True)
class DecoyRound:
    """A round in which decoys compete with the regulators, at equal prior odds."""

    shared: Round
    decoys: list[Decoys]
    barred: Flags
    """Targets x the regulators and then the decoys: the pairs that may not be edges."""

    @classmethod
    def of(
        cls, learner: Learner, shared: Round, targets: Indices, edges: Floats, seed: int
    ) -> "DecoyRound":
        """`edges` holds the probabilities that the `targets` had in a round without decoys."""
        real, decoys = learner.regulators, make_decoys(learner, np.random.default_rng(seed))
        parts = [real, *(kind.drivers for kind in decoys)]
        everyone = Drivers(
            np.hstack([part.profiles for part in parts]),
            np.concatenate([part.noise for part in parts]),
        )
        width = len(everyone.noise)
        even = logit(np.full(width, edge_rate(width)))
        odds = np.r_[even, shared.rates.common[len(real.noise) :]]
        terms = learner.terms(everyone, shared.kinetics.lag, FEW_CURVES)
        rates = Rates(odds, np.zeros((0, len(odds))))
        own = targets[:, None] == learner.genes
        barred = [own]
        for kind in decoys:
            barred.append((targets[:, None, None] == kind.genes).any(2))
            if kind.kind == "mixtures":
                # A mixture that holds one of the target's likely regulators is no decoy for it.
                barred[-1] |= (edges[:, np.searchsorted(learner.genes, kind.genes)] > 0.5).any(2)
        state = replace(shared, terms=terms, rates=rates, models=NO_MODELS)
        return cls(state, decoys, np.hstack(barred))

    def judge(self, fitted: Result, rows: Rows) -> SelfTest:
        """Compares what each side won in the results of `decoy_block`."""
        won = (fitted["edges"] ** CONFIDENCE).sum(0, dtype=float)
        won /= np.maximum(1 - self.barred.mean(0), 0.2)
        sizes = [len(kind.genes) for kind in self.decoys]
        real, *others = np.split(won, len(won) - np.cumsum(sizes[::-1])[::-1])
        hidden, n_rows = shared_variation(fitted["residuals"]), len(rows.parents)
        factor = MIXTURE_FACTOR + max(hidden - 1, 0) / n_rows / MIXTURE_CORRELATION
        shares, cautious = [], []
        for kind, decoys in zip(self.decoys, others, strict=True):
            # One standard error is added, since a few lucky candidates win most edges.
            error = decoys.std() * np.sqrt(1 / len(real) + 1 / len(decoys))
            imagined = (IMAGINED_EDGES + CHANCE_EDGES * len(fitted["edges"])) / len(real)
            shares.append((decoys.mean() + error + imagined) / (real.mean() + imagined))
            cautious.append(shares[-1] * (factor if kind.kind == "mixtures" else 1))
        return SelfTest(
            genes=rows.means.shape[1],
            coverage=rows.coverage,
            rows=n_rows,
            targets=len(fitted["edges"]),
            decoys=sum(sizes),
            regulator_wins=float(real.sum()),
            decoy_wins=float(max(decoys.mean() for decoys in others) * len(real)),
            false_share=float(min(max(cautious), 1)),
            decoy_share=float(min(max(shares), 1)),
            hidden_causes=hidden,
        )


def _belief(false_share: float) -> float:
    return float(expit(np.array(TRUST_SLOPE * (0.5 - false_share))))


def decoy_block(
    regression: Regression, state: tuple[DecoyRound, Sampling], block: Block, control: _core.Control
) -> Result:
    """The ``edges`` of the regulators and then of the decoys, and the ``residuals``."""
    test, sampling = state
    odds = test.shared.rates.log_odds(block)
    odds[np.nonzero(test.barred[block])] = -np.inf
    fitted = sample_block(regression, test.shared, sampling, block, odds, control)
    return {name: fitted[name] for name in ("edges", "residuals")}


def shared_variation(residuals: Floats) -> float:
    """About 1 if the targets x rows `residuals` are independent, and more if they are not."""
    n_targets, n_rows = residuals.shape
    directions = unit(residuals)
    squares = (directions @ directions.T) ** 2
    pairs = max(n_targets * (n_targets - 1), 1)
    return float((squares.sum(dtype=float) - squares.trace(dtype=float)) / pairs * (n_rows - 1))
