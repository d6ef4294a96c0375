"""The equations of the search, in its own units (see rust/core/src/stepwise)::

dx/dt = 2^rate (dose (basal + P / (1 + P saturation)) - x^decay)
P = 2^(level + sum_j order_j input_j)
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from regulode.methods.stepwise import stimuli
from regulode.methods.stepwise.observations import Observations
from regulode.methods.stepwise.stepwise_options import Options
from regulode.model import Candidates, Kinetics, Stimulus
from regulode.study import Study
from regulode.types import Array, Flags, Floats, Indices

RATE, LEVEL, DECAY, BASAL, SATURATION, CONSTANTS = range(6)
"""The slots of an equation. Those of its candidate inputs follow."""
_FASTEST = 1.5
"""The highest rate, per step of RK4, which is stable up to 2.8."""
_SLOWEST = 0.05
"""The lowest rate, per length of the longest course."""
_BRANCH_SLOWEST = 12.0
"""Along pseudotime a slower gene would seem to keep its fate, only because it has not left yet."""
_BRANCH_PROBABILITY = 0.1
"""No candidate counts as less likely along pseudotime, which says too little to rule one out."""
_BRANCH_FASTEST = 0.5
"""The log2 of the highest rate per bin. Bins mix cells, so they show nothing faster."""
_ORDER_DEVIATION = 1.5


class Prior(NamedTuple):
    """A normal distribution that is cut off at two bounds."""

    mean: float
    deviation: float
    low: float
    high: float


_FREE_DECAY = Prior(1, 0.5, 0.1, 4)
_BOUNDED_DECAY = Prior(1, 0.1, 0.8, 1.25)
"""Where ceilings do the bending, decay is held near first order, as that of mRNA mostly is."""


@dataclass(frozen=True, eq=False)
class Equations:
    """The state of the search: every gene's equation, and its fit."""

    values: Floats
    """Genes x slots, NaN where a slot is not in use."""
    starts: Floats
    """Genes x courses: the fitted first levels."""
    curves: Floats
    """Genes x positions: the fitted levels."""
    floors: Floats
    least_saturation: Floats
    """For each gene, 0 if it needs no ceiling."""
    saturating: bool
    """Whether they were fitted on the view that all genes saturate."""
    rounds: int
    """The number of rounds of search that led to them."""

    @property
    def bounded(self) -> bool:
        """Whether every gene has a ceiling."""
        return bool(self.least_saturation.any())


