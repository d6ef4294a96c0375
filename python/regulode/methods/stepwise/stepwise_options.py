"""The options of the stepwise method."""

from dataclasses import dataclass

from regulode.errors import require


@dataclass(frozen=True)
class Options:
    max_regulators: int = 6
    """The most regulators that one gene may have."""
    min_order: float = 0.05
    """Smaller kinetic orders count as absent."""
    penalty: float = 1.0
    """A factor on the price of each term. Raise it for fewer edges."""
    saturation: bool = True
    """Whether a gene's production may have a basal level and a ceiling."""
    stimuli: bool = True
    """Whether a course's treatment may act on genes directly."""
    self_regulation: bool = True
    """Whether a gene's production may depend on its own level."""
    refine: bool = True
    """Whether to end by fitting all genes together."""
    rounds: int = 4
    """How many times each gene's search is run, on ever smoother regulators."""

    def __post_init__(self) -> None:
        require(self.max_regulators >= 1, "max_regulators", "at least 1", self.max_regulators)
        require(0 <= self.min_order < 3, "min_order", "from 0 to below 3", self.min_order)
        require(0 < self.penalty < 1e6, "penalty", "above 0", self.penalty)
        require(self.rounds >= 1, "rounds", "at least 1", self.rounds)
