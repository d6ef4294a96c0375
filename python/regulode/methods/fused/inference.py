"""The default method's result, made from the evidence."""

import numpy as np

from regulode.methods.fused.dynamics.schedule import expression_cost
from regulode.methods.fused.expression import expression_evidence
from regulode.methods.fused.findings import tell_findings, tell_support
from regulode.methods.fused.numbers import expit
from regulode.methods.fused.options import Options
from regulode.methods.tables import Cost, Inference
from regulode.parallel import Runner
from regulode.study import Question
from regulode.types import Array


def cost(question: Question, options: Options) -> Cost:
    """A forecast of the time and the memory that `infer` needs."""
    return expression_cost(question, options)


def infer(question: Question, options: Options, runner: Runner, seed: int) -> Inference:
    """The probability and the sign of every candidate edge, and the evidence of each source."""
    evidence = expression_evidence(question, options, runner, seed)
    probability = expit(evidence.odds)
    numbers = np.zeros(len(question.regulators), dtype=np.int32)
    for number, members in enumerate(evidence.groups, start=1):
        numbers[members] = number
    tables: dict[str, Array] = {
        "score": probability,
        "sign": np.sign(evidence.effect).astype(np.int8),
        "probability": probability,
        "effect": evidence.effect,
        **evidence.sources,
        "group": np.broadcast_to(numbers, probability.shape),
    }
    tell_support(probability)
    tell_findings(question, evidence)
    return Inference(tables)
