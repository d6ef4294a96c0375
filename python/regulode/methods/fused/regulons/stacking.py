"""The weights of the sources: a logistic regression that predicts the prior's edges."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from regulode.methods.fused.numbers import expit, logit
from regulode.methods.fused.regulons.sources import Terms
from regulode.types import Flags, Floats

# Where the weights start, and where a small prior leaves them. `benches/priors.py left-out` fits
# them on all real studies together. A term that is not listed starts at 0.
DEFAULT_WEIGHTS = {
    ("expression", "odds"): 0.2,
    ("expression", "coexpression"): 0.1,
    ("reach", "log"): 0.7,
    ("reach", "root"): 1.3,
    ("likeness", "denoised root"): 0.9,
    ("likeness", "denoised z"): 0.6,
    ("likeness", "fine root"): 1.0,
    ("likeness", "fine z"): 0.8,
    ("likeness", "smooth root"): 0.3,
    ("activity", "correlation"): -0.3,
    ("activity", "rival"): -0.9,
    ("activity", "regression"): 0.2,
}
PRECISION = 2.0
"""One over the variance of each weight about its default."""


@dataclass(frozen=True)
class Stack:
    """Fitted weights."""

    intercept: float
    weights: Mapping[tuple[str, str], float]
    likelihood: float
    """The log-likelihood to expect of new pairs: that of the fit, less its degrees of freedom."""

    def by_source(self, terms: Terms) -> dict[str, Floats]:
        """What each source adds to the log-odds."""
        sums: dict[str, Floats] = {}
        for (source, name), weight in self.weights.items():
            added = weight * terms[source, name]
            sums[source] = np.add(sums[source], added, out=added) if source in sums else added
        return sums

    def log_odds(self, terms: Terms) -> Floats:
        return np.asarray(self.intercept + sum(self.by_source(terms).values()))


@dataclass(frozen=True)
class Pairs:
    """Pairs of a regulator and an example, to learn from."""

    names: tuple[tuple[str, str], ...]
    values: Floats
    """A row of ones and then a row for each name, with a column for each pair."""
    labels: Floats

    @classmethod
    def of(cls, terms: Terms, labels: Floats, chosen: Flags) -> Self:
        rows = [np.ones(np.count_nonzero(chosen), np.float32), *(t[chosen] for t in terms.values())]
        return cls(tuple(terms), np.stack(rows, dtype=np.float32), labels[chosen])

    def select(self, chosen: Flags) -> "Pairs":
        return Pairs(self.names, self.values[:, chosen], self.labels[chosen])

    def only(self, sources: Collection[str]) -> "Pairs":
        kept = [index for index, (source, _) in enumerate(self.names) if source in sources]
        rows = [0, *(index + 1 for index in kept)]
        return Pairs(tuple(self.names[index] for index in kept), self.values[rows], self.labels)

    def fit(self, start: Stack | None = None) -> Stack:
        """The most probable weights, by Newton's method."""
        values, labels = self.values, self.labels
        rate = float(logit(np.array((labels.sum() + 0.5) / (len(labels) + 1))))
        centre = np.array([rate, *(DEFAULT_WEIGHTS.get(name, 0.0) for name in self.names)])
        precision = np.r_[0.01, np.full(len(self.names), PRECISION)]

        def evaluate(weights: Floats) -> tuple[Floats, float, float]:
            odds = weights.astype(np.float32) @ values
            soft = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
            likelihood = float((labels * odds - soft).sum(dtype=float))
            return odds, likelihood, likelihood - precision @ (weights - centre) ** 2 / 2

        weights = np.array([start.intercept, *start.weights.values()]) if start else centre
        odds, likelihood, posterior = evaluate(weights)
        for _ in range(50):
            chance = expit(odds)
            information = (values * (chance * (1 - chance))) @ values.T
            curvature = information + np.diag(precision)
            slope = values @ (labels - chance) - precision * (weights - centre)
            step = np.linalg.solve(curvature, slope)
            if step @ slope < 0.05:
                break
            while (tried := evaluate(weights + step))[2] < posterior and step @ slope > 1e-3:
                step /= 2
            weights, (odds, likelihood, posterior) = weights + step, tried
        freedom = float(np.trace(np.linalg.solve(curvature, information)))
        named = dict(zip(self.names, weights[1:].tolist(), strict=True))
        return Stack(float(weights[0]), named, likelihood - freedom)
