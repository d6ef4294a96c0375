"""From split counts to scores: Eq. 9, 11 and 12, and the authors' variant.

All matrices are targets x regulators, and are changed in place, as a genome's is large.
"""

import numpy as np

from regulode.methods.pfbnet.knockout_scores import Effects
from regulode.methods.pfbnet.pfbnet_options import PfbnetOptions
from regulode.study import Question
from regulode.types import Floats, Indices

FEWEST_POOLED_TARGETS = 10
"""Terms that pool over targets drop out for a shorter list of targets."""


def weigh(
    counts: Floats, effects: list[Effects], question: Question, options: PfbnetOptions
) -> Floats:
    """Turn ``counts`` into scores."""
    targets = len(question.targets)
    pooled = targets >= max(4, min(FEWEST_POOLED_TARGETS, len(question.study.genes)))
    weights = counts
    if options.weighting == "paper":
        normalise_targets(weights)
    fuse_priors(weights, effects, question.prior_matrix(), options.prior_factor)
    if options.weighting == "authors":
        norms = np.sqrt(np.einsum("tr,tr->r", weights, weights, dtype=np.float64))
        weights **= 2
        if pooled:
            weights /= np.where(norms > 0, norms, 1)
    if pooled:
        weights *= regulator_variance(
            weights, targets - np.isin(question.regulators, question.targets)
        )
    return weights


def normalise_targets(weights: Floats) -> None:
    """Eq. 9."""
    norms = np.sqrt(np.einsum("tr,tr->t", weights, weights, dtype=np.float64))
    weights /= np.where(norms > 0, norms, 1)[:, None]


def fuse_priors(
    weights: Floats, effects: list[Effects], prior: Floats | None, prior_factor: float
) -> None:
    """Eq. 11, with one factor for each kind of prior.

    A pair that no experiment tested takes the root mean square of the factors of those that were.
    Tested and untested regulators then have about the same variance in Eq. 12.
    """
    for kind in effects:
        tested = weights[:, kind.regulators]
        known = np.isfinite(kind.z)
        factors = np.abs(np.where(known, kind.z, 0))
        mass = np.sum(np.square(tested * known), dtype=np.float64)
        fused = np.sum(np.square(tested * factors), dtype=np.float64)
        typical = np.sqrt(fused / mass) if fused else 1.0
        weights *= typical
        weights[:, kind.regulators] = tested * np.where(known, factors, typical)
    if prior is not None and prior.any():
        weights *= 1 + np.abs(prior) * ((prior_factor - 1) / np.abs(prior).max())


def regulator_variance(weights: Floats, others: Indices) -> Floats:
    """The variance in Eq. 12, over each regulator's ``others`` targets. Self-pairs hold 0."""
    mean = weights.sum(axis=0, dtype=np.float64) / others
    squares = np.einsum("tr,tr->r", weights, weights, dtype=np.float64)
    variance: Floats = np.maximum(squares / others - mean**2, 0)
    return variance
