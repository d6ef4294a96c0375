"""From the regressions' posteriors to calibrated probabilities."""

import numpy as np

from regulode.methods.fused.dynamics.chains import Regression, Round
from regulode.parallel import Result
from regulode.types import Floats

# A logistic regression of truth on a constant and `calibration_features`, from
# benches/fused_calibration.py. The constant is 0.1 above the fit, which suits DREAM4 better.
CALIBRATION = (0.46, 0.67, 0.57, 0.54, -0.37, -0.24, -0.93, 0.26)
# What is added to the log-odds at full doubt: a constant, and multiples of those log-odds and
# of the evidence of co-expression.
BLEND = (-2.7, -0.85, 2.5)
CHUNK = 128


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
    regression: Regression, last: Round, fitted: Result, coexpression: Floats, doubt: float
) -> Floats:
    """Targets x regulators: the log-odds of each edge. `doubt` is that of `Round`."""
    posterior, study = fitted["edges"], study_features(fitted["edges"])
    calibrated = np.empty(posterior.shape, dtype=np.float32)
    for start in range(0, len(posterior), CHUNK):
        block = slice(start, min(start + CHUNK, len(posterior)))
        moved = last.trust * regression.moved(range(block.start, block.stop))
        features = calibration_features(posterior[block], fitted["effects"][block], moved, study)
        odds = np.full(moved.shape, CALIBRATION[0], dtype=np.float32)
        for weight, feature in zip(CALIBRATION[1:], features, strict=True):
            odds += weight * feature
        blend = BLEND[0] + BLEND[1] * odds + BLEND[2] * coexpression[block]
        calibrated[block] = odds + doubt * blend
    return calibrated


def direction_factors(regression: Regression, last: Round) -> Floats:
    """For each target, the chance that an edge found for it does not run the other way.

    That is a half where the target could be a regulator too, and the data are blind to direction.
    """
    reversible = np.isin(regression.targets, regression.regulators)
    return (1 - reversible * regression.rows.blindness(last.lag) / 2).astype(np.float32)
