"""What a method of fitting hands back, and what a model keeps of its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from regulode.model.kinetics import Kinetics, Stimulus
from regulode.types import Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of ``fit(study, candidates, options, runner, seed)`` in a method's module.

    ``candidates`` holds each edge's prior probability, ``[target][regulator]``, and 0 for an
    edge that is ruled out. Genes are in the study's order, and levels on a linear scale in the
    study's units.
    """

    kinetics: Kinetics
    courses: tuple[Floats, ...]
    """For each course of the study, times x genes: each gene simulated alone, with its regulators
    taken from the data. The first row is the state from which the course starts."""
    stimuli: tuple[tuple[Stimulus, ...], ...] = ()
    """For each course, if the method looks for them."""
    steady: Floats | None = None
    """Steady-state samples x genes, fitted like `courses`, if the method uses them."""


@dataclass(frozen=True, eq=False)
class Refit:
    """A fit to resampled data."""

    kinetics: Kinetics
    stimuli: tuple[tuple[Stimulus, ...], ...] = ()
    """As in `Fit`."""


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
