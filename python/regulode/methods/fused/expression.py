"""What expression alone says of each edge. Nothing here sees a prior network."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regulode.errors import InputError
from regulode.methods.fused.coexpression import (
    BLOCK,
    MOST_NEIGHBOURS,
    Coexpression,
    coexpression_block,
)
from regulode.methods.fused.dynamics.budget import HUB_TARGETS, Budget
from regulode.methods.fused.dynamics.calibration import calibrate, study_features
from regulode.methods.fused.dynamics.schedule import Regressed, regress
from regulode.methods.fused.findings import findings_of, validation_of
from regulode.methods.fused.look_alikes import look_alikes
from regulode.methods.fused.options import Options
from regulode.methods.fused.perturbations import perturbation_evidence
from regulode.methods.fused.rows import Rows, build_rows, count_rows
from regulode.methods.fused.weighing import Weighing
from regulode.methods.tables import Cost, Numbers
from regulode.parallel import Runner, in_threads
from regulode.study import Question
from regulode.types import Floats, Indices

FEWEST_SAMPLES = 4
NEVER = -60.0
"""The log-odds of a self-edge."""


@dataclass(frozen=True)
class Evidence:
    """The evidence of expression. Each table is targets x regulators, in float32."""

    odds: Floats
    """The calibrated log-odds of each edge, and `NEVER` for a self-edge."""
    sources: Mapping[str, Floats]
    """By column name. ``regression`` is a probability, ``coexpression`` is on a log scale, and
    ``perturbation`` is a log Bayes factor, which only a study with perturbed genes has."""
    effect: Floats
    """The signed, standardised coefficient of each edge, from the source with the more weight."""
    groups: list[Indices]
    """Regulators that the data cannot tell apart, as places among them, largest group first."""
    findings: Numbers
    """What the run learned of the system, such as the ``lag``."""
    validation: Numbers
    """What the run measured of its own reliability. ``dynamics_trust`` runs from 0 to 1."""


def expression_cost(question: Question, options: Options) -> Cost:
    """A forecast from the time of a step and the matrices that are alive at the peak."""
    study, n_regulators, n_targets = question.study, len(question.regulators), len(question.targets)
    n_rows, pairs = count_rows(study), n_targets * n_regulators
    seconds = Budget(n_rows, n_regulators, n_targets, options.effort).cpu_seconds()
    seconds += pairs * (6e-8 + 6e-11 * len(study.samples)) + 4e-8 * study.values.size
    tables = max(24 * pairs, 60 * min(n_targets, HUB_TARGETS) * n_regulators)
    tables += 12 * min(len(study.genes), MOST_NEIGHBOURS) * n_regulators
    return Cost(seconds, tables + 100 * n_rows * n_regulators + 4 * study.values.nbytes)


def expression_evidence(
    question: Question, options: Options, runner: Runner, seed: int
) -> Evidence:
    """Weighs every candidate edge by the study's expression."""
    study, regulators, targets = question.study, question.regulators, question.targets
    if len(study.samples) < FEWEST_SAMPLES:
        raise InputError(
            f"The study has {len(study.samples)} samples, and the method needs at least "
            f"{FEWEST_SAMPLES}. Add time points, replicates or conditions."
        )
    rows = build_rows(study, runner.threads)
    regressed = regress(question, rows, options, runner, seed)
    test = regressed.test
    weighing = Weighing(test.trust, test.weight if options.coexpression else 1.0)

    model = Coexpression(study, rows, regulators, runner.threads)
    names = [study.genes[gene] for gene in targets]
    coexpressed = runner.round("Co-expression", coexpression_block, model, names, BLOCK, targets)
    effect = coexpressed.pop("correlation")
    if test.worthwhile or not options.coexpression:
        effect = regressed.effects
    sources = {"regression": regressed.edges, "coexpression": coexpressed["evidence"]}
    if options.perturbation_odds and (baseline := regressed.baseline):
        sources["perturbation"] = perturbation_evidence(rows, baseline, regulators, targets)

    odds = _weigh(question, rows, regressed, sources, weighing, runner.threads)
    groups = look_alikes(rows, regulators)
    findings = findings_of(question, rows, regressed.lag, groups)
    return Evidence(odds, sources, effect, groups, findings, validation_of(test, weighing, odds))


def _weigh(
    question: Question,
    rows: Rows,
    regressed: Regressed,
    sources: Mapping[str, Floats],
    weighing: Weighing,
    threads: int,
) -> Floats:
    """Targets x regulators: the log-odds of every edge, a block at a time to spare memory."""
    regulators, targets = question.regulators, question.targets
    # Where direction is unidentifiable, an edge to another candidate is as likely to run backwards.
    reversible = np.isin(targets, regulators)[:, None] * rows.undirected(regressed.lag)
    ceilings = (1 - reversible / 2).astype(np.float32)
    study, odds = study_features(regressed.edges), np.empty_like(regressed.edges)

    def fill(start: int) -> None:
        block = slice(start, start + BLOCK)
        added = weighing.odds(
            calibrate(regressed.edges[block], regressed.effects[block], study),
            sources["coexpression"][block],
            sources["perturbation"][block] if "perturbation" in sources else None,
        )
        odds[block] = weighing.bounded(added, ceilings[block])

    in_threads(threads, fill, range(0, len(targets), BLOCK))
    target, regulator = np.intersect1d(targets, regulators, return_indices=True)[1:]
    odds[target, regulator] = NEVER
    return odds
