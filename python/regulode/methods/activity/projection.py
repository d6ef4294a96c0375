"""From a sample's genes to its regulators: one ridge regression on all the regulons at once."""

import numpy as np
from scipy import linalg, sparse

from regulode.study.means import mean_of
from regulode.study.prior import Prior
from regulode.types import Floats

RIDGE = 0.3
"""The penalty, as a share of a regulon's own squared length."""


def regulon_matrix(prior: Prior, genes: int) -> sparse.csr_array:
    """Genes x ``prior.regulators``: each edge's weight, negative if the edge represses.

    ``genes`` is the number of genes in the study. An edge of unknown sign counts as activating.
    """
    signed = np.where(prior.sign < 0, -prior.weight, prior.weight).astype(np.float64)
    shape = (genes, len(prior.regulators))
    return sparse.csr_array((signed, (prior.target, prior.regulator)), shape=shape)


def activities(values: Floats, weights: sparse.csr_array) -> Floats:
    """Samples x regulators, from samples x genes on a log scale and genes x regulators.

    Each sample's departure from the genes' means is regressed on all regulons and an intercept,
    so a regulator gets no credit for what another's targets explain, or for what all genes do.
    A missing value counts as its gene's mean. Each regulator's activity is scaled so that
    independent noise of variance 1 in the genes gives it variance 1; the scale of its weights
    does not matter. A regulator without targets has activity 0.
    """
    centred = np.nan_to_num(values - mean_of(values), copy=False)
    centred -= centred.mean(axis=1, keepdims=True)
    mean = weights.mean(axis=0)
    gram = (weights.T @ weights).toarray() - weights.shape[0] * np.outer(mean, mean)
    squares = np.diag(gram)
    varies = squares > 1e-9 * weights.shape[0] * mean**2
    scale = varies / np.sqrt(np.where(varies, squares, 1))
    inverse = linalg.inv(gram * np.outer(scale, scale) + RIDGE * np.eye(len(gram)))
    # The variance of the estimates is inverse @ gram @ inverse, and gram is inverse's own
    # inverse less the penalty.
    variance = np.diag(inverse) - RIDGE * np.einsum("ij,ij->j", inverse, inverse)
    unmixing = scale[:, None] * inverse * (varies / np.sqrt(np.where(varies, variance, 1)))
    return np.asarray((centred @ weights) @ unmixing)
