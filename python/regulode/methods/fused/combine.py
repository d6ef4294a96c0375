"""From the regressions' posteriors to calibrated probabilities."""

import numpy as np

from regulode.arrays import Floats
from regulode.methods.fused.coexpression import Coexpression
from regulode.methods.fused.learning import LEAST_DAMPING
from regulode.methods.fused.numbers import expit
from regulode.methods.fused.rounds import Problem, Round
from regulode.parallel import Result

# A logistic regression of truth on a constant and `calibration_features`.
CALIBRATION = (1.4, 0.68, 0.75, 0.62, -0.31, -0.55, -1.41, 0.49)
# What is added to the log-odds at full `misfit`: a constant, and multiples of those log-odds and
# of the evidence of co-expression.
BLEND = (-2.7, -0.85, 2.5)
# A lag below this many median gaps is lost between the samples.
INSTANT_LAG = 0.15
CHUNK = 128


def misfit(problem: Problem, last: Round) -> float:
    """From 0 to 1: how far the sparse model is to give way to co-expression.

    That takes both signs of a compendium with hidden causes: many regulators always seem needed,
    and neither a lag nor a perturbation helps to tell cause from effect.
    """
    rows = problem.rows
    crowded = max(0.0, 1.5 * float(np.log(last.damping) / np.log(LEAST_DAMPING)) - 0.5)
    instant = 1 / (1 + (last.lag / INSTANT_LAG) ** 4) if rows.courses else 1.0
    return crowded * instant * (1 - len(np.unique(rows.perturbed[:, 0])) / len(rows.parents))


def study_features(posterior: Floats) -> list[float]:
    """The log of the mean number of regulators, and of the probability of a typical edge.

    Many regulators point to misfit, and a low typical probability to data that decide little.
    Five imagined targets with ordinary values steady both when there are few real ones.
    """
    total = float(posterior.sum(dtype=float)) + 10
    squares = float(np.einsum("tr,tr->t", posterior, posterior).sum()) + 5
    return [float(np.log(max(total / (len(posterior) + 5), 1.5))), float(np.log(squares / total))]


def calibration_features(
    posterior: Floats, effect: Floats, moved: Floats, study: list[float]
) -> list[Floats | float]:
    """What `CALIBRATION` weighs, in its order.

    These are the two halves of the log-odds, the coefficient's size if the edge is there, the size
    of all the target's coefficients, the evidence of perturbations (which the likelihood has
    counted once already), and `study_features`.
    """
    return [
        np.log(posterior + 1e-6),
        -np.log(1.002 - np.minimum(posterior, 1)),
        np.log(np.abs(effect) / (posterior + 1e-12) + 0.02),
        np.log(np.linalg.norm(effect, axis=1, keepdims=True) + 0.02),
        np.maximum(moved, 0),
        *study,
    ]


def calibrate(
    problem: Problem, last: Round, fitted: Result, boosting: Floats, doubt: float
) -> Floats:
    """Targets x regulators: the probability of each edge. `doubt` is the `misfit` to allow for."""
    posterior, study = fitted["edges"], study_features(fitted["edges"])
    coexpression = Coexpression(problem) if doubt else None
    probability = np.empty(posterior.shape, dtype=np.float32)
    for start in range(0, len(posterior), CHUNK):
        block = slice(start, min(start + CHUNK, len(posterior)))
        moved = last.trust[0] * problem.sources(range(block.start, block.stop))[0]
        features = calibration_features(posterior[block], fitted["effects"][block], moved, study)
        odds = np.full(moved.shape, CALIBRATION[0], dtype=np.float32)
        for weight, feature in zip(CALIBRATION[1:], features, strict=True):
            odds += weight * feature
        if coexpression is not None:
            odds += doubt * (BLEND[0] + BLEND[1] * odds + BLEND[2] * coexpression.evidence(block))
        probability[block] = expit(odds + boosting[block])
    target, regulator = np.intersect1d(problem.targets, problem.regulators, return_indices=True)[1:]
    probability[target, regulator] = 0
    return probability
