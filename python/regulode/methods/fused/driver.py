"""The rounds of the method, in order, and the columns that they give."""

import math
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.methods.boosting import cpu_seconds
from regulode.methods.fused.combine import calibrate, direction_factors
from regulode.methods.fused.findings import tell_findings, tell_support
from regulode.methods.fused.groups import look_alikes
from regulode.methods.fused.learning import Learner
from regulode.methods.fused.options import Options
from regulode.methods.fused.rounds import Problem, Round, fit_block
from regulode.methods.fused.terms import curve_centres
from regulode.methods.fused.trees import BOOSTING, boosting_evidence
from regulode.methods.tables import Cost, EdgeTables
from regulode.parallel import Result, Runner
from regulode.study import Question
from regulode.types import Array

FEWEST_STATES = 4
BLOCK = 64
# The first rounds only learn what targets share, for which a sample of them is enough. Genes come
# in the order of a hash, so the first targets are such a sample.
PILOT_TARGETS, LEARNING_TARGETS = 300, 2000
# For each round: the most targets, and a target's steps times its terms.
SCHEDULE = (
    (PILOT_TARGETS, 2e4),
    (PILOT_TARGETS, 1.2e5),
    (LEARNING_TARGETS, 1.5e5),
    (LEARNING_TARGETS, 3e5),
    (None, 4e6),
)
FEWEST_STEPS, MOST_STEPS = 80, 20_000


def cost(question: Question, options: Options) -> Cost:
    """A forecast from the time of a step and the matrices that are alive at the peak."""
    study, n_regulators, n_targets = question.study, len(question.regulators), len(question.targets)
    replicates = sum(len(samples) - 1 for course in study.courses for samples in course.samples)
    n_rows = max(len(study.samples) - replicates, 1)
    terms = len(curve_centres(n_rows)) * n_regulators
    steps = sum(
        min(n_targets, most or n_targets) * _steps(work, n_rows, terms, n_targets)
        for most, work in SCHEDULE
    )
    pairs, learning_pairs = (
        n_targets * n_regulators,
        min(n_targets, LEARNING_TARGETS) * n_regulators,
    )
    seconds = options.effort * steps * terms * (1e-9 + 1e-11 * n_rows) + 2 * cpu_seconds(
        BOOSTING, options.engine, n_rows, pairs
    )
    seconds += 2.5e-7 * pairs
    tables = max(28 * pairs, 60 * learning_pairs)
    return Cost(seconds, tables + 20 * n_rows * terms + 6 * study.values.nbytes)


def _steps(work: float, n_rows: int, n_terms: int, n_targets: int) -> float:
    """Few rows give a flat posterior, which few steps cover; few targets can afford many."""
    work *= min(max(n_rows / 120, 0.1), 1) * min(max(50 / n_targets, 1), 5)
    return min(max(work / n_terms, FEWEST_STEPS), MOST_STEPS)


def infer(question: Question, options: Options, runner: Runner, seed: int) -> EdgeTables:
    """The probability and the sign of every candidate edge, and the evidence of each source."""
    problem = Problem.of(question, seed)
    if len(problem.rows.parents) < FEWEST_STATES:
        raise InputError(
            f"The study has {len(problem.rows.parents)} distinct states (times or steady states, "
            f"with replicates counted once), and the method needs at least {FEWEST_STATES}. "
            "Add time points or conditions."
        )
    last, fitted = regress(problem, options, runner)
    if options.boosting:
        boosting = boosting_evidence(problem, options.engine, runner, seed)
    else:
        boosting = np.zeros_like(fitted["edges"])
    doubt = last.doubt * options.coexpression
    boosting *= 1 - doubt / 2
    probability = calibrate(problem, last, fitted, boosting, doubt)
    strongest = probability.max(axis=1)
    probability *= direction_factors(problem, last)[:, None]
    tables: dict[str, Array] = {
        "score": probability,
        "sign": np.sign(fitted["effects"]).astype(np.int8),
        "probability": probability,
        "regression": np.minimum(fitted["edges"], 1, out=fitted["edges"]),
        "effect": fitted["effects"],
        "boosting": boosting,
    }
    if problem.baseline is not None or question.prior is not None:
        sources = problem.sources(range(len(problem.targets)))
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
    tell_findings(question, problem, last, doubt, groups)
    tell_support(probability, strongest)
    return tables


def regress(problem: Problem, options: Options, runner: Runner) -> tuple[Round, Result]:
    """Runs every round, and gives the state and the result of the last."""
    learner = Learner(problem, options)
    shared = learner.first()
    for number, (most, work) in enumerate(SCHEDULE, start=1):
        # A damped likelihood is flat too.
        sizes = len(problem.rows.parents), len(shared.terms.groups), len(problem.targets)
        steps = _steps(work * shared.damping**1.5, *sizes)
        shared = replace(shared, steps=math.ceil(options.effort * steps))
        label = f"Regression {number} of {len(SCHEDULE)}"
        fitted = runner.round(label, fit_block, problem, problem.names[:most], BLOCK, shared)
        if most is not None:
            shared = learner.next(shared, fitted)
    return shared, fitted
