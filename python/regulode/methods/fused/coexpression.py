"""Evidence from co-expression, for data that a few regulators per target explain poorly."""

import numpy as np

from regulode.methods.fused.rounds import Problem
from regulode.types import Floats

# The penalty, as a share of each regulator's sum of squares.
RIDGE = 0.6


class Coexpression:
    """A ridge regression of each target on all regulators at once, with no regard to time.

    Where hidden causes move many genes together, the sparse model spends its terms on stand-ins for
    them. This one spreads such causes thinly, and a regulator stands out by what it shares with the
    target alone.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        profiles = problem.rows.means[:, problem.regulators]
        left, sizes, right = np.linalg.svd(profiles, full_matrices=False)
        solve = (left * sizes / (sizes**2 + RIDGE * len(profiles))) @ right
        # Each coefficient is divided by its standard error.
        self.solve = solve / (np.linalg.norm(solve, axis=0) + 1e-12)

    def evidence(self, block: slice) -> Floats:
        """Block x regulators: the log of each coefficient's size against the target's others."""
        genes = self.problem.targets[block]
        sizes = np.abs(self.problem.rows.means[:, genes].T @ self.solve)
        # Leaving a target out of its own regression rescales the other coefficients alike.
        sizes[genes[:, None] == self.problem.regulators] = 0
        typical = np.sqrt(np.mean(sizes**2, axis=1, keepdims=True)) + 1e-12
        evidence: Floats = np.log((sizes / typical + 0.5) / 2.5)
        return evidence
