"""What expression alone says of each edge. Nothing here sees a prior network."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regulode.errors import InputError
from regulode.methods.fused.coexpression import Ridge, ridge_evidence
from regulode.methods.fused.dynamics.calibration import calibrate, direction_factors
from regulode.methods.fused.dynamics.chains import Regression
from regulode.methods.fused.dynamics.schedule import regress
from regulode.methods.fused.look_alikes import look_alikes
from regulode.methods.fused.numbers import expit, logit
from regulode.methods.fused.options import Options
from regulode.methods.fused.rows import Rows
from regulode.parallel import Runner
from regulode.study import Question
from regulode.types import Floats, Indices

FEWEST_STATES = 4
NEVER = -60.0
"""The log-odds of a self-edge."""


@dataclass(frozen=True)
class Evidence:
    """The evidence of expression. Each table is targets x regulators, in float32."""

    rows: Rows
    """The study as the regressions saw it."""
    odds: Floats
    """The calibrated log-odds of each edge, and `NEVER` for a self-edge."""
    sources: Mapping[str, Floats]
    """By column name. ``regression`` is a probability, ``coexpression`` is `ridge_evidence`, and
    ``perturbation`` is a log Bayes factor, which only a study with perturbed genes has."""
    effect: Floats
    """The signed, standardised coefficient of each edge."""
    groups: list[Indices]
    """Regulators that the data cannot tell apart, as places among them, largest group first."""
    findings: Mapping[str, float]
    """What the run learned of the system, such as the ``lag``."""
    validation: Mapping[str, float]
    """What the run measured of its own reliability. ``dynamics_trust`` runs from 0 to 1."""


def expression_evidence(
    question: Question, options: Options, runner: Runner, seed: int
) -> Evidence:
    """Weighs every candidate edge by the study's expression."""
    regression = Regression.of(question, seed)
    rows = regression.rows
    if len(rows.parents) < FEWEST_STATES:
        raise InputError(
            f"The study has {len(rows.parents)} distinct states (times or steady states, "
            f"with replicates counted once), and the method needs at least {FEWEST_STATES}. "
            "Add time points or conditions."
        )
    last, fitted = regress(regression, options, runner)
    own = question.targets[:, None] == question.regulators
    ridge = Ridge(rows.means[:, question.regulators])
    coexpression = ridge_evidence(ridge.statistics(rows.means[:, question.targets], own))
    doubt = last.doubt * options.coexpression
    odds = calibrate(regression, last, fitted, coexpression, doubt)
    odds = logit(expit(odds) * direction_factors(regression, last)[:, None])
    odds[own] = NEVER
    sources = {"regression": np.minimum(fitted["edges"], 1), "coexpression": coexpression}
    if regression.baseline is not None:
        sources["perturbation"] = last.trust * regression.moved(range(len(odds)))
    findings = {"lag": last.lag * rows.time_step, "undirected": rows.blindness(last.lag)}
    return Evidence(
        rows,
        odds,
        sources,
        fitted["effects"],
        look_alikes(rows, question.regulators),
        findings,
        {"dynamics_trust": 1 - doubt},
    )
