"""What each term adds to the criterion."""

import numpy as np

from regulode.methods.stepwise.ceilings import bent, saturates
from regulode.methods.stepwise.search_space import (
    BASAL,
    CONSTANTS,
    SATURATION,
    Equations,
    Search,
)
from regulode.types import Floats

_BIC_FACTOR = 1.3
"""Above 1, since regulators carry errors of their own, which a false edge can take up."""
_LEAST_COST = 0.1
_SURE = (1e-3, 0.99)
"""No prior probability counts as further out than these."""
_BASAL_COST = 2.0
_SELF_COST_PER_ROW = 0.5
_KNOWN = 0.1


def costs(search: Search, last: Equations | None, bounded: bool, effective_rows: Floats) -> Floats:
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
        bending = bent(last).sum(axis=0)
        bend_odds = (size - bending + 1) / (bending + 1)
    table = np.zeros((size, search.slots))
    table[:, BASAL:CONSTANTS] = bic + 2 * np.log(bend_odds) if options.saturation else np.inf
    if last is not None and saturates(search, last):
        table[:, BASAL] = _BASAL_COST
    table[:, CONSTANTS:] = np.where(
        is_window | (search.probabilities > 0), bic + 2 * np.log(odds), np.inf
    )
    # A gene's own past also follows its chance fluctuations, so self-regulation must explain more.
    is_own = (search.inputs == np.arange(size)[:, None]) & (search.probabilities < _KNOWN)
    table[:, CONSTANTS:] += is_own * _SELF_COST_PER_ROW * effective_rows[:, None]
    table[:, BASAL:] = np.maximum(table[:, BASAL:], _LEAST_COST) * options.penalty
    table[:, CONSTANTS:][search.certain] = 0
    if bounded:
        table[:, SATURATION] = 0
    return table
