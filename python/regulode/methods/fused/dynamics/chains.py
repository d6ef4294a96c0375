"""One round of regressions: what its targets share, and the work on one block of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regulode import _core
from regulode.methods.fused.dynamics.rates import Rates
from regulode.methods.fused.dynamics.terms import PANEL, Terms
from regulode.methods.fused.dynamics.variants import Kinetics
from regulode.methods.fused.perturbations import equation_counts
from regulode.methods.fused.rows import Rows
from regulode.parallel import Block, Result
from regulode.study import Question
from regulode.study.model import name_keys
from regulode.types import Floats, Indices


@dataclass(frozen=True)
class Regression:
    """What stays the same in every round. Regulators and targets are sorted gene indices."""

    rows: Rows
    regulators: Indices
    targets: Indices
    names: list[str]
    """The targets' names."""
    seeds: Indices
    """For each target, a number made from the run's seed and the gene's name."""

    @classmethod
    def of(cls, question: Question, rows: Rows, seed: int) -> "Regression":
        names = [question.study.genes[gene] for gene in question.targets]
        seeds = name_keys(f"{seed} {name}" for name in names)
        return cls(rows, question.regulators, question.targets, names, seeds)


class Responses(NamedTuple):
    """A block of targets as the sampler takes them, with one row or entry for each."""

    means: Floats
    counts: Floats
    scatter: list[float]
    group_odds: Floats
    models: list[list[int]]
    seeds: list[int]


class Sampling(NamedTuple):
    """How long the chains run, and how far the likelihood is believed."""

    least_steps: int
    most_steps: int
    """From the least on, a target's steps double until it settles or reaches the most."""
    power: float
    """The likelihood is raised to this power."""
    novelty: float = 1.0
    """Each measurement counts as this part of one; see `Rows.novelty`."""
    first_variant: int | None = None
    """A chain with no model to start from draws its first term under this variant."""
    burn_in: int = 10
    chain_steps: int = 250
    variant_period: int = 20
    tolerance: float = 0.1
    """A target has settled once a doubling moves its probabilities by less than this distance."""


@dataclass(frozen=True)
class Round:
    """The state that the blocks of one round share."""

    number: int
    terms: Terms
    kinetics: Kinetics
    rates: Rates
    models: Indices
    """For each of the first targets, the terms with which it ended the round before."""


def sample_block(
    regression: Regression,
    shared: Round,
    sampling: Sampling,
    block: Block,
    odds: Floats,
    control: _core.Control,
) -> Result:
    """Samples the regression of each target in `block`, from block x groups prior log-odds.

    Gives the posterior mean of each regulator's presence (``edges``) and standardised coefficient
    (``effects``), and of the use of the ``stimuli``, ``steps``, ``shapes`` and ``variants``; and
    the chain's last terms (``models``) and ``residuals``.
    """
    rows, terms, genes = regression.rows, shared.terms, regression.targets[block]
    models = shared.models[block.start : block.stop].tolist()
    found = _core.sample_sparse(
        timeline=rows,
        terms=terms,
        variants=shared.kinetics.variants,
        targets=Responses(
            means=np.ascontiguousarray(rows.means[:, genes].T),
            counts=equation_counts(rows, genes),
            scatter=rows.scatter[genes].tolist(),
            group_odds=odds,
            models=models + [[]] * (len(block) - len(models)),
            seeds=[(seed + shared.number) % 2**64 for seed in regression.seeds[block].tolist()],
        ),
        settings=sampling._replace(first_variant=shared.kinetics.prompt),
        control=control,
    )
    groups, use, width = found.pop("groups"), found.pop("terms"), terms.n_regulators
    return found | {
        "edges": groups[:, :width],
        "effects": found["effects"][:, :width],
        "stimuli": groups[:, width:],
        "steps": use[:, terms.first_stimulus_panel * PANEL :].copy(),
        "shapes": use[:, : terms.n_shapes * width].reshape(len(block), -1, width).sum(2),
    }


def fit_block(
    regression: Regression, state: tuple[Round, Sampling], block: Block, control: _core.Control
) -> Result:
    """`sample_block` under the priors that the round has learned."""
    odds = state[0].rates.log_odds(block)
    odds[np.nonzero(regression.targets[block, None] == regression.regulators)] = -np.inf
    return sample_block(regression, *state, block, odds, control)
