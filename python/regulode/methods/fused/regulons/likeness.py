"""Likeness to known targets: a gene shares regulators with the genes that it resembles.

This is kernel ridge regression from a gene's profile to its row of the prior. With at most
`LANDMARKS` basis functions (Nyström's method) its cost is linear in the size of the prior, and
what it would predict for a gene had that gene been left out is known in closed form.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from regulode.types import Floats, Indices

LANDMARKS, FEWEST_LANDMARKS = 1024, 512
WORK = 5e9
"""Edges times the square of the landmarks. A fine basis would fit only a large prior's noise."""
BANDWIDTH = 2.5
PENALTIES = (0.5, 1.0, 2.0, 4.0, 8.0)
TUNING_EXAMPLES = 1024
RARE = 0.01
"""Added to a regulator's share of targets, so that a small regulon's noise is not magnified."""


@dataclass(frozen=True)
class Likeness:
    """A fitted regression, for one view of the genes."""

    landmarks: Floats
    coefficients: Floats
    """Landmarks x candidates, for the kernel less `centre`."""
    centre: Floats
    leverage: Floats
    """For each example, the weight of its own labels in its own fit."""

    def excess(self, points: Floats, places: Indices, residuals: Floats) -> Floats:
        """Genes x candidates: the predicted label, less the candidate's share of the other genes.

        ``places`` gives each gene's place among the examples, or -1, and ``residuals`` its labels
        less their means. An example's own labels are taken out exactly.
        """
        fitted: Floats = (kernel(points, self.landmarks) - self.centre) @ self.coefficients
        own = places >= 0
        leverage, n_examples = self.leverage[places[own], None], len(self.leverage)
        fitted[own] = _left_out(fitted[own], residuals[own], leverage, n_examples)
        return fitted


def fit_likeness(points: Floats, labels: sparse.csr_array) -> Likeness:
    """Fits examples x candidates ``labels``, with the penalty that predicts left-out genes best."""
    n_examples = len(points)
    landmarks = points[: min(LANDMARKS, max(int((WORK / labels.nnz) ** 0.5), FEWEST_LANDMARKS))]
    basis = kernel(points, landmarks)
    metric = basis[: len(landmarks)] + 1e-3 * np.eye(len(landmarks), dtype=np.float32)
    whitening = linalg.lapack.strtri(linalg.cholesky(metric))[0]
    centre = basis.mean(axis=0)
    features = linalg.blas.strmm(1, whitening, (basis - centre).T, trans_a=1, overwrite_b=1).T
    squares, axes = linalg.eigh(features.T @ features, driver="evd")
    features = features @ axes
    powers = features**2
    products, means = (labels.T @ features).T, labels.mean(axis=0).astype(np.float32)

    def solve(penalty: float) -> tuple[Floats, Floats]:
        shrink = 1 / (np.maximum(squares, 0) + penalty)
        leverage = powers @ shrink + 1 / n_examples
        return products * shrink[:, None], leverage

    def agreement(penalty: float) -> float:
        coefficients, leverage = solve(penalty)
        first = slice(TUNING_EXAMPLES)
        residuals = labels[first].toarray() - means
        fitted = features[first] @ coefficients
        fitted = _left_out(fitted, residuals, leverage[first, None], n_examples)
        weighted = fitted / (means + RARE)
        return float(np.vdot(weighted, residuals) / np.sqrt(np.vdot(weighted, fitted) + 1e-12))

    coefficients, leverage = solve(max(PENALTIES, key=agreement))
    return Likeness(landmarks, whitening @ (axes @ coefficients), centre, leverage)


def kernel(points: Floats, landmarks: Floats) -> Floats:
    """The Gaussian kernel, points x landmarks."""
    exponent: Floats = points @ landmarks.T
    exponent -= np.einsum("ij,ij->i", points, points)[:, None] / 2
    exponent -= np.einsum("ij,ij->i", landmarks, landmarks) / 2
    exponent *= BANDWIDTH
    # Subnormal numbers would slow every later product.
    np.maximum(exponent, -25, out=exponent)
    return np.exp(exponent, out=exponent)


def _left_out(fitted: Floats, residuals: Floats, leverage: Floats, n_examples: int) -> Floats:
    """The fit without each example, as a departure from the mean of the other examples."""
    return (fitted - leverage * residuals) / (1 - leverage) + residuals / (n_examples - 1)
