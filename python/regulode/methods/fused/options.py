"""The options of the default method."""

from dataclasses import dataclass

from regulode.errors import require


@dataclass(frozen=True)
class Options:
    """The defaults are meant for every study. The switches each turn off one part of the model."""

    effort: float = 1.0
    """A factor on the length of the Markov chains."""
    stimuli: bool = True
    curves: bool = True
    lag: bool = True
    hubs: bool = True
    perturbation_odds: bool = True
    coexpression: bool = True

    def __post_init__(self) -> None:
        require(0 < self.effort <= 1000, "effort", "above 0 and at most 1000", self.effort)
