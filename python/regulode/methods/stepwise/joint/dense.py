"""The objective of a small system, whose whole Hessian can be formed and so used for pruning."""

from collections.abc import Iterator

import numpy as np

from regulode.methods.stepwise.joint.objective import Objective, Point, Steps
from regulode.types import Flags, Floats

_LARGEST = 1e5
"""Derivatives are cut off here. Larger ones come from a course that teeters between two paths."""
_PINNED = 1e6
"""This precision holds a constant at its bound while others make up for a pruned edge."""
_AT_BOUND = 1e-3
_SOLVES = 3


class DenseObjective(Objective):
    """Takes exact Gauss-Newton steps, which conjugate gradients miss among similar genes."""

    first_damping = 1.0
    patience = 3
    small_share = 0.01
    to_rest = False

    def steps(self, point: Point) -> Steps:
        """Linearise the objective at ``point``."""
        (hessian, gradient), unknowns = self._normal(point), self.pack(point.equations)
        inside = np.where(gradient < 0, unknowns > self.low, unknowns < self.high)

        def step(damping: float) -> tuple[Floats, float]:
            """An unknown that the step takes to a bound stays there, and the others are redone."""
            change, free = np.zeros(len(inside)), inside
            for _ in range(_SOLVES):
                own = hessian[np.ix_(free, free)] + damping * np.eye(int(free.sum()))
                pull = gradient[free] - hessian[np.ix_(free, ~free)] @ change[~free]
                change[free] = np.linalg.solve(own, pull)
                reached = unknowns + change
                change = np.clip(reached, self.low, self.high) - unknowns
                crossed = free & ((reached < self.low) | (reached > self.high))
                if not crossed.any():
                    break
                free = free & ~crossed
            return change, abs(float(change @ gradient))

        return step

    def prunings(self, point: Point, prices: Floats) -> Iterator[tuple[Flags, Floats]]:
        """Remove one term after another while that loses less than its price (genes x slots).

        This is Hassibi and Stork's optimal brain surgeon: the other unknowns make up for each
        term. It yields which slots are gone so far, and the unknowns after that.
        """
        unknowns, gone = self.pack(point.equations), np.zeros_like(self.used)
        costs = np.append(prices[self.used], np.zeros(point.equations.starts.size))
        pinned = (costs == 0) & ((unknowns <= self.low + _AT_BOUND) | (unknowns >= self.high))
        covariance = np.linalg.inv(self._normal(point)[0] + np.diag(_PINNED * pinned))
        places, left = np.argwhere(self.used), costs > 0
        while True:
            losses = unknowns**2 / np.maximum(np.diag(covariance), 1e-12)
            term = np.argmin(np.where(left, losses - costs, np.inf))
            if not (left[term] and losses[term] < costs[term] and covariance[term, term] > 0):
                return
            shares = covariance[term] / covariance[term, term]
            unknowns = unknowns - shares * unknowns[term]
            covariance -= np.outer(covariance[:, term], shares)
            left[term], gone[*places[term]] = False, True
            yield gone.copy(), np.where(left | (costs == 0), unknowns, 0)

    def _normal(self, point: Point) -> tuple[Floats, Floats]:
        """Form the normal equations, with one pass of the linearisation for each unknown."""
        linear, weights, residuals = self.linearise(point)
        seen = weights > 0
        roots, columns = np.sqrt(weights[seen]), []
        for change in np.eye(len(self.mean)):
            self.control.advance(0)
            columns.append(linear.response(change)[seen] * roots)
        jacobian = np.clip(np.nan_to_num(columns), -_LARGEST, _LARGEST)
        pull = self.precision * (self.mean - self.pack(point.equations))
        hessian = jacobian @ jacobian.T + np.diag(self.precision)
        return hessian, jacobian @ (residuals[seen] * roots) + pull
