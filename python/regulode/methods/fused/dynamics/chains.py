"""One round of regressions: what its targets share, and the work on one block of them."""

from dataclasses import dataclass

import numpy as np

from regulode import _core
from regulode.methods.fused.dynamics.rates import Rates
from regulode.methods.fused.dynamics.terms import PANEL, Terms
from regulode.methods.fused.perturbations import (
    Baseline,
    equation_counts,
    find_baseline,
    perturbation_evidence,
)
from regulode.methods.fused.rows import Rows, build_rows
from regulode.parallel import Block, Result
from regulode.study import Question, name_key
from regulode.types import Floats, Indices

EXTRA_TERM_ODDS = -2.0
# No such model is exactly right, and the more rows there are, the more surely its errors pass for
# signal. So the likelihood is raised to a power, which falls with the rows from 1 to the least.
MISFIT_ROWS = 330
LEAST_POWER = 0.75
LEAST_DAMPING = 0.2
BURN_IN = 32
CHAIN_STEPS = 500


@dataclass(frozen=True)
class Regression:
    """What stays the same in every round. Regulators and targets are sorted gene indices."""

    rows: Rows
    regulators: Indices
    targets: Indices
    names: list[str]
    """Of the targets."""
    seeds: Indices
    """For each target, a number made from the run's seed and the gene's name."""
    baseline: Baseline | None

    @classmethod
    def of(cls, question: Question, seed: int) -> "Regression":
        rows, genes = build_rows(question.study), question.study.genes
        names = [genes[gene] for gene in question.targets]
        seeds = np.array([name_key(f"{seed} {name}") for name in names], dtype=np.uint64)
        return cls(rows, question.regulators, question.targets, names, seeds, find_baseline(rows))

    def moved(self, block: Block) -> Floats:
        """Block x regulators: the evidence of perturbations."""
        return perturbation_evidence(self.rows, self.baseline, self.regulators, self.targets[block])


@dataclass(frozen=True)
class Round:
    """The state that the blocks of one round share."""

    number: int
    terms: Terms
    variants: Floats
    """One line for each: lifetime, process share, start variance, slab, log prior weight."""
    rates: Rates
    trust: float
    """The weight of `Regression.moved` in the prior log-odds."""
    doubt: float
    """From 0 to 1: how far the sparse model gives way to co-expression."""
    lag: float
    """The lifetime of the regulators' proteins, in median gaps."""
    steps: int

    @property
    def damping(self) -> float:
        """The factor that doubt puts on the likelihood's power."""
        return float(LEAST_DAMPING**self.doubt)


def prior_odds(regression: Regression, shared: Round, block: Block) -> Floats:
    """Block x groups: the log-odds before the regression."""
    odds = shared.rates.log_odds(block)
    odds[:, : len(regression.regulators)] += shared.trust * regression.moved(block)
    return odds


def fit_block(
    regression: Regression, shared: Round, block: Block, control: _core.Control
) -> Result:
    """Samples the regression of each target in `block`.

    Gives the posterior mean of each regulator's presence (``edges``) and standardised coefficient
    (``effects``), and of the use of the ``stimuli``, ``steps``, ``shapes`` and ``variants``.
    """
    rows, terms, genes = regression.rows, shared.terms, regression.targets[block]
    odds = prior_odds(regression, shared, block)
    odds[np.nonzero(genes[:, None] == regression.regulators)] = -np.inf
    power = shared.damping * max(1 / (1 + len(rows.parents) / MISFIT_ROWS), LEAST_POWER)
    chains = max(1, shared.steps // CHAIN_STEPS)
    probability, effect, term_use, variants = _core.sample_sparse(
        (rows.parents, rows.gaps, ~rows.steady),
        (
            terms.panels,
            terms.first_stimulus // PANEL,
            terms.groups,
            terms.log_shares,
            EXTRA_TERM_ODDS,
        ),
        shared.variants.tolist(),
        (
            np.ascontiguousarray(rows.means[:, genes].T),
            equation_counts(rows, genes),
            rows.scatter[genes].tolist(),
            odds,
            [(seed + shared.number) % 2**64 for seed in regression.seeds[block].tolist()],
        ),
        (chains, BURN_IN, shared.steps // chains, power),
        control,
    )
    n_regulators = len(regression.regulators)
    shape_use = term_use[:, : terms.n_shapes * n_regulators].reshape(len(block), terms.n_shapes, -1)
    return {
        "edges": probability[:, :n_regulators],
        "effects": effect[:, :n_regulators],
        "stimuli": probability[:, n_regulators:],
        "steps": term_use[:, terms.first_stimulus :].copy(),
        "shapes": shape_use.sum(2),
        "variants": variants,
    }
