"""From the regression's posterior to log-odds that hold where the model is about right."""

import numpy as np

from regulode.types import Floats

# A logistic regression of truth on a constant and `calibration_features`, from
# benches/fused_calibration.py. The constant is 0.14 above the fit, since trust only ever lowers it.
CALIBRATION = (1.7, 0.69, 0.44, 1.07, 0.71, -0.37, -1.89, 0.39)


def study_features(posterior: Floats) -> list[float]:
    """The log of the mean number of regulators, and of the probability of a typical edge.

    Many regulators point to misfit, and a low typical probability to data that decide little.
    Five imagined targets with ordinary values steady both when there are few real ones.
    """
    total = float(posterior.sum(dtype=float)) + 10
    squares = float(np.einsum("tr,tr->t", posterior, posterior).sum()) + 5
    return [float(np.log(max(total / (len(posterior) + 5), 1.5))), float(np.log(squares / total))]


def calibration_features(
    posterior: Floats, effect: Floats, study: list[float]
) -> list[Floats | float]:
    """What `CALIBRATION` weighs, in its order.

    These are the two halves of the log-odds, the probability itself, the coefficient's size if the
    edge is there, the size of all the target's coefficients, and `study_features`.
    """
    return [
        np.log(posterior + 1e-6),
        -np.log(1.002 - posterior),
        posterior,
        np.log(np.abs(effect) / (posterior + 1e-12) + 0.02),
        np.log(np.linalg.norm(effect, axis=1, keepdims=True) + 0.02),
        *study,
    ]


def calibrate(posterior: Floats, effect: Floats, study: list[float]) -> Floats:
    """The log-odds of each edge of some targets. `study` holds the `study_features` of them all."""
    odds = np.full(posterior.shape, CALIBRATION[0], dtype=np.float32)
    features = calibration_features(posterior, effect, study)
    for weight, feature in zip(CALIBRATION[1:], features, strict=True):
        odds += weight * feature
    return odds
