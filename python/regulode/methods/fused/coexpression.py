"""Evidence from co-expression: a ridge regression of each target on all drivers at once."""

import numpy as np

from regulode.methods.fused.numbers import standardise
from regulode.types import Flags, Floats

# The penalty, as a share of each driver's sum of squares.
PENALTY = 0.6


class Ridge:
    """A ridge regression on the columns of ``drivers`` (rows x drivers), with no regard to time.

    Where hidden causes move many genes together, a sparse model spends its terms on stand-ins for
    them. This one spreads such causes thinly, and a driver stands out by what it shares with the
    target alone.
    """

    def __init__(self, drivers: Floats, penalty: float = PENALTY) -> None:
        left, sizes, right = np.linalg.svd(standardise(drivers), full_matrices=False)
        solve = (left * sizes / (sizes**2 + penalty * len(drivers))) @ right
        # Each coefficient is divided by its standard error.
        self.solve = solve / (np.linalg.norm(solve, axis=0) + 1e-12)

    def statistics(self, responses: Floats, own: Flags) -> Floats:
        """Targets x drivers: each signed t statistic, over the root mean square of its target's.

        ``responses`` is rows x targets. ``own`` is targets x drivers, and marks the pairs that are
        one gene, which get 0.
        """
        statistics: Floats = responses.T @ self.solve
        # Leaving a target out of its own regression rescales the other coefficients alike.
        statistics[own] = 0
        statistics /= np.sqrt(np.mean(statistics**2, axis=1, keepdims=True)) + 1e-12
        return statistics


def ridge_evidence(statistics: Floats) -> Floats:
    """The sizes of `Ridge.statistics` on a log scale, which is 0 at twice the typical size."""
    evidence: Floats = np.log((np.abs(statistics) + 0.5) / 2.5)
    return evidence
