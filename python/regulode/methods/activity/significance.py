"""Whether a regulator changes: beyond the error of the design, and beyond other genes.

Both must hold, so the larger p-value counts. Both use the prior's own weights, since weights that
were learned from these samples would vouch for themselves.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from regulode.methods.activity.comparisons import Comparison, Error
from regulode.methods.activity.projection import Projection
from regulode.types import Floats

_MOST_BORROWED = 5.0
"""The most degrees of freedom that a regulator's variance takes from those of the others.

A few regulators fluctuate far more than the rest, which a small study cannot show.
"""
_MOST_SAMPLED = 200
"""The targets of a regulon, and the samples, from which correlations are taken."""
_STRONG = 1e-4
"""The p-value below which a regulator is taken to explain what it shares with weaker ones."""
_TINY = 1e-12


class Noise(NamedTuple):
    """Each regulator's variance in one sample, with its degrees of freedom."""

    variance: Floats
    freedom: float


def moderated(variance: Floats, freedom: float, sizes: Floats) -> Noise:
    """Variances drawn towards those of regulons of like ``sizes``, as far as they agree.

    This is Smyth's (2004) estimate with a trend. A regulator's own fluctuation shows in all its
    targets, so a large regulon varies more, and one common value would make it too significant.
    """
    variance = np.maximum(variance, _TINY)
    if len(variance) < 4:
        return Noise(variance, freedom)
    logs = np.log(variance) - special.digamma(freedom / 2) + np.log(freedom / 2)
    size = np.log(sizes) - np.log(sizes).mean()
    trend = logs.mean() + size * max(size @ logs, 0) / max(size @ size, _TINY)
    excess = np.var(logs - trend, ddof=2) - special.polygamma(1, freedom / 2)
    candidates = np.geomspace(0.1, _MOST_BORROWED, 60)
    borrowed = np.interp(-excess, -special.polygamma(1, candidates / 2), candidates)
    common = np.exp(trend + special.digamma(borrowed / 2) - np.log(borrowed / 2))
    total = freedom + borrowed
    return Noise((freedom * variance + borrowed * common) / total, float(total))


