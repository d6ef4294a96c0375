"""What a method of fitting hands back, and what a model keeps of its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from regulode.model.kinetics import Kinetics, Stimulus
from regulode.types import Array, Floats


@dataclass(frozen=True, eq=False)
class Candidates:
    """The prior probability that each edge activates, and that it represses.

    Both are ``[target][regulator]``, with self-regulation on the diagonal. A probability of 0
    rules that sign out.
    """

    activation: Floats
    repression: Floats

    @property
    def probability(self) -> Floats:
        """The prior probability of each edge, whatever its sign."""
        return self.activation + self.repression

    @property
    def sign(self) -> Array:
        """The only sign that each edge may have, or 0 if it may have either or is ruled out."""
        return (self.activation > 0).astype(np.int8) - (self.repression > 0)


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method of fitting gives.

    Genes are in the study's order, and levels on a linear scale in the study's units.
    """

    kinetics: Kinetics
    courses: tuple[Floats, ...]
    """For each course of the study, times x genes: each gene simulated alone, with its regulators
    taken from the data. The first row is the state from which the course starts."""
    stimuli: tuple[tuple[Stimulus, ...], ...] = ()
    """The direct effects of each course's treatment, if the method looks for them."""
    steady: Floats | None = None
    """Steady-state samples x genes, fitted like `courses`, if the method uses them."""
    contradicted: tuple[tuple[int, int], ...] = ()
    """Each (target, regulator) whose given sign is the opposite of what the data suggests."""
    findings: Mapping[str, int] = field(default_factory=dict)
    """What the method learned of the study, for the record of the run."""


@dataclass(frozen=True, eq=False)
class Refit:
    """A fit to resampled data."""

    kinetics: Kinetics
    stimuli: tuple[tuple[Stimulus, ...], ...] = ()
    """The direct effects of each course's treatment, as in `Fit`."""


@dataclass(frozen=True, eq=False)
class Observed:
    """One time course that a model was fitted to."""

    name: str
    times: Floats
    levels: Floats
    """Times x genes: the mean of the replicates, on the model's scale, NaN where missing."""
    start: Floats
    """The fitted first state."""
    factors: Mapping[str, float] = field(default_factory=dict)
    """The factor on the production of each perturbed gene."""
    condition: str = ""
    stimuli: tuple[Stimulus, ...] = ()
    """The fitted direct effects of its treatment."""
