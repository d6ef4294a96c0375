"""Which edges are asked for, and what is believed of them beforehand."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regulode.study.model import Study
from regulode.study.names import match_names
from regulode.study.prior import Prior
from regulode.types import Floats, Indices

GENES_FOR_PRIOR_LIST = 1000
"""From this many genes on, a prior's regulators stand in for a missing list."""


@dataclass(frozen=True, eq=False)
class Question:
    """A study with its candidate regulators and targets: all that a method is given."""

    study: Study
    regulators: Indices
    """Increasing columns of `Study.values`."""
    targets: Indices
    """Increasing columns of `Study.values`."""
    prior: Prior | None = None
    listed: tuple[str, ...] | None = None
    """The regulators as the user named them, found or not; None if the user gave no list."""
    unmeasured: tuple[int, ...] = ()
    """Candidates that the study lacks, as increasing places in `Prior.regulators`. In a method's
    tables their columns follow those of `regulators`."""

    def with_prior_regulators(self) -> Self:
        """The candidates of a method that can judge a regulator by its known targets alone.

        The prior's regulators that the study lacks join them, unless a list leaves them out. With
        many genes and no list, the prior's regulators are the list.
        """
        if self.prior is None:
            return self
        names, columns = self.prior.regulators, self.prior.columns
        absent, regulators = np.flatnonzero(columns < 0), self.regulators
        if self.listed is not None:
            absent = np.intersect1d(absent, match_names(self.listed, names))
        elif len(self.study.genes) >= GENES_FOR_PRIOR_LIST:
            regulators = np.sort(columns[columns >= 0])
        return replace(self, regulators=regulators, unmeasured=tuple(absent.tolist()))

    def unmeasured_names(self) -> tuple[str, ...]:
        return tuple(self.prior.regulators[at] for at in self.unmeasured) if self.prior else ()

    def prior_matrix(self) -> Floats | None:
        """Targets x regulators: 0 where the prior lacks the edge, else its signed weight."""
        return None if self.prior is None else self.prior.matrix(self.targets, self.regulators)