def variance_inflation(
    values: Floats, weights: sparse.csr_array, errors: Sequence[Error]
) -> Floats:
    """For each regulon, how many of its targets make one witness, as those of an operon do.

    Genes that share their noise are one witness (Wu and Smyth 2012). But all of a true regulon
    shares a little, the noise of its regulator, and that must not count against it. So pairs
    count by the cube of their correlation, less the part that chance gives a weak one.
    """
    found = np.ones(weights.shape[1])
    if (freedom := sum(error.freedom for error in errors)) < 2:
        return found
    noise = np.vstack([error.residuals(values) for error in errors])
    noise = noise[:: -(-len(noise) // _MOST_SAMPLED)]
    noise = np.ascontiguousarray((noise / np.maximum(np.linalg.norm(noise, axis=0), _TINY)).T)
    freedom = min(freedom, noise.shape[1])
    chance = 3 / (freedom + 2)
    # Two standard deviations of the estimate for independent genes, from the moments of r.
    doubt = 2 * np.sqrt(12 / (freedom * (freedom - 1) * (freedom + 4)))
    regulons = weights.tocsc()
    for regulator, (start, stop) in enumerate(pairwise(regulons.indptr)):
        sampled = slice(start, min(stop, start + _MOST_SAMPLED))
        own, weight = noise[regulons.indices[sampled]], regulons.data[sampled]
        r = own @ own.T
        np.fill_diagonal(r, 0)
        shared = weight @ (r * (r * r - chance)) @ weight / (weight @ weight) / (1 - chance)
        found[regulator] += max(shared - doubt, 0) * (stop - start - 1) / max(len(own) - 1, 1)
    return found


class Tests:
    """The tests of a study's comparisons, from its samples x genes and `variance_inflation`."""

    def __init__(self, values: Floats, projection: Projection, inflation: Floats) -> None:
        self._values, self._projection, self._inflation = values, projection, inflation
        self._scores = projection(values)
        squares = projection.weights.power(2)
        lengths = np.maximum(squares.sum(axis=0), _TINY)
        self._shares = squares @ (1 / lengths) / len(lengths)
        self._noise = cache(self._measure)

    def p_values(self, comparison: Comparison) -> Floats:
        """For each regulator; NaN if nothing in the study measures the error."""
        found = []
        for contrasts, error in comparison.effects:
            if error is None:
                return np.full(self._scores.shape[1], np.nan)
            noise, sphericity, scatter = self._noise(error)
            spread = np.zeros((len(contrasts), len(self._values)))
            spread[:, comparison.rows] = contrasts
            genes = spread @ self._values
            # An idle regulon holds some genes that respond to others, which adds to its own noise.
            chance = noise.variance + max(self._scatter(genes) / len(genes) - scatter, 0)
            ratio = np.mean((spread @ self._scores) ** 2, axis=0) / chance
            freedom = noise.freedom * (chance / noise.variance) ** 2
            beyond_error = special.fdtrc(max(len(spread) * sphericity, 1), freedom, ratio)
            # Most responses share one shape, which would be diluted among the others.
            main = np.linalg.eigh(genes @ genes.T)[1][:, -1:].T @ genes
            views = [genes, main] if len(genes) > 1 else [genes]
            beyond_genes = _bonferroni(
                [self._against_genes(view, noise.variance) for view in views]
            )
            found.append(np.maximum(beyond_error, beyond_genes))
        return _bonferroni(found)

    def _measure(self, error: Error) -> tuple[Noise, float, float]:
        """The noise, the share of its degrees of freedom that are independent, and genes' noise.

        Series differ mostly by a slow drift, which is fewer ways than they have times (Greenhouse
        and Geisser 1959). How many is seen from how alike the regulators' errors are.
        """
        sphericity, count = 1.0, self._scores.shape[1]
        if error.series and count > 1:
            left = error.residuals(self._scores)
            sizes = np.sum(left**2, axis=0)
            pairs = max(sizes.sum() ** 2 - sizes @ sizes, _TINY)
            likeness = (np.sum((left @ left.T) ** 2) - sizes @ sizes) / pairs
            sphericity = 1 / max(likeness * error.freedom, 1)
        freedom = max(error.freedom * sphericity, 1)
        noise = moderated(error.variance(self._scores), freedom, self._projection.sizes)
        return noise, sphericity, self._scatter(error.residuals(self._values)) / error.freedom

    def _scatter(self, genes: Floats) -> float:
        """The variance between genes that no regulon explains, summed over the rows."""
        left = self._projection.residuals(genes)
        return float(np.einsum("ij,ij", left, left) / self._projection.freedom)

    def _against_genes(self, genes: Floats, noise: Floats) -> Floats:
        """The chance of each regulon's effect, if its targets were like any other genes.

        ``genes`` is contrasts x genes. Well-studied genes vary more than others, so the scatter is
        the largest of that of all genes, that of the prior's targets and the regulator's own
        ``noise``. Effects have heavy tails, and so has a sum of a few of them, which is therefore
        judged by the t distribution of its kurtosis.
        """
        count, projection = len(genes), self._projection
        left = projection.residuals(genes)
        everyone = left @ left.T / projection.freedom
        targets = (left * self._shares) @ left.T * left.shape[1] / projection.freedom
        variances, axes = np.linalg.eigh(everyone)
        variances = np.maximum(variances, np.diag(axes.T @ targets @ axes))
        chance = np.maximum(np.outer(variances, self._inflation), noise)
        effect = axes.T @ projection(genes)
        strong = np.sum(effect**2 / chance, axis=0) > special.chdtri(count, _STRONG)
        ratio = np.mean(projection.without_leaks(effect, strong) ** 2 / chance, axis=0)
        squares = (axes[:, -1] @ left) ** 2
        kurtosis = max(np.mean(squares**2) / max(squares.mean() ** 2, _TINY) - 3, 1e-3)
        freedom = 4 + 6 * projection.sizes / self._inflation / kurtosis
        return np.asarray(special.fdtrc(count, freedom, ratio * freedom / (freedom - 2)))


def _bonferroni(p: list[Floats]) -> Floats:
    return np.asarray(np.minimum(len(p) * np.min(p, axis=0), 1))


def q_values(p: Floats) -> Floats:
    """The false discovery rates of Benjamini and Hochberg."""
    order = np.argsort(-p, kind="stable")
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
