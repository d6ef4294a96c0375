"""The rounds of the regression, in order."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regulode._core import Control
from regulode.methods.fused.dynamics.budget import HUB_ROUNDS, HUB_TARGETS, PILOT_ROUNDS, Budget
from regulode.methods.fused.dynamics.chains import Regression, Round, Sampling, fit_block
from regulode.methods.fused.dynamics.learning import NO_MODELS, Learner
from regulode.methods.fused.dynamics.self_test import DecoyRound, SelfTest, decoy_block
from regulode.methods.fused.options import Options
from regulode.methods.fused.perturbations import Baseline
from regulode.methods.fused.rows import Rows
from regulode.parallel import Block, Result, Runner
from regulode.study import Question
from regulode.types import Floats

BLOCK, PILOT_BLOCK, BRIEF_BLOCK = 64, 16, 256


class Regressed(NamedTuple):
    """The regression's answer, as two targets x regulators tables, and how it tested."""

    edges: Floats
    """The posterior probability of each edge."""
    effects: Floats
    """The posterior mean of each standardised coefficient."""
    lag: float
    """The lifetime of the regulators' proteins, in median gaps."""
    test: SelfTest
    baseline: Baseline | None
    """The unperturbed state, if the study has perturbed steady states."""


def regress(
    question: Question, rows: Rows, options: Options, runner: Runner, seed: int
) -> Regressed:
    """Learns the kinetics on a sample of genes, tests itself, and spends what the test warrants."""
    n_rows, n_genes = rows.means.shape
    budget = Budget(
        n_rows, len(question.regulators), len(question.targets), options.effort, rows.novelty()
    )
    # What a study can show does not depend on which targets were asked for.
    sample = replace(question, targets=np.arange(min(budget.pilot_targets, n_genes)))
    pilot, regression = Regression.of(sample, rows, seed), Regression.of(question, rows, seed)
    learner = Learner(rows, question.regulators, options)

    shared = learner.first()
    for number in range(1, PILOT_ROUNDS + 1):
        label, state = f"Pilot {number} of {PILOT_ROUNDS}", (shared, budget.pilot())
        fitted = runner.round(label, fit_block, pilot, pilot.names, PILOT_BLOCK, state)
        last, shared = shared, learner.next(shared, fitted, pilot.targets, curves=False)
    decoys = DecoyRound.of(learner, shared, pilot.targets, fitted["edges"], seed)
    contest = decoys, budget.test()
    test = decoys.judge(
        runner.round("Self-test", decoy_block, pilot, pilot.names, PILOT_BLOCK, contest), rows
    )

    full = test.worthwhile
    shared = learner.next(last, fitted, pilot.targets, curves=full, spread=full)
    shared = replace(shared, rates=shared.rates.for_other_targets(), models=NO_MODELS)
    hubs = test.hub_trust * options.hubs
    rounds = (HUB_ROUNDS if hubs else 1) * full
    for number in range(1, rounds + 1):
        label, state = f"Learning {number} of {rounds}", (shared, budget.hubs())
        names = regression.names[:HUB_TARGETS]
        fitted = runner.round(label, fit_block, regression, names, BLOCK, state)
        shared = learner.next(shared, fitted, regression.targets, curves=True, hubs=hubs)
    sampling, block = (budget.final(), BLOCK) if full else (budget.brief(), BRIEF_BLOCK)
    state = shared, sampling
    fitted = runner.round("Regression", final_block, regression, regression.names, block, state)
    return Regressed(
        fitted["edges"], fitted["effects"], shared.kinetics.lag, test, learner.baseline
    )


def final_block(
    regression: Regression, state: tuple[Round, Sampling], block: Block, control: Control
) -> Result:
    """`fit_block`, without what only a further round would need."""
    fitted = fit_block(regression, state, block, control)
    return {name: fitted[name] for name in ("edges", "effects")}
