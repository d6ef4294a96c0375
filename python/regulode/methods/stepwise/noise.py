"""How noise grows with the level, and how much each row counts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regulode.methods.stepwise.observations import Observations
from regulode.methods.stepwise.search_space import Equations
from regulode.types import Floats

_SHIFTS = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
"""In gene units. 0 suits noise in proportion to the level, and 3 noise that ignores it."""
_FIRST_SHIFT = 0.1
_LEAST_DEVIATION = 0.005
"""In log2. Closer fits than this tell of the integrator and the interpolation, not of the genes."""
_BORROWED_ROWS = 10
"""The variance of one course leans on that of all courses, as if on this many more rows."""
_FEWEST_EFFECTIVE_ROWS = 40
"""In independent rows. A missing edge also leaves residuals that follow each other, and a small
study that was discounted for them could never find it."""
_MOST_INFLATION = 5.0
_BRANCH_SHIFT = 0.3
"""The least shift for bins of cells, whose low levels tell how many cells are on, not how much."""
_GIVING_WAY = (20.0, 0.05)
"""The most inflation of a coupled course, and what its rows then count, since one gene's error
shows again in all genes downstream."""


@dataclass(frozen=True, eq=False)
class Noise:
    """Residuals are differences of ``log2(level + shift)``, on which noise is about even."""

    shift: float
    observed: Floats
    """Genes x rows on that scale, NaN where a row says nothing of the gene."""
    weights: Floats
    """Genes x rows: inverse variances, lowered for rows whose errors follow each other."""
    effective_rows: Floats
    """For each gene, how many independent rows its rows are worth."""
    least_variance: Floats
    """For each gene, how far a better fit may lower the variance of a weighted residual from 1."""

    def squares(self, levels: Floats) -> Floats:
        """Genes x rows: the weighted squared residuals of ``levels``, or 0 if unobserved."""
        residuals = self.observed - np.log2(levels + self.shift + 1e-9)
        return np.asarray(np.nan_to_num(self.weights * residuals**2))

    @classmethod
    def first(cls, data: Observations) -> Self:
        """Before any fit, only the replicates bound the variance."""
        weights = data.counts / _least_variance(data, _FIRST_SHIFT)[:, None]
        observed, effective_rows = (
            _observed(data, _FIRST_SHIFT),
            _effective_rows(data, np.ones(len(weights))),
        )
        return cls(_FIRST_SHIFT, observed, weights, effective_rows, np.ones(len(weights)))

    @classmethod
    def after(cls, data: Observations, found: Equations) -> Self:
        """From the residuals of each gene's own fit."""
        shift = _best_shift(data, found.curves[:, data.positions])
        shift = max(shift, _BRANCH_SHIFT * data.branches)
        most = min(max(data.steady.start / _FEWEST_EFFECTIVE_ROWS, 1), _MOST_INFLATION)
        return cls.of(data, found, found.curves, shift, most)

    @classmethod
    def together(cls, data: Observations, found: Equations, levels: Floats) -> Self:
        """For the coupled system, whose ``levels`` drift from a course by every chance event in it.

        A steady state has no such history. So where there are perturbed steady states, the courses
        give way to them.
        """
        alone = cls.after(data, found)
        curves = np.where(levels > 0, levels, found.curves)
        most, share = _GIVING_WAY if data.many_perturbations else (1.0, 1.0)
        drifting = cls.of(data, found, curves, alone.shift, most)
        weights = np.minimum(alone.weights, drifting.weights) * share
        weights[:, data.steady] = alone.weights[:, data.steady]
        # Unperturbed samples may differ by their conditions, which the system cannot follow.
        weights[:, data.unperturbed] = np.minimum(weights, drifting.weights)[:, data.unperturbed]
        return replace(alone, weights=weights)

    @classmethod
    def of(
        cls, data: Observations, found: Equations, curves: Floats, shift: float, most: float
    ) -> Self:
        """Estimate the noise about ``curves``, with variances inflated ``most`` times at most."""
        fitted, terms = curves[:, data.positions], np.isfinite(found.values).sum(axis=1)
        observed = _observed(data, shift)
        residuals = np.nan_to_num(observed - np.log2(fitted + shift)) * np.sqrt(data.counts)
        known = data.counts > 0
        total = known.sum(axis=1)
        squares = residuals**2 * (total / np.maximum(total - terms - len(data.courses), 1))[:, None]
        least = _least_variance(data, shift)
        overall = squares.sum(axis=1) / np.maximum(total, 1)

        def variance(rows: slice, prior: Floats) -> Floats:
            own = squares[:, rows].sum(axis=1) + _BORROWED_ROWS * prior
            mean: Floats = own / (known[:, rows].sum(axis=1) + _BORROWED_ROWS)
            return mean

        timed = variance(slice(data.steady.start), overall)
        inflation = np.minimum(_inflation(data, residuals), most)
        variances = np.empty_like(squares)
        variances[:, data.steady] = variance(data.steady, overall)[:, None]
        for rows in data.courses:
            variances[:, rows] = (np.maximum(variance(rows, timed), timed) * inflation)[:, None]
        variances = np.maximum(variances, least[:, None])
        lowest = np.minimum(least / np.maximum(overall, 1e-30), 1)
        return cls(
            shift, observed, data.counts / variances, _effective_rows(data, inflation), lowest
        )


def _observed(data: Observations, shift: float) -> Floats:
    return np.log2(np.where(data.counts > 0, data.levels, np.nan) + shift)


def _effective_rows(data: Observations, inflation: Floats) -> Floats:
    """Each course spends one row on its first value."""
    known = data.counts > 0
    timed = sum(np.maximum(known[:, rows].sum(axis=1) - 1, 0) for rows in data.courses)
    effective_rows: Floats = np.maximum(timed / inflation + known[:, data.steady].sum(axis=1), 1)
    return effective_rows


def _least_variance(data: Observations, shift: float) -> Floats:
    """That between replicates, if it is larger than the least that can be resolved."""
    return np.fmax(data.replicate_variance(shift), _LEAST_DEVIATION**2)


def _best_shift(data: Observations, fitted: Floats) -> float:
    """The one under which the residuals of all genes are most likely (Box and Cox's criterion)."""
    known = data.counts > 0
    counts, levels = known.sum(axis=1), np.where(known, data.levels, 1)
    fitted = np.where(known, fitted, 1)

    def deviance(shift: float) -> float:
        logs = np.log(levels + shift)
        squares = (data.counts * (logs - np.log(fitted + shift)) ** 2).sum(axis=1)
        return float(counts @ np.log(squares + 1e-30) + 2 * logs[known].sum())

    # A level of 0 has no logarithm, and as the shift nears 0 its likelihood grows without bound.
    return min((shift for shift in _SHIFTS if shift >= 0.1 or levels.min() > 0), key=deviance)


def _inflation(data: Observations, residuals: Floats) -> Floats:
    """Rows whose residuals follow each other are worth fewer: (1 + r) / (1 - r) make one."""
    timed = residuals[:, : data.steady.start]
    products = timed[:, 1:] * timed[:, :-1]
    products[:, [rows.stop - 1 for rows in data.courses[:-1]]] = 0
    correlation = np.clip(products.sum(axis=1) / ((timed**2).sum(axis=1) + 1e-30), 0, 0.99)
    inflation: Floats = (1 + correlation) / (1 - correlation)
    return inflation
