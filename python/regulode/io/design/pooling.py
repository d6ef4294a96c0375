"""Whether samples that would be pooled as replicates differ by one of their labels."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from regulode.study.libraries import FEWEST_FOR_COUNTS
from regulode.types import Floats

_MOST_SAMPLES, _MOST_GENES, _MOST_LEVELS = 1000, 30_000, 12
_LEAST_EXPLAINED = 0.1
"""The share of a gene's variance between replicates. In many cells, any trifle is significant."""
_BY_CHANCE = 1e-4


def differing_genes(
    values: Any, samples: Sequence[int], cells: Sequence[Hashable], labels: Sequence[str]
) -> int:
    """How many genes differ by ``labels`` within ``cells``, or 0 if no more do than by chance.

    ``values`` is a dense or sparse matrix of all samples x genes, and ``samples`` gives the row of
    each label. Each gene has an F test. Either many genes differ, or a few do beyond doubt, as the
    genes of the sex chromosomes do.
    """
    from scipy.special import bdtrc, fdtrc

    rows = np.random.default_rng(0).permutation(len(labels))[:_MOST_SAMPLES]
    cell, label = (pd.factorize(np.fromiter(x, object))[0][rows] for x in (cells, labels))
    if label.max() >= _MOST_LEVELS:
        return 0
    logs = _logarithms(values[np.asarray(samples)[rows]][:, :_MOST_GENES])
    within = _less_means(logs, cell)
    # Both a shift at all times and one that comes with time count.
    contrasts = _less_means(np.eye(label.max() + 1)[label], cell)
    shift, _, rank, _ = np.linalg.lstsq(contrasts, within)
    split = cell * _MOST_LEVELS + label
    fits = [
        (within - contrasts @ shift, int(rank)),
        (_less_means(logs, split), len(set(split)) - len(set(cell))),
    ]
    total, found = (within**2).sum(axis=0), 0
    for residuals, used in fits:
        free = len(rows) - len(set(cell)) - used
        if not used or free < 2 or not (varying := total > 1e-12).any():
            continue
        left = np.maximum((residuals**2).sum(axis=0)[varying] / total[varying], 1e-6)
        p = np.where(
            1 - left > _LEAST_EXPLAINED, fdtrc(used, free, (1 / left - 1) * free / used), 1
        )
        for level, least_share in ((0.05, 0.25), (0.005, 0.05)):
            count = int((p < level).sum())
            if count > least_share * len(p) and bdtrc(count - 1, len(p), level) < _BY_CHANCE:
                found = max(found, count)
        found = max(found, int((p * len(p) < 10 * _BY_CHANCE).sum()))
    return found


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


def _less_means(matrix: Floats, groups: Any) -> Floats:
    member = np.eye(len(set(groups)))[np.unique(groups, return_inverse=True)[1]]
    return np.asarray(matrix - member @ (member.T @ matrix / member.sum(axis=0)[:, None]))
