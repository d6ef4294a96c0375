"""Which edges are asked for, and what is believed of them beforehand."""

from dataclasses import dataclass

from regulode.study.model import Study
from regulode.study.prior import Prior
from regulode.types import Floats, Indices


@dataclass(frozen=True, eq=False)
class Question:
    """A study with its candidate regulators and targets: all that a method is given."""

    study: Study
    regulators: Indices
    """Increasing columns of `Study.values`."""
    targets: Indices
    """Increasing columns of `Study.values`."""
    prior: Prior | None = None

    def prior_matrix(self) -> Floats | None:
        """Targets x regulators: 0 where the prior lacks the edge, else its signed weight."""
        return None if self.prior is None else self.prior.matrix(self.targets, self.regulators)
