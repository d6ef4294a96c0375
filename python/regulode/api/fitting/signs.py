"""Given signs are constraints, whatever the method."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regulode.model import Candidates, Fit


def with_given_signs(fit: Callable[[Candidates], Fit], candidates: Candidates) -> Fit:
    """Run ``fit`` until no edge between genes has the wrong sign.

    A method that bounds its orders is run once. For another, each reversed edge is ruled out, and
    counts as contradicted.
    """
    contradicted: set[tuple[int, int]] = set()
    while True:
        found = fit(candidates)
        wrong = (found.kinetics.g - found.kinetics.h) * candidates.sign < 0
        np.fill_diagonal(wrong, False)
        contradicted |= {*found.contradicted, *((i, j) for i, j in np.argwhere(wrong).tolist())}
        if not wrong.any():
            return replace(found, contradicted=tuple(sorted(contradicted)))
        candidates = Candidates(candidates.activation * ~wrong, candidates.repression * ~wrong)
