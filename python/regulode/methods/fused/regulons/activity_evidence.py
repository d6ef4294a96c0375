"""Evidence from activities: a target follows what its regulator's other targets do together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from regulode.methods.activity import activities
from regulode.methods.fused.coexpression import Ridge
from regulode.methods.fused.numbers import unit
from regulode.methods.fused.regulons.membership import Regulons
from regulode.parallel import in_threads
from regulode.types import Floats, Indices

FOLDS = 5
MOST_REGULONS = 2000
FOLDS_AT_ONCE = 2
"""Each holds several regulators x regulators matrices, so more would raise the peak of memory."""


@dataclass(frozen=True)
class Activities:
    """The regulators' activities, once without each fold of the examples and once from all."""

    candidates: Indices
    """Those that have an activity: the ones with the largest regulons."""
    courses: Floats
    """Folds + 1 x coordinates x `candidates`, each column of length 1."""
    regressions: tuple[Ridge, ...]

    @classmethod
    def of(cls, profiles: Floats, regulons: Regulons, threads: int = 1) -> Self:
        largest = np.argsort(-regulons.sizes, kind="stable")[:MOST_REGULONS]
        candidates = np.sort(largest[regulons.sizes[largest] > 0])
        weights = regulons.labels - 2 * regulons.labels * (regulons.signs < 0)
        weights, folds = weights[:, candidates], _folds(regulons.places(np.arange(len(profiles))))

        def without(fold: int) -> tuple[Floats, Ridge]:
            kept = (folds != fold) | (fold == FOLDS)
            found = activities(profiles.T, sparse.csr_array(weights * kept[:, None]))
            courses = unit(found.T).T.astype(np.float32)
            return courses, Ridge(courses)

        fits = in_threads(min(threads, FOLDS_AT_ONCE), without, range(FOLDS + 1))
        courses, regressions = zip(*fits, strict=True)
        return cls(candidates, np.stack(courses), regressions)

    def evidence(self, profiles: Floats, places: Indices, width: int) -> tuple[Floats, Floats]:
        """Two genes x ``width`` candidates tables, from activities that those genes had no part in.

        The first is the correlation with each activity. The second is the statistic of each
        activity in a ridge regression on all of them, which tells overlapping regulons apart.
        """
        alone, jointly = np.zeros((2, len(profiles), width), dtype=np.float32)
        folds = _folds(places)
        for fold in np.unique(folds):
            genes = np.flatnonzero(folds == fold)
            cells = np.ix_(genes, self.candidates)
            alone[cells] = profiles[genes] @ self.courses[fold]
            none = np.zeros((len(genes), len(self.candidates)), dtype=bool)
            jointly[cells] = self.regressions[fold].statistics(profiles[genes].T, none)
        return alone, jointly


def _folds(places: Indices) -> Indices:
    return np.where(places >= 0, places % FOLDS, FOLDS)
