"""What keeps predictions near the data: ceilings on production, and floors under regulators."""

from dataclasses import replace

import numpy as np

from regulode.methods.stepwise.observations import Observations
from regulode.methods.stepwise.search_space import (
    BASAL,
    CONSTANTS,
    DECAY,
    RATE,
    SATURATION,
    Equations,
    Search,
)
from regulode.types import Flags, Floats

REACH = 5.0
"""No bounded gene can rise above this multiple of its highest observed level."""
_NEAR_CEILING = 1.5
"""Where genes saturate, production stays below this multiple of the most that the data needs."""
_ABOVE_DATA = 1.2
_SATURATING_SHARE = 0.2
"""Once this share of the regulated genes bend, all are taken to."""
_LEAST_BEND = 0.05
_RUNAWAY = 30.0
"""The loss of one repressor should not lift a gene without a ceiling by more than this factor."""
_BELOW_DATA = 0.75
_HIGHEST_FLOOR = 0.05
_FLOOR_PER_SHIFT = 0.1


def floors(search: Search, last: Equations | None, shift: float, bounded: bool) -> Floats:
    """Set each floor low enough for a knockout, but not below where noise hides any difference.

    In a ``bounded`` system, a gene that was never seen absent counts as only a little below its
    data: what its targets do further down is unknown, and a power law overstates it.
    In another, the floor of a repressor whose loss would send a target soaring is raised, at most
    to half the lowest level seen. Neither changes the fit.
    """
    data = search.data
    unseen = np.where((data.counts > 0) & (data.levels > 0), data.levels, 1).min(axis=1) / 2
    floor: Floats = np.minimum(np.maximum(unseen, _FLOOR_PER_SHIFT * shift), _HIGHEST_FLOOR)
    if bounded and not data.branches:  # Bins of cells show each gene both on and off.
        lowest = np.where(data.counts > 0, data.levels, 1).min(axis=1) * data.doses.all(axis=1)
        return np.asarray(np.maximum(floor, _BELOW_DATA * lowest))
    if last is not None:
        unbounded = ~(last.values[:, [SATURATION]] > 0) & ~search.is_window
        targets, slots = np.nonzero((last.values[:, CONSTANTS:] < 0) & unbounded)
        repressors = search.inputs[targets, slots]
        safe = _RUNAWAY ** (last.values[targets, DECAY] / last.values[targets, CONSTANTS + slots])
        np.maximum.at(floor, repressors, np.minimum(safe, unseen[repressors]))
    return floor


def least_saturation(search: Search, last: Equations, saturating: bool) -> Floats:
    """For each gene, the inverse of the highest ceiling that it may have.

    Data rarely shows what a gene does when its repressors are lost, so where genes are seen to
    saturate, all ceilings are near the data.
    """
    highest = _most_production(search.data, last)
    if saturating:
        near = _highest_production(search.data, last) * _NEAR_CEILING ** last.values[:, DECAY]
        # A gene that its equation underfits must still be able to reach its data.
        reaching = highest * (_ABOVE_DATA / REACH) ** last.values[:, DECAY]
        highest = np.clip(near, reaching, highest)
    return 1 / highest


def within_reach(search: Search, found: Equations) -> Equations:
    """Lower the ceilings of a bounded system until no regulator can lift a gene beyond `REACH`."""
    if not found.bounded:
        return found
    values, most = found.values.copy(), _most_production(search.data, found)
    values[:, BASAL] = np.minimum(values[:, BASAL], most / 2)
    room = most - np.nan_to_num(values[:, BASAL])
    values[:, SATURATION] = np.fmax(values[:, SATURATION], 1 / room)
    return replace(found, values=values)


def _most_production(data: Observations, found: Equations) -> Floats:
    """For each gene, the production that balances its degradation at the end of its reach."""
    highest = np.where(data.counts > 0, data.levels, 1).max(axis=1, initial=1)
    production: Floats = (REACH * highest) ** found.values[:, DECAY]
    return production


def bent(found: Equations) -> Flags:
    """Genes x 2: whether there is a basal level, and a ceiling, that matters at the mean level."""
    return np.nan_to_num(found.values[:, BASAL:CONSTANTS]) > _LEAST_BEND


def saturates(search: Search, found: Equations) -> bool:
    """Judge whether the genes saturate.

    The first round does not count: it bends to make up for its rough regulators.
    """
    if found.saturating:
        return True
    regulated = search.regulated(found)
    bending = bent(found)[regulated].any(axis=1).sum()
    return bool(found.rounds > 1 and bending >= max(_SATURATING_SHARE * regulated.sum(), 2))


def _highest_production(data: Observations, found: Equations) -> Floats:
    """Find the most production that the fitted curves need: degradation, plus the rise."""
    needed = found.curves ** found.values[:, [DECAY]]
    for times, cuts in zip(data.times, data.cuts, strict=True):
        rise = np.diff(found.curves[:, cuts], axis=1) / np.diff(times)
        needed[:, cuts.start : cuts.stop - 1] += rise / 2 ** found.values[:, [RATE]]
    highest: Floats = (needed / np.maximum(data.doses_by_position(), 1)).max(axis=1, initial=1)
    return highest
