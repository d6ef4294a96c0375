"""From a sample's genes to its regulators: one ridge regression on all the regulons at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from regulode.study.means import mean_of
from regulode.study.prior import Prior
from regulode.types import Flags, Floats

RIDGE = 0.3
"""The penalty, as a share of a regulon's own squared length."""
_CLEARLY = 1.2
"""By what factor an activity must exceed another to count as the stronger."""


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
    return Projection.of(weights)(np.nan_to_num(values - mean_of(values), copy=False))


@dataclass(frozen=True, eq=False)
class Projection:
    """The regression of `activities`, solved once for any number of samples."""

    weights: sparse.csr_array
    """Genes x regulators, scaled so that each column has length 1 once it is centred."""
    means: Floats
    """The mean of each column of `weights`."""
    unmixing: Floats
    """Regulators x regulators: from the regulons' sums to their activities."""
    errors: Floats
    """For each regulator, the standard error of its coefficient under noise of variance 1."""
    freedom: float
    """The effective degrees of freedom of the residuals."""

    @classmethod
    def of(cls, weights: sparse.csr_array) -> Self:
        genes, mean = weights.shape[0], weights.mean(axis=0)
        gram = (weights.T @ weights).toarray() - genes * np.outer(mean, mean)
        varies = np.diag(gram) > 1e-9 * genes * mean**2
        scale = varies / np.sqrt(np.where(varies, np.diag(gram), 1))
        inverse = np.linalg.inv(gram * np.outer(scale, scale) + RIDGE * np.eye(len(gram)))
        # The covariance of the estimates is inverse @ gram @ inverse, and gram is the inverse's
        # own inverse less the penalty.
        squares = np.einsum("ij,ij->j", inverse, inverse)
        errors = np.sqrt(np.where(varies, np.diag(inverse) - RIDGE * squares, 1))
        freedom = max(genes - 1 - len(gram) + RIDGE**2 * squares.sum(), 1)
        scaled = sparse.csr_array(weights * scale)
        return cls(scaled, mean * scale, inverse * (varies / errors), errors, float(freedom))

    @cached_property
    def sizes(self) -> Floats:
        """For each regulon, the number of equal targets that its weights amount to; at least 1."""
        squares = self.weights.power(2)
        fourths = np.maximum(squares.power(2).sum(axis=0), 1e-12)
        return np.asarray(np.maximum(squares.sum(axis=0) ** 2 / fourths, 1))

    def __call__(self, values: Floats) -> Floats:
        """Samples x regulators, from complete samples x genes."""
        return self.unmix(values @ self.weights, values.sum(axis=1))

    def unmix(self, sums: Floats, totals: Floats) -> Floats:
        """The same from ``values @ weights`` and each sample's total over all genes."""
        return np.asarray((sums - np.outer(totals, self.means)) @ self.unmixing)

    def without_leaks(self, found: Floats, strong: Flags) -> Floats:
        """Rows x regulators, less what the penalty passes from ``strong`` ones to weaker ones.

        The penalty shrinks a coefficient, and a regulon that overlaps takes up the slack.
        """
        sizes, sources = np.linalg.norm(found, axis=0), np.flatnonzero(strong)
        leaks = -RIDGE * self.unmixing[sources]
        kept = 1 + leaks[np.arange(len(sources)), sources] * self.errors[sources]
        leaks *= sizes[sources, None] > _CLEARLY * sizes
        return np.asarray(found - (found[:, sources] * self.errors[sources] / kept) @ leaks)

    def residuals(self, values: Floats) -> Floats:
        """Samples x genes: what neither the regulons nor the intercept explain."""
        left = values - (self(values) * self.errors) @ self.weights.T
        return np.asarray(left - left.mean(axis=1, keepdims=True))