@dataclass(frozen=True, eq=False)
class Search:
    """What stays the same in every round."""

    genes: tuple[str, ...]
    data: Observations
    options: Options
    windows: list[stimuli.Window]
    inputs: Indices
    """Genes x slots after the constants: a gene, or after the genes a window."""
    probabilities: Floats
    """Like `inputs`: a regulator's prior probability, 0 for a slot that is only padding."""
    signs: Array
    """Like `inputs`, as int8: the sign that the order must have, or 0 if it may have either."""
    binding: Flags
    """Like `inputs`: whether the other sign of this edge is ruled out."""

    @classmethod
    def of(cls, study: Study, candidates: Candidates, options: Options) -> Self:
        data = Observations.of(study)
        windows = stimuli.windows(study, data) if options.stimuli else []
        activation, repression = candidates.activation, candidates.repression
        if not options.self_regulation:
            others = ~np.eye(len(study.genes), dtype=bool)
            activation, repression = activation * others, repression * others
        # An edge has one slot if its signs are equally likely, and otherwise one for each sign.
        size, either = len(study.genes), activation == repression
        table = np.hstack([activation * (1 + either), repression * ~either])
        if data.branches:
            others = (table > 0) & np.tile(~np.eye(size, dtype=bool), 2)
            table = np.where(others, np.maximum(table, _BRANCH_PROBABILITY), table)
        slots = np.argsort(table == 0, axis=1, kind="stable")
        slots = slots[:, : np.count_nonzero(table, axis=1).max()]
        signs = np.where(slots < size, ~np.take_along_axis(either, slots % size, 1), -1)
        only = np.take_along_axis(candidates.sign, slots % size, 1) * signs > 0
        only &= np.take_along_axis(table, slots, 1) > 0
        treatments = np.tile(size + np.arange(len(windows)), (size, 1))
        return cls(
            genes=study.genes,
            data=data,
            options=options,
            windows=windows,
            inputs=np.hstack([slots % size, treatments]).astype(np.uint32),
            probabilities=np.hstack([np.take_along_axis(table, slots, 1), treatments * 0.0]),
            signs=np.hstack([signs, treatments * 0]).astype(np.int8),
            binding=np.hstack([only, treatments < 0]),
        )

    @property
    def slots(self) -> int:
        """The number of slots of each equation."""
        return CONSTANTS + int(self.inputs.shape[1])

    @property
    def is_window(self) -> Flags:
        """Like `inputs`: whether the slot is a stimulus."""
        return self.inputs >= len(self.genes)

    def priors(self, bounded: bool) -> list[Prior]:
        """Give the prior of each constant, and then of any order."""
        duration = max(moments[-1] for moments in self.data.times)
        fastest = np.log2(_FASTEST / self.data.longest_step)
        slowest = np.log2(_SLOWEST / duration)
        if self.data.branches:
            slowest, fastest = np.log2(_BRANCH_SLOWEST / duration), min(fastest, _BRANCH_FASTEST)
        slowest = min(slowest, fastest)
        return [
            Prior(min(np.log2(3 / duration), fastest), 2.5, slowest, fastest),
            Prior(0, 5, -30, 30),
            _BOUNDED_DECAY if bounded else _FREE_DECAY,
            Prior(0, 1, 0, 10),
            Prior(0, 1, 0, 100),
            Prior(0, _ORDER_DEVIATION, -6, 6),
        ]

    def input_values(self, levels: Floats, floors: Floats) -> Floats:
        """Genes and windows x positions, in log2."""
        regulators = np.log2(np.maximum(levels, floors[:, None]))
        return np.vstack([regulators, stimuli.inputs(self.data, self.windows)])

    @property
    def certain(self) -> Flags:
        """Like `inputs`: whether the edge is known for sure, and so is in every equation."""
        sure = self.probabilities >= 1
        sure &= self.binding & (sure.sum(axis=1, keepdims=True) <= self.options.max_regulators)
        return sure

    def regulated(self, found: Equations) -> Flags:
        """Tell for each gene whether its equation has a regulator."""
        return np.asarray((np.isfinite(found.values[:, CONSTANTS:]) & ~self.is_window).any(axis=1))

    def kinetics(self, found: Equations) -> Kinetics:
        """Convert the equations to the study's units."""
        values, units, size = np.nan_to_num(found.values), self.data.units, len(self.genes)
        targets, slots = np.nonzero(values[:, CONSTANTS:] * ~self.is_window)
        g = np.zeros((size, size))
        np.add.at(g, (targets, self.inputs[targets, slots]), values[targets, CONSTANTS + slots])
        flux = 2 ** values[:, RATE] * units / self.data.time_unit
        power, basal, saturation = 2 ** values[:, LEVEL], values[:, BASAL], values[:, SATURATION]
        # Where production is a constant, one rate says it all.
        varies = values[:, CONSTANTS:].any(axis=1)
        power = np.where(varies, power, basal + power / (1 + power * saturation))
        basal, saturation = basal * varies, saturation * varies
        return Kinetics(
            alpha=flux * power * np.exp(-g @ np.log(units)),
            beta=flux / units ** values[:, DECAY],
            g=g,
            h=np.diag(values[:, DECAY]),
            basal=flux * basal,
            ceiling=np.divide(flux, saturation, out=np.full(size, np.inf), where=saturation > 0),
            floor=found.floors * units,
            unit=units,
        )

    def stimuli_of(self, found: Equations) -> tuple[tuple[Stimulus, ...], ...]:
        """List the stimuli of each course, in the study's units."""
        data, orders = self.data, found.values[:, CONSTANTS:]
        courses: list[list[Stimulus]] = [[] for _ in data.cuts]
        for gene, slot in np.argwhere(np.isfinite(orders) & self.is_window).tolist():
            window = self.windows[self.inputs[gene, slot] - len(orders)]
            factor = float(2 ** (stimuli.HEIGHT * orders[gene, slot]))
            for course in window.courses:
                end = data.times[course][window.last_cut(data, course)] * data.time_unit
                until = float(end) if window.share < 1 else np.inf
                courses[course].append(Stimulus(gene, factor, until))
        return tuple(map(tuple, courses))
