"""The rounds of the method, in order."""

import math
from dataclasses import replace

from regulode.methods.fused.dynamics.chains import Regression, Round, fit_block
from regulode.methods.fused.dynamics.learning import Learner
from regulode.methods.fused.dynamics.terms import curve_centres
from regulode.methods.fused.options import Options
from regulode.methods.tables import Cost
from regulode.parallel import Result, Runner
from regulode.study import Question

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


def expression_cost(question: Question, options: Options) -> Cost:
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
    seconds = options.effort * steps * terms * (1e-9 + 1e-11 * n_rows)
    seconds += 2.5e-7 * pairs
    tables = max(28 * pairs, 60 * learning_pairs)
    return Cost(seconds, tables + 20 * n_rows * terms + 6 * study.values.nbytes)


def _steps(work: float, n_rows: int, n_terms: int, n_targets: int) -> float:
    """Few rows give a flat posterior, which few steps cover; few targets can afford many."""
    work *= min(max(n_rows / 120, 0.1), 1) * min(max(50 / n_targets, 1), 5)
    return min(max(work / n_terms, FEWEST_STEPS), MOST_STEPS)


def regress(regression: Regression, options: Options, runner: Runner) -> tuple[Round, Result]:
    """Runs every round, and gives the state and the result of the last."""
    learner = Learner(regression, options)
    shared = learner.first()
    for number, (most, work) in enumerate(SCHEDULE, start=1):
        # A damped likelihood is flat too.
        sizes = len(regression.rows.parents), len(shared.terms.groups), len(regression.targets)
        steps = _steps(work * shared.damping**1.5, *sizes)
        shared = replace(shared, steps=math.ceil(options.effort * steps))
        label = f"Regression {number} of {len(SCHEDULE)}"
        fitted = runner.round(label, fit_block, regression, regression.names[:most], BLOCK, shared)
        if most is not None:
            shared = learner.next(shared, fitted)
    return shared, fitted
