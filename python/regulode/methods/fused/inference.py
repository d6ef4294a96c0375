"""The default method's result, made from the evidence of expression and of any prior."""

from collections.abc import Iterator

import numpy as np

from regulode.methods.fused.expression import expression_cost, expression_evidence
from regulode.methods.fused.findings import expression_notes, verdict_notes
from regulode.methods.fused.numbers import expit
from regulode.methods.fused.options import Options
from regulode.methods.fused.regulons.verdict import prior_notes
from regulode.methods.tables import Cost, Inference, Numbers
from regulode.parallel import Runner
from regulode.study import Question
from regulode.types import Array


def cost(question: Question, options: Options) -> Cost:
    """A forecast of the time and the memory that `infer` needs."""
    if question.prior is None:
        return expression_cost(question, options)
    from regulode.methods.fused.regulons.learned import prior_cost, with_examples

    added = prior_cost(question)
    if not len(question.regulators):
        return added
    alone = expression_cost(with_examples(question), options)
    return Cost(alone.cpu_seconds + added.cpu_seconds, alone.bytes + added.bytes)


def infer(question: Question, options: Options, runner: Runner, seed: int) -> Inference:
    """The probability and the sign of every candidate edge, and the evidence of each source."""
    if question.prior is None:
        alone = _from_expression(question, options, runner, seed)
        tables = dict(alone.tables)
        probability = expit(tables.pop("odds"))
        sign = np.sign(tables["effect"]).astype(np.int8)
        first = {"score": probability, "sign": sign, "probability": probability}
        return Inference(first | tables, alone.findings, alone.validation)

    # Only a run with a prior pays for loading SciPy.
    from regulode.methods.fused.regulons.learned import with_examples, with_prior

    wider = with_examples(question)
    alone = _from_expression(wider, options, runner, seed)
    return with_prior(question, wider.targets, alone, runner, seed)


def notes(findings: Numbers, validation: Numbers) -> Iterator[str]:
    """The verdict on the run first, and then what bears on how to read its list."""
    if "held_out_edges" in validation:
        yield from prior_notes(findings, validation)
    else:
        yield from verdict_notes(validation)
    if "dynamics_trust" in validation:
        yield from expression_notes(findings, validation)


def _from_expression(question: Question, options: Options, runner: Runner, seed: int) -> Inference:
    """The log-odds without a prior, as the table ``odds``, and the columns behind them."""
    if not len(question.regulators):
        empty = np.zeros((len(question.targets), 0), dtype=np.float32)
        return Inference(dict.fromkeys(("odds", "effect", "coexpression"), empty))
    evidence = expression_evidence(question, options, runner, seed)
    numbers = np.zeros(len(question.regulators), dtype=np.int32)
    for number, members in enumerate(evidence.groups, start=1):
        numbers[members] = number
    tables: dict[str, Array] = {
        "odds": evidence.odds,
        "effect": evidence.effect,
        **evidence.sources,
        "group": np.broadcast_to(numbers, evidence.odds.shape),
    }
    return Inference(tables, evidence.findings, evidence.validation)
