"""Whether samples that would be pooled as replicates differ by one of their labels."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from regulode.study.libraries import FEWEST_FOR_COUNTS
from regulode.types import Floats, Indices

_MOST_SAMPLES, _MOST_LEVELS, _SHUFFLES = 400, 12, 100
_LEAST_EXPLAINED = 0.1
"""The share of a gene's variance between replicates. In many cells, any trifle is significant."""
_LEVEL, _LEAST_SHARE, _BY_CHANCE = 0.02, 0.06, 1e-3
"""A gene differs at this level. Many must, and more than chance gives once in a thousand."""


def differing_genes(
    values: Any, samples: Sequence[int], cells: Sequence[Hashable], labels: Sequence[str]
) -> int:
    """How many genes differ by ``labels`` within ``cells``, or 0 if no more do than by chance.

    ``values`` is a dense or sparse matrix of all samples x genes, and ``samples`` gives the row of
    each label. Each gene has an F test. Either many genes differ, or a few do beyond doubt, as the
    genes of the sex chromosomes do. Genes move together, so shuffled labels must seldom do better.
    """
    from scipy.special import bdtrc

    rng = np.random.default_rng(0)
    rows = rng.permutation(len(labels))[:_MOST_SAMPLES]
    cell, label = (pd.factorize(np.fromiter(x, object)[rows])[0] for x in (cells, labels))
    if label.max() >= _MOST_LEVELS:
        return 0
    within = _less_means(_logarithms(values[np.asarray(samples)[rows]]), cell)
    total = (within**2).sum(axis=0)
    within, total = within[:, total > 1e-12], total[total > 1e-12]
    if not len(total):
        return 0
    p = _p_values(within, total, cell, label)
    many, beyond_doubt = int((p < _LEVEL).sum()), int((p * len(p) < _BY_CHANCE).sum())
    if many < _LEAST_SHARE * len(p) or bdtrc(many - 1, len(p), _LEVEL) > _BY_CHANCE:
        many = 0
    outdone = np.zeros(2)
    for _ in range(_SHUFFLES if many or beyond_doubt else 0):
        shuffled = np.empty_like(label)
        shuffled[np.argsort(cell)] = label[np.lexsort((rng.random(len(cell)), cell))]
        other = _p_values(within, total, cell, shuffled)
        outdone += (other < _LEVEL).sum() > many, other.min() < 0.999 * p.min()
    return int(np.max(np.where(outdone <= 1, [many, beyond_doubt], 0)))


def _p_values(within: Floats, total: Floats, cell: Indices, label: Indices) -> Floats:
    """For each gene, that of a shift between labels. ``within`` has lost the means of the cells."""
    from scipy.special import fdtrc

    contrasts = _less_means(np.eye(label.max() + 1)[label], cell)
    directions, sizes, _ = np.linalg.svd(contrasts, full_matrices=False)
    used = int((sizes > 1e-9).sum())
    free = len(cell) - int(cell.max() + 1) - used
    if not used or free < 2:
        return np.ones(len(total))
    explained = ((directions[:, :used].T @ within) ** 2).sum(axis=0)
    # A few low counts may fit exactly, so no gene is taken to be far quieter than is usual.
    left = np.maximum(total - explained, 0.1 * np.median(total - explained) + 1e-12)
    p = fdtrc(used, free, explained / left * free / used)
    return np.where(explained > _LEAST_EXPLAINED * total, p, 1)


def _logarithms(values: Any) -> Floats:
    """The genes that were measured throughout, on a log scale and free of the samples' depth."""
    dense: Floats = np.asarray(
        values.toarray() if hasattr(values, "toarray") else values, np.float64
    )
    dense = dense[:, np.isfinite(dense).all(axis=0)]
    if not dense.size or dense.min() < 0 or dense.max() < 40:
        return dense
    logs = np.log(dense + 1)
    if logs.shape[1] >= FEWEST_FOR_COUNTS:
        expressed = logs[:, logs.mean(axis=0) >= np.median(logs.mean(axis=0))]
        depth = np.median(expressed - expressed.mean(axis=0), axis=1, keepdims=True)
        logs = np.log(dense / np.exp(depth) + 1)
    return np.asarray(logs)


def _less_means(matrix: Floats, groups: Indices) -> Floats:
    member = np.eye(groups.max() + 1)[groups]
    return np.asarray(matrix - member @ (member.T @ matrix / member.sum(axis=0)[:, None]))
