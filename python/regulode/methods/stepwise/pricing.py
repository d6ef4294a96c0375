"""What each term adds to the criterion, and the bounds that keep predictions finite."""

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

_BIC_FACTOR = 1.3
"""Above 1, since regulators carry errors of their own, which a false edge can take up."""
_LEAST_COST = 0.1
_SURE = (1e-3, 0.99)
"""No prior probability counts as further out than these."""
_SATURATING_SHARE = 0.2
"""Once this share of the regulated genes bend, all are taken to."""
_NEAR_CEILING = 1.5
_FAR_CEILING = 10.0
"""As multiples of the highest level that the data supports."""
_RUNAWAY = 30.0
"""The fold rise of a target that counts as soaring."""
_LEAST_BEND = 0.05
_HIGHEST_FLOOR = 0.05
_FLOOR_PER_SHIFT = 0.1
_BASAL_COST = 2.0


def costs(search: Search, last: Equations | None, bounded: Flags) -> Floats:
    """The extended BIC: log(rows) for a term, and twice the log odds against its being chosen.

    The odds of stimuli, basal levels and ceilings come from how many the last round chose.
    """
    size, options, is_window = len(search.genes), search.options, search.is_window
    bic = _BIC_FACTOR * np.log(np.maximum((search.data.counts > 0).sum(axis=1, keepdims=True), 3))
    probabilities = np.clip(search.probabilities, *_SURE)
    odds, bend_odds = (1 - probabilities) / probabilities, np.ones(2)
    # Stimuli that all courses share are a kind of their own: a study has many of them, or none.
    shared = [len(window.courses) == len(search.data.courses) for window in search.windows]
    is_shared = np.append(np.zeros(size, dtype=bool), np.array(shared, dtype=bool))[search.inputs]
    for kind, first_odds in (is_shared, 1), (is_window & ~is_shared, 4):
        odds[kind] = first_odds * kind[0].sum()
        if last is not None:
            odds[kind] = (kind.sum() + 1) / (
                np.isfinite(last.values[:, CONSTANTS:][kind]).sum() + 1
            )
    if last is not None:
        bent = _bent(last).sum(axis=0)
        bend_odds = (size - bent + 1) / (bent + 1)
    table = np.zeros((size, search.slots))
    table[:, BASAL:CONSTANTS] = bic + 2 * np.log(bend_odds) if options.saturation else np.inf
    if last is not None and saturates(search, last):
        table[:, BASAL] = _BASAL_COST
    table[:, CONSTANTS:] = np.where(
        is_window | (search.probabilities > 0), bic + 2 * np.log(odds), np.inf
    )
    table[:, BASAL:] = np.maximum(table[:, BASAL:], _LEAST_COST) * options.penalty
    table[bounded, SATURATION] = 0
    return table


def floors(search: Search, last: Equations | None, shift: float) -> Floats:
    """Low enough to stand for a knockout, but not below where noise hides any difference.

    The floor of a repressor whose loss would send a target soaring is raised, at most to half the
    lowest level seen, which leaves the fit as it is.
    """
    data = search.data
    unseen = np.where((data.counts > 0) & (data.levels > 0), data.levels, 1).min(axis=1) / 2
    floor: Floats = np.minimum(np.maximum(unseen, _FLOOR_PER_SHIFT * shift), _HIGHEST_FLOOR)
    if last is not None:
        unbounded = ~(last.values[:, [SATURATION]] > 0) & ~search.is_window
        targets, slots = np.nonzero((last.values[:, CONSTANTS:] < 0) & unbounded)
        repressors = search.inputs[targets, slots]
        safe = _RUNAWAY ** (last.values[targets, DECAY] / last.values[targets, CONSTANTS + slots])
        np.maximum.at(floor, repressors, np.minimum(safe, unseen[repressors]))
    return floor


def least_saturation(search: Search, last: Equations, unstable: bool) -> Floats:
    """For each gene, the inverse of the highest ceiling that it may have; 0 if it needs none.

    Data rarely shows what a gene does when its repressors are lost, so where genes are seen to
    saturate, all get a ceiling. So do those of an ``unstable`` system.
    """
    decay = last.values[:, DECAY]
    if saturates(search, last):
        room = _NEAR_CEILING**decay
    elif unstable:
        room = _FAR_CEILING ** np.maximum(decay, 1)
    else:
        return np.zeros(len(decay))
    least: Floats = 1 / (_highest_production(search.data, last) * room)
    return least


def _bent(found: Equations) -> Flags:
    """Genes x 2: whether there is a basal level, and a ceiling, that matters at the mean level."""
    return np.nan_to_num(found.values[:, BASAL:CONSTANTS]) > _LEAST_BEND


def saturates(search: Search, found: Equations) -> bool:
    """The first round does not count: it bends to make up for its rough regulators."""
    if found.saturating:
        return True
    regulated = search.regulated(found)
    bent = _bent(found)[regulated].any(axis=1).sum()
    return bool(found.rounds > 1 and bent >= max(_SATURATING_SHARE * regulated.sum(), 2))


def _highest_production(data: Observations, found: Equations) -> Floats:
    """What the fitted curves need: degradation, plus the rise. It is at least that of the mean."""
    needed = found.curves ** found.values[:, [DECAY]]
    for times, cuts in zip(data.times, data.cuts, strict=True):
        rise = np.diff(found.curves[:, cuts], axis=1) / np.diff(times)
        needed[:, cuts.start : cuts.stop - 1] += rise / 2 ** found.values[:, [RATE]]
    highest: Floats = (needed / np.maximum(data.doses_by_position(), 1)).max(axis=1, initial=1)
    return highest
