"""The options of iREGARD and REGARD."""

from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

from regulode.errors import require

_COUNTS = {
    "runs": (1, 1000),
    "population": (4, 100_000),
    "generations": (1, 1_000_000),
    "refinement_generations": (0, 1_000_000),
    "adapt_every": (1, 1_000_000),
    "max_in_degree": (1, 1_000_000),
    "steps": (1, 1000),
}


@dataclass(frozen=True)
class IregardOptions:
    """iREGARD. The defaults are the paper's, but for the four that keep its search from stalling:
    `max_in_degree`, `balanced_start`, `sparse_trials` and `restarts`."""

    regulated_degradation: ClassVar[bool] = False

    runs: int = 1
    """Independent searches. Edges get their frequency, and a model takes each gene's fittest."""
    mutation: float = 0.5
    """F, the weight of the difference between two members."""
    crossover: float = 0.8
    """CR, the chance that a trial takes a value from the mutant."""
    population: int | None = None
    """By default five times the number of a gene's parameters."""
    generations: int = 850
    refinement_generations: int = 250
    adapt_every: int = 50
    """L, the generations between updates of the bounds on the in-degree."""
    threshold: float = 0.1
    """psi: a smaller kinetic order counts as zero."""
    max_in_degree: int = 5
    """I, the most orders that a gene may have besides that of its own decay."""
    balanced_start: bool = True
    """Draw the first population near a steady state, not from the whole ranges."""
    sparse_trials: bool = True
    """Write zeros into a trial where its orders are too small or too many."""
    restarts: bool = True
    """Spend the generations that remain after convergence on new populations."""
    max_rate: float = 20.0
    """The bound on alpha and beta, after genes and time are rescaled."""
    max_order: float = 3.0
    steps: int = 5
    """RK4 steps in the median interval between samples."""

    def __post_init__(self) -> None:
        for name, (least, most) in _COUNTS.items():
            value = getattr(self, name)
            valid = isinstance(value, Integral) and least <= int(value) <= most
            automatic = name == "population" and value is None
            require(valid or automatic, name, f"a whole number from {least} to {most:,}", value)
        highest = {"mutation": 2, "crossover": 1, "max_rate": 1000, "max_order": 10}
        for name, top in {**highest, "threshold": self.max_order}.items():
            value = getattr(self, name)
            require(0 < value <= top, name, f"above 0 and at most {top:g}", value)


@dataclass(frozen=True)
class RegardOptions(IregardOptions):
    """REGARD: any gene may also act on degradation, and pruning is harsher."""

    regulated_degradation: ClassVar[bool] = True

    threshold: float = 0.25
