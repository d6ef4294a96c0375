"""What a study teaches about its prior: which targets follow their regulator, and which genes
move together whatever the regulator."""

import numpy as np
from scipy import sparse

from regulode.methods.activity.projection import Projection
from regulode.study.means import median_of
from regulode.types import Floats

MOST_SAMPLES = 1000
"""Larger studies are scored with the prior as it is: learning is cubic in the samples."""
_ROUNDS = 2
_TRUST = 0.25
"""What one standard error of a target's correlation with its regulator adds to its weight."""
_FLOOR = 0.3
"""Programmes with less than this share of the mean variance are noise, and are not evened out."""
_VALUES_AT_ONCE = 2_000_000


def standardised(logs: Floats) -> Floats:
    """Samples x genes about each gene's median, with a root mean square of 1 and no gaps.

    The most variable genes are played down a little. Scaling all genes alike would give as much
    say to those that hold only noise.
    """
    values = np.nan_to_num(logs - median_of(logs), copy=False)
    spread = values.std(axis=0)
    values /= np.where(spread > 0, spread, 1) ** 0.25
    values -= values.mean(axis=1, keepdims=True)
    return np.asarray(values / (np.sqrt(np.mean(values**2)) or 1))


def specific(weights: sparse.csr_array) -> sparse.csr_array:
    """The weights, with less for a target that is shared between many regulators."""
    shared = np.maximum(np.diff(weights.indptr), 1)
    return sparse.csr_array(weights * shared[:, None] ** -0.5)


def refined_scores(
    values: Floats, weights: sparse.csr_array, projection: Projection, *, compendium: bool
) -> Floats:
    """Samples x regulators, with each target weighted by how well it follows its regulon.

    ``values`` are `standardised`, and ``projection`` is that of ``weights``. In a ``compendium`` of
    unrelated conditions, the few programmes that recur in many of them, such as slow growth, are
    also played down in the result. That would bend the shape of a time course, where the main
    programme is the subject.
    """
    if len(values) > MOST_SAMPLES:
        return projection(values)
    variances, axes = np.linalg.eigh(values @ values.T)
    gains = 1 / np.sqrt(variances.clip(0) + (_FLOOR * variances.mean() or 1))
    whitening = (axes * gains) @ axes.T
    white = values.T @ whitening
    scores = _reweighted(values, white, whitening, weights, projection)
    if compendium:
        return np.asarray(whitening @ scores / (np.sqrt(np.mean(white**2)) or 1))
    return scores


def _reweighted(
    values: Floats,
    white: Floats,
    whitening: Floats,
    prior: sparse.csr_array,
    projection: Projection,
) -> Floats:
    """Correlations are taken in ``white`` (genes x samples), where no programme dominates."""
    lengths = np.maximum(np.linalg.norm(white, axis=1), 1e-12)
    directions = white / lengths[:, None]
    background = values @ directions / len(white)
    step = _TRUST * np.sqrt(len(values))
    scale = abs(prior).sum(axis=0)
    scores = projection(values)
    for _ in range(_ROUNDS):
        courses = whitening @ scores
        sizes = np.maximum(np.linalg.norm(courses, axis=0), 1e-12)
        learned = prior.copy()
        learned.data += (
            step * abs(prior.data) * _correlations(directions, lengths, courses, projection, prior)
        )
        projection = Projection.of(learned)
        # Any genes, weighted by their likeness to a course, would echo it. That part is removed.
        echo = step * scale * (background @ (courses / sizes))
        unit = abs(projection.weights).sum(axis=0) / np.maximum(abs(learned).sum(axis=0), 1e-300)
        scores = projection.unmix(values @ projection.weights - echo * unit, values.sum(axis=1))
    return scores


def _correlations(
    directions: Floats,
    lengths: Floats,
    courses: Floats,
    projection: Projection,
    edges: sparse.csr_array,
) -> Floats:
    """For each edge, its target's correlation with the course that the other genes give."""
    targets, regulators = edges.tocoo().row, edges.indices
    squares = (courses**2).sum(axis=0)
    offset, found = projection.means @ projection.unmixing, np.empty(edges.nnz)
    step = max(_VALUES_AT_ONCE // max(courses.shape), 1)
    for first in range(0, len(directions), step):
        last = min(first + step, len(directions))
        part = slice(edges.indptr[first], edges.indptr[last])
        gene, regulator = targets[part], regulators[part]
        dot = (directions[first:last] @ courses)[gene - first, regulator]
        shares = projection.weights[first:last] @ projection.unmixing - offset
        own = shares[gene - first, regulator] * lengths[gene]
        rest = squares[regulator] - 2 * own * dot + own**2
        found[part] = ((dot - own) / np.sqrt(np.maximum(rest, 1e-12))).clip(-1, 1)
    return found
