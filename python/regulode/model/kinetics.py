"""The parameters of an S-System, and its solution by position of gene."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regulode._core import Control, CoupledSystem
from regulode.errors import InputError
from regulode.types import Floats

_FAILURES = {
    "diverges": "The model diverges: {} grows without bound. Power laws hold only near the levels "
    "that they were fitted to. Try a knockdown in place of a knockout, or a shorter time.",
    "oscillates": "The model reaches no steady state: {} keeps oscillating. "
    "Simulate a trajectory instead.",
    "drifts": "The model reaches no steady state: {} keeps drifting. "
    "Simulate a trajectory instead.",
    "too fast": "{} changes too fast to follow for so long. Ask for a shorter time or more points.",
}


class SimulationError(InputError):
    """The model has no answer: it diverges, or never comes to rest."""

    def __init__(self, kind: str, gene: int, names: Sequence[str] = ()) -> None:
        super().__init__(kind, gene, names)
        self.kind, self.gene = kind, gene
        self._name = names[gene] if names else f"gene number {gene + 1}"

    def __str__(self) -> str:
        return _FAILURES[self.kind].format(self._name)


class Stimulus(NamedTuple):
    """A treatment's direct effect: it multiplies one gene's alpha from time 0 to ``until``."""

    gene: int
    factor: float
    until: float = np.inf


Stimuli = tuple[Stimulus, ...]


def common_stimuli(by_course: Sequence[Stimuli]) -> Stimuli:
    """Find the stimuli that all of these courses have."""
    first, *others = by_course or [()]
    return tuple(stimulus for stimulus in first if all(stimulus in each for each in others))


class Nudging(NamedTuple):
    """Keeps a trajectory near data. Once a time's levels are recorded, each moves the share
    ``gains`` of the way to its value in ``anchors``. Both are times x genes."""

    anchors: Floats
    gains: Floats


class _Course(NamedTuple):
    """How the kernel follows a trajectory."""

    times: list[float]
    nudging: Nudging | None
    tolerance: float


class Kinetics:
    """For each gene i, with ``u`` the factor that a perturbation puts on its production::

        dx_i/dt = u_i (basal_i + P_i / (1 + P_i / ceiling_i)) - beta_i prod_j x_j^h_ij
        P_i = alpha_i prod_j x_j^g_ij

    As a regulator, gene j never counts as lower than ``floor_j``. With the defaults this is the
    plain S-System. ``g`` and ``h`` are indexed ``[target][regulator]``. ``unit`` is a typical level
    of each gene: it only sets the scale on which a gene has vanished or diverged.

    >>> decay = Kinetics(alpha=[2], beta=[1], g=[[0]], h=[[1]])
    >>> decay.steady_state([5]).round(6)
    array([2.])
    """

    PER_GENE = ("alpha", "beta", "basal", "ceiling", "floor", "unit")

    def __init__(
        self,
        alpha: ArrayLike,
        beta: ArrayLike,
        g: ArrayLike,
        h: ArrayLike,
        basal: ArrayLike = 0.0,
        ceiling: ArrayLike = np.inf,
        floor: ArrayLike = 0.0,
        unit: ArrayLike = 1.0,
    ) -> None:
        size = np.size(alpha)
        self.alpha = _checked("alpha", alpha, (size,))
        self.beta = _checked("beta", beta, (size,))
        self.g = _checked("g", g, (size, size))
        self.h = _checked("h", h, (size, size))
        self.basal = _checked("basal", basal, (size,))
        self.ceiling = _checked("ceiling", ceiling, (size,))
        self.floor = _checked("floor", floor, (size,))
        self.unit = _checked("unit", unit, (size,))

    def __len__(self) -> int:
        return len(self.alpha)

    def __reduce__(self) -> tuple[type["Kinetics"], tuple[Floats, ...]]:
        extensions = (self.basal, self.ceiling, self.floor, self.unit)
        return Kinetics, (self.alpha, self.beta, self.g, self.h, *extensions)

    def trajectory(
        self,
        start: ArrayLike,
        times: ArrayLike,
        factors: ArrayLike = 1.0,
        stimuli: Sequence[Stimulus] = (),
        control: Control | None = None,
        nudging: Nudging | None = None,
        tolerance: float = 1e-7,
    ) -> Floats:
        """Solve for times x genes, from ``start`` at the first of ``times``, which increase.

        ``tolerance`` bounds the relative error of each step.
        """
        elapsed = np.asarray(times, dtype=float)
        elapsed = elapsed - elapsed[0]
        ends = sorted({0.0, elapsed[-1], *(s.until for s in stimuli if s.until < elapsed[-1])})
        stops = np.union1d(elapsed, ends)
        asked = np.searchsorted(stops, elapsed)
        if nudging:
            anchors, gains = np.zeros((2, len(stops), len(self)))
            anchors[asked], gains[asked] = nudging
        levels = self._run(start, factors, _Course([0.0], None, tolerance), (), control)
        for begin, end in pairwise(ends):
            within = (begin <= stops) & (stops <= end)
            acting = [stimulus for stimulus in stimuli if stimulus.until >= end]
            nudges = Nudging(anchors[within], gains[within]) if nudging else None
            course = _Course(stops[within].tolist(), nudges, tolerance)
            later = self._run(levels[-1], factors, course, acting, control)
            levels = np.vstack([levels, later[1:]])
        return np.asarray(levels[asked])

    def steady_state(
        self,
        start: ArrayLike,
        factors: ArrayLike = 1.0,
        stimuli: Sequence[Stimulus] = (),
        control: Control | None = None,
    ) -> Floats:
        """The levels at which the system comes to rest from ``start``, once pulses have passed."""
        lasting = [stimulus for stimulus in stimuli if stimulus.until == np.inf]
        levels: Floats = self._run(start, factors, None, lasting, control)[0]
        return levels

    def _run(
        self,
        start: ArrayLike,
        factors: ArrayLike,
        course: _Course | None,
        stimuli: Sequence[Stimulus],
        control: Control | None,
    ) -> Floats:
        first, scaling = (np.full(len(self), v, dtype=float).tolist() for v in (start, factors))
        pushes = [(stimulus.gene, stimulus.factor) for stimulus in stimuli]
        system = self._system.stimulated(pushes) if pushes else self._system
        levels, failure = system.run(start=first, factors=scaling, course=course, control=control)
        if failure:
            raise SimulationError(*failure)
        return np.reshape(levels, (-1, len(self)))

    @cached_property
    def _system(self) -> CoupledSystem:
        return CoupledSystem(constants=self, g=nonzero_orders(self.g), h=nonzero_orders(self.h))


def nonzero_orders(orders: Floats) -> list[tuple[int, int, float]]:
    """Each order that is not zero, as (target, regulator, order)."""
    targets, regulators = np.nonzero(orders)
    found = (targets.tolist(), regulators.tolist(), orders[targets, regulators].tolist())
    return list(zip(*found, strict=True))


def _checked(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    array = np.array(values, dtype=float)
    if array.ndim == 0:
        array = np.full(shape, array)
    if array.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, but has {array.shape}")
    if name in ("g", "h"):
        valid, expected = np.isfinite(array), "finite"
    elif name == "ceiling":
        valid, expected = array > 0, "above 0"
    elif name == "unit":
        valid, expected = np.isfinite(array) & (array > 0), "finite and above 0"
    else:
        valid, expected = np.isfinite(array) & (array >= 0), "finite and at least 0"
    if not valid.all():
        raise InputError(f"{name} must be {expected}, but holds {array[~valid][0]}")
    array.flags.writeable = False
    return array
