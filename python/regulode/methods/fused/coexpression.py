"""Evidence from co-expression, for data that a few regulators per target explain poorly."""

import numpy as np

from regulode.arrays import Floats
from regulode.methods.fused.numbers import standardise
from regulode.methods.fused.rounds import Problem

NEIGHBOURS = 8
# This many programmes that move everything are scaled down before targets are compared.
PROGRAMMES = 5
CHUNK = 512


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
        self.solve = (left * sizes / (sizes**2 + len(profiles))) @ right

    def evidence(self, block: slice) -> Floats:
        """Block x regulators: the log of each coefficient's size against the target's others."""
        genes = self.problem.targets[block]
        sizes = np.abs(self.problem.rows.means[:, genes].T @ self.solve)
        # Leaving a target out of its own regression rescales the other coefficients alike.
        sizes[genes[:, None] == self.problem.regulators] = 0
        typical = np.sqrt(np.mean(sizes**2, axis=1, keepdims=True)) + 1e-12
        evidence: Floats = np.log((sizes / typical + 0.5) / 2.5)
        return evidence


def share_with_neighbours(problem: Problem, probability: Floats, doubt: float) -> Floats:
    """Averages each target with those that follow it closely, such as the rest of its operon."""
    profiles = problem.rows.means[:, problem.targets]
    if min(profiles.shape) <= 2 * NEIGHBOURS:
        return probability
    left, sizes, right = np.linalg.svd(profiles, full_matrices=False)
    profiles = (
        standardise((left * np.minimum(sizes, sizes[PROGRAMMES])) @ right) / len(profiles) ** 0.5
    )
    shared = np.empty_like(probability)
    for start in range(0, len(probability), CHUNK):
        block = slice(start, start + CHUNK)
        likeness = np.abs(profiles[:, block].T @ profiles)
        np.fill_diagonal(likeness[:, block], 0)
        nearest = np.argpartition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        # At full doubt, a neighbour that correlates at 0.82 counts as much as the target itself.
        weights = 5 * doubt * np.take_along_axis(likeness, nearest, axis=1) ** 8
        total = probability[block] + np.einsum("tn,tnr->tr", weights, probability[nearest])
        shared[block] = total / (1 + weights.sum(1, keepdims=True))
    return shared
