"""Small numerical helpers that the parts of the method share.

SciPy has `expit` and `logit` too, but a run without a prior needs nothing else of it, and loading
it would add a tenth of a second to runs that take one or two.
"""

import numpy as np

from regulode.types import Floats

MAD_TO_SD = 1.4826


def logit(probability: Floats) -> Floats:
    """Log-odds, kept finite."""
    inside = np.clip(probability, 1e-12, 1 - 1e-6)
    odds: Floats = np.log(inside / (1 - inside))
    return odds


def expit(log_odds: Floats) -> Floats:
    """The inverse of `logit`."""
    probability: Floats = 1 / (1 + np.exp(-np.maximum(log_odds, -60)))
    return probability


def standardise(columns: Floats) -> Floats:
    """Each column at mean 0 and variance 1; a constant column becomes zeros."""
    scaled: Floats = (columns - columns.mean(0)) / (columns.std(0) + 1e-6)
    return scaled


def unit(points: Floats) -> Floats:
    """Each row at length 1; a row of zeros stays."""
    scaled: Floats = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)
    return scaled
