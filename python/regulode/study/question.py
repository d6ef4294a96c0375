"""Which edges are asked for, and what is believed of them beforehand."""

from dataclasses import dataclass

from regulode.arrays import Floats, Indices
from regulode.study.model import Study


@dataclass(frozen=True, eq=False)
class Question:
    """A study with its candidate regulators and targets: all that a method is given."""

    study: Study
    regulators: Indices
    """Increasing columns of `Study.values`."""
    targets: Indices
    """Increasing columns of `Study.values`."""
    prior: Floats | None = None
    """Targets x regulators, float32: 0 where the prior lacks the edge, else its signed weight."""
