"""PFBNet's one round, and what comes before and after it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regulode._core import Control
from regulode.errors import InputError
from regulode.methods.boosting import Booster, cpu_seconds
from regulode.methods.pfbnet.knockout_scores import perturbation_effects
from regulode.methods.pfbnet.lags import count_rows, lagged_rows
from regulode.methods.pfbnet.pfbnet_options import PfbnetOptions
from regulode.methods.pfbnet.weighting import weigh
from regulode.methods.tables import Cost, Inference, Numbers
from regulode.notes import duration, note
from regulode.parallel import Block, Result, Runner
from regulode.study import Question
from regulode.types import Floats, Indices

LONG_CPU_SECONDS = 30
CLEAR_EFFECT = 3.0
"""A perturbation's z-score past this decides the sign of an edge."""


@dataclass(frozen=True)
class _Subproblems:
    """The subproblems of Eq. 3. The matrices are rows x targets."""

    booster: Booster
    names: list[str]
    own: Indices
    responses: Floats
    own_past: Floats


def cost(question: Question, options: PfbnetOptions) -> Cost:
    pairs = len(question.regulators) * len(question.targets)
    rows = count_rows(question.study, options.lags)
    seconds = cpu_seconds(options, options.engine, rows, pairs)
    return Cost(seconds, 10 * pairs + 6 * question.study.values.nbytes)


def infer(question: Question, options: PfbnetOptions, runner: Runner, seed: int) -> Inference:
    study = question.study
    _check_size(question, options)
    seconds = cost(question, options).cpu_seconds
    if options.engine == "xgboost" and seconds > LONG_CPU_SECONDS:
        note(
            f"XGBoost will need about {duration(seconds)} of CPU time. "
            "The engine native grows the same kind of trees about 100 times faster."
        )

    values = np.log2(study.values.clip(0) + 1) if study.scale == "counts" else study.values
    rows = lagged_rows(study, values, options)
    column = np.full(len(study.genes), -1)
    column[question.regulators] = np.arange(len(question.regulators))
    problems = _Subproblems(
        Booster(options, options.engine, rows.accumulated[:, question.regulators], seed),
        [study.genes[gene] for gene in question.targets],
        column[question.targets],
        rows.responses[:, question.targets],
        rows.accumulated[:, question.targets],
    )
    found = runner.round("Boosting", _solve, problems, problems.names, problems.booster.block_size)

    effects = perturbation_effects(question, values)
    scores, signs = weigh(found["splits"], effects, question, options), found["sign"]
    for kind in effects:
        clear = np.abs(kind.z) > CLEAR_EFFECT
        signs[:, kind.regulators] = np.where(clear, np.sign(kind.z), signs[:, kind.regulators])
    signs *= scores > 0
    perturbations = [
        {"kind": each.kind, "regulators": len(each.regulators), "against": each.against}
        for each in effects
    ]
    return Inference({"score": scores, "sign": signs}, {"perturbations": perturbations})


def notes(findings: Numbers, validation: Numbers) -> Iterator[str]:
    """Say which perturbations weighted the edges."""
    for each in findings["perturbations"]:
        yield (
            f"Prior from the {each['kind']} of {each['regulators']:,} regulators, "
            f"as z-scores against {each['against']}."
        )


def _solve(problems: _Subproblems, _: None, block: Block, control: Control) -> Result:
    part = slice(block.start, block.stop)
    responses, past = problems.responses[:, part], problems.own_past[:, part]
    splits = problems.booster.split_counts(
        responses, problems.own[part], problems.names[part], control
    )
    return {"splits": splits, "sign": _signs(problems.booster.features, responses, past)}


def _signs(features: Floats, responses: Floats, past: Floats) -> Indices:
    """The sign of each regulator's covariance with what a target's own past leaves unexplained."""
    known = np.isfinite(responses)
    responses, past = np.where(known, responses, 0.0), past.astype(np.float64) * known
    past = (past - past.sum(axis=0) / known.sum(axis=0).clip(1)) * known
    slope = (past * responses).sum(axis=0) / (past * past).sum(axis=0).clip(1e-12)
    signs: Indices = np.sign((responses - slope.clip(0) * past).T @ features).astype(np.int8)
    return signs


def _check_size(question: Question, options: PfbnetOptions) -> None:
    rows = count_rows(question.study, options.lags)
    if not question.study.courses:
        raise InputError(
            "pfbnet needs time courses, and this study has none. "
            "Give the samples' times, or use the method fused."
        )
    if len(question.regulators) < 2:
        raise InputError(
            "pfbnet ranks a target's regulators against each other, so it needs at least 2, and "
            "has 1. List more regulators, or use the method fused."
        )
    if rows < options.rows_needed:
        raise InputError(
            f"pfbnet needs at least {options.rows_needed} samples that each follow "
            f"{options.lags} earlier times of their series, and this study has {rows}. Add time "
            "points or replicates, lower the lags or the minimum child weight, or use the method "
            "fused."
        )
