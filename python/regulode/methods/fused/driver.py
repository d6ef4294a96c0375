"""The rounds of the method, in order, and the columns that they give."""

from dataclasses import replace

import numpy as np

from regulode.arrays import Array
from regulode.errors import InputError
from regulode.methods.fused.combine import calibrate, look_alikes
from regulode.methods.fused.findings import tell_findings
from regulode.methods.fused.learning import Learner
from regulode.methods.fused.options import Options
from regulode.methods.fused.rounds import Problem, Round, fit_block
from regulode.methods.fused.terms import CURVES
from regulode.methods.tables import Cost, EdgeTables
from regulode.parallel import Result, Runner
from regulode.study import Question

FEWEST_STATES = 4
BLOCK = 64
# For each round: the most targets, and a target's steps times its terms. The first rounds only
# learn what targets share, for which a sample is enough; genes come in the order of a hash.
SCHEDULE = ((300, 2e4), (300, 1.2e5), (2000, 1.2e5), (2000, 1.2e5), (None, 3e6))
FEWEST_STEPS, MOST_STEPS = 80, 6000


def cost(question: Question, options: Options) -> Cost:
    """A forecast from the time of a step and the matrices that are alive at the peak."""
    n_samples, n_regulators = len(question.study.samples), len(question.regulators)
    n_targets, terms = len(question.targets), len(CURVES) * n_regulators
    work = sum(
        min(n_targets, most or n_targets)
        * float(np.clip(work, FEWEST_STEPS * terms, MOST_STEPS * terms))
        for most, work in SCHEDULE
    )
    seconds = options.effort * work * (4e-10 + 8e-12 * n_samples)
    pairs, learning_pairs = (
        n_targets * n_regulators,
        min(n_targets, SCHEDULE[-2][0] or 0) * n_regulators,
    )
    return Cost(
        seconds,
        28 * pairs
        + 40 * learning_pairs
        + 20 * n_samples * terms
        + 6 * question.study.values.nbytes,
    )


def infer(question: Question, options: Options, runner: Runner, seed: int) -> EdgeTables:
    """The probability and the sign of every candidate edge, and the evidence of each source."""
    problem = Problem.of(question, seed)
    if len(problem.rows.parents) < FEWEST_STATES:
        raise InputError(
            f"The study has {len(problem.rows.parents)} distinct states (times or steady states, "
            f"with replicates counted once), and the method needs at least {FEWEST_STATES}. "
            "Add time points or conditions."
        )
    names = [question.study.genes[gene] for gene in question.targets]
    last, fitted = regress(problem, options, runner, names)
    probability = calibrate(problem, fitted["edges"], fitted["effects"], last, options)
    tables: dict[str, Array] = {
        "score": probability,
        "sign": np.sign(fitted["effects"]).astype(np.int8),
        "probability": probability,
        "regression": np.minimum(fitted["edges"], 1, out=fitted["edges"]),
        "effect": fitted["effects"],
    }
    if problem.baseline is not None or question.prior is not None:
        sources = problem.sources(range(len(names)))
        for name, weight, source in zip(
            ("perturbation", "prior"), last.trust, sources, strict=True
        ):
            if source.any():
                tables[name] = np.multiply(source, weight, out=source)
    groups = look_alikes(problem)
    numbers = np.zeros(len(problem.regulators), dtype=np.int32)
    for number, members in enumerate(groups, start=1):
        numbers[members] = number
    tables["group"] = np.broadcast_to(numbers, probability.shape)
    tell_findings(question, problem, last, probability, groups)
    return tables


def regress(
    problem: Problem, options: Options, runner: Runner, names: list[str]
) -> tuple[Round, Result]:
    """Runs every round, and gives the state and the result of the last."""
    learner = Learner(problem, options)
    shared = learner.first()
    # Few rows give a flat posterior, which few steps cover.
    effort = float(np.clip(len(problem.rows.parents) / 100, 0.3, 1))
    for number, (most, work) in enumerate(SCHEDULE, start=1):
        steps = np.clip(effort * work / len(shared.terms.groups), FEWEST_STEPS, MOST_STEPS)
        shared = replace(shared, steps=int(np.ceil(options.effort * steps)))
        label = f"Round {number} of {len(SCHEDULE)}"
        fitted = runner.round(label, fit_block, problem, names[:most], BLOCK, shared)
        if most is not None:
            shared = learner.next(shared, fitted)
    return shared, fitted
