"""Refits on resampled data: the wild bootstrap, which needs neither replicates nor many courses."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from regulode.arrays import Floats, Indices
from regulode.model import Fit, Refit
from regulode.notes import logger, note
from regulode.study import Study

_FEWEST_COURSES_TO_FLIP_WHOLE = 6


def resample(
    study: Study, fit: Fit, count: int, seed: int, refit: Callable[[Study, int], Fit]
) -> tuple[Refit, ...]:
    """Each refit chooses its own edges, on data whose residuals have had their signs drawn anew."""
    if not count:
        return ()
    note(f"Refitting on {count:,} resampled copies of the data.")
    fitted, blocks = _fitted(study, fit)
    roots = np.sqrt(np.maximum(study.values, 0))
    lowest = np.fmin.reduce(roots, axis=0)
    mirrored = np.maximum(2 * np.sqrt(np.maximum(fitted, 0)) - roots, lowest) ** 2
    mirrored = np.where(np.isnan(fitted), study.values, mirrored)
    refits = []
    for number in range(1, count + 1):
        random = np.random.default_rng([seed, number])
        flipped = random.random((blocks.max() + 1, len(study.genes))) < 0.5
        values = np.where(flipped[blocks], mirrored, study.values)
        with _unspoken():
            found = refit(replace(study, values=values), int(random.integers(2**63)))
        refits.append(Refit(found.kinetics, found.stimuli))
    return tuple(refits)


@contextmanager
def _unspoken() -> Iterator[None]:
    """A refit's notes would repeat those of the fit."""
    nothing = logging.Filter("nothing")
    logger.addFilter(nothing)
    try:
        yield
    finally:
        logger.removeFilter(nothing)


def _fitted(study: Study, fit: Fit) -> tuple[Floats, Indices]:
    """Each sample's fitted levels, and a number that samples share if they flip together.

    Where courses are many, each flips whole, which keeps the errors that persist through it.
    """
    fitted, blocks = np.full(study.values.shape, np.nan), np.arange(len(study.samples))
    if fit.steady is not None:
        fitted[np.isnan(study.times)] = fit.steady
    whole = len(study.courses) >= _FEWEST_COURSES_TO_FLIP_WHOLE
    for index, (course, levels) in enumerate(zip(study.courses, fit.courses, strict=True)):
        for rows, state in zip(course.samples, levels, strict=True):
            fitted[rows] = state
            if whole and len(rows) == 1:
                blocks[rows] = len(study.samples) + index
    return fitted, blocks
