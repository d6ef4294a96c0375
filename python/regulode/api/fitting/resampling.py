"""Refits on resampled data: the wild bootstrap, which needs neither replicates nor many courses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regulode.model import Fit, Refit
from regulode.notes import note, silenced
from regulode.study import Study
from regulode.types import Floats, Indices

_MOST_TAKEN = 0.75


def resample(
    study: Study, fit: Fit, count: int, seed: int, refit: Callable[[Study, int], Fit]
) -> tuple[Refit, ...]:
    """Each refit chooses its own edges, on data whose residuals have had their signs drawn anew."""
    if not count:
        return ()
    note(f"Refitting on {count:,} resampled copies of the data.")
    fitted, roots = np.sqrt(_fitted(study, fit)), np.sqrt(np.maximum(study.values, 0))
    fitted = np.where(np.isnan(fitted), roots, fitted)
    residuals = (roots - fitted) * _widening(study, fit)
    blocks, lowest = _blocks(study, residuals), np.fmin.reduce(roots, axis=0)
    refits = []
    for number in range(1, count + 1):
        random = np.random.default_rng([seed, number])
        signs = random.choice([-1, 1], (blocks.max() + 1, len(study.genes)))[blocks]
        values = np.maximum(fitted + signs * residuals, lowest) ** 2
        with silenced():
            found = refit(replace(study, values=values), int(random.integers(2**63)))
        refits.append(Refit(found.kinetics, found.stimuli))
    return tuple(refits)


def _fitted(study: Study, fit: Fit) -> Floats:
    """Arrange the fitted levels as samples x genes, with NaN for an unused sample."""
    fitted = np.full(study.values.shape, np.nan)
    if fit.steady is not None:
        fitted[np.isnan(study.times)] = fit.steady
    for course, levels in zip(study.courses, fit.courses, strict=True):
        for rows, state in zip(course.samples, levels, strict=True):
            fitted[rows] = state
    return fitted.clip(0)


def _widening(study: Study, fit: Fit) -> Floats:
    """Residuals are smaller than the noise, by the share of the samples that parameters took up."""
    orders = np.count_nonzero(fit.kinetics.g, axis=1) + np.count_nonzero(fit.kinetics.h, axis=1)
    taken = (orders + 2 + len(study.courses)) / len(study.samples)
    factors: Floats = (1 - np.minimum(taken, _MOST_TAKEN)) ** -0.5
    return factors


def _blocks(study: Study, residuals: Floats) -> Indices:
    """For each sample, a number that it shares with those whose sign it takes.

    Errors that persist in time must flip together, so a block is twice as long as they last.
    """
    runs = [np.concatenate(c.samples) for c in study.courses if all(len(r) == 1 for r in c.samples)]
    blocks = np.arange(len(study.samples))
    if runs:
        known = np.nan_to_num(residuals)
        products = sum((known[run[1:]] * known[run[:-1]]).sum(axis=0) for run in runs)
        squares = sum((known[run] ** 2).sum(axis=0) for run in runs)
        correlation = np.clip(np.median(products / np.where(squares, squares, 1)), 0, 0.9)
        length = round(1 + 4 * correlation / (1 - correlation))
        for run in runs:
            blocks[run] = run[np.arange(len(run)) // length * length]
    return blocks
