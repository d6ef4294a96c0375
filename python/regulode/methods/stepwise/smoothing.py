"""Regulators with their noise taken out.

A regulator is its own fitted curve plus the part of its residuals that is not noise. A gene that
the model explains is thus as smooth as the model, and one that it does not still follows its data.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from regulode.methods.stepwise.observations import PARTS, Observations
from regulode.study.means import fill_gaps
from regulode.types import Floats

_LENGTHS = (1.5, 3.0, 6.0, 12.0)
"""The Gaussian process's length scales, in samples: designs are dense where change is fast."""
_SIGNAL_TO_NOISE = np.array([0, *np.logspace(-1, 5, 13)])
_BEYOND_REPLICATES = 2.0
_OUTLYING = 2.5
"""A steady state's residual is noise up to this many deviations."""
_MAD_TO_DEVIATION = 1.4826


def smooth(data: Observations, residuals: Floats, shift: float) -> Floats:
    """Find the signal, as genes x positions, in residuals that are genes x rows or NaN."""
    signal = np.zeros((len(residuals), data.width))
    noise = _smooth_courses(data, residuals, shift, signal)
    steady = residuals[:, data.steady]
    if steady.size:
        size = abs(np.nan_to_num(steady))
        variance = np.minimum(noise, (_MAD_TO_DEVIATION * np.median(size, axis=1)) ** 2)
        kept = 1 - _OUTLYING**2 * variance[:, None] / np.maximum(size**2, 1e-30)
        signal[:, data.cuts[-1].stop :] = np.nan_to_num(steady) * np.maximum(kept, 0)
    return signal


def _smooth_courses(data: Observations, residuals: Floats, shift: float, signal: Floats) -> Floats:
    """Fills ``signal``. Returns the noise under which each gene's residuals are most likely."""
    by_length = defaultdict(list)
    for course, rows in enumerate(data.courses):
        by_length[rows.stop - rows.start].append(course)
    stacks = {
        length: np.stack([fill_gaps(residuals[:, data.courses[c]].T).T for c in courses], axis=1)
        for length, courses in by_length.items()
    }
    squares = np.full((len(residuals), len(_LENGTHS), len(_SIGNAL_TO_NOISE)), 1e-30)
    volumes = np.zeros(squares.shape[1:])
    for length, stack in stacks.items():
        for choice, scale in enumerate(_LENGTHS):
            spectrum, basis, _ = _kernel(length, scale)
            variances = 1 + np.outer(spectrum, _SIGNAL_TO_NOISE)
            squares[:, choice] += ((stack @ basis) ** 2).sum(axis=1) @ (1 / variances)
            volumes[choice] += stack.shape[1] * np.log(variances).sum(axis=0)
    count = data.steady.start
    # Replicates tell how much can be noise, which a short course cannot.
    replicates = np.maximum(data.counts[:, :count].mean(axis=1), 1)
    most = np.maximum(_BEYOND_REPLICATES * data.replicate_variance(shift) / replicates, 1e-30)
    noises = np.fmin(squares / count, most[:, None, None])
    deviances = count * np.log(noises) + squares / noises + volumes
    best = deviances.reshape(len(residuals), -1).argmin(axis=1)
    scales, ratios = np.unravel_index(best, volumes.shape)
    for length, stack in stacks.items():
        curves = np.zeros((*stack.shape[:2], PARTS * (length - 1) + 1))
        for choice in np.unique(scales):
            genes = scales == choice
            spectrum, basis, reach = _kernel(length, _LENGTHS[choice])
            ratio = _SIGNAL_TO_NOISE[ratios[genes], None, None]
            curves[genes] = (stack[genes] @ basis * ratio / (1 + ratio * spectrum)) @ reach
        for index, course in enumerate(by_length[length]):
            signal[:, data.cuts[course]] = curves[:, index]
    noise: Floats = noises[np.arange(len(residuals)), scales, ratios]
    return noise


@lru_cache(maxsize=64)
def _kernel(length: int, scale: float) -> tuple[Floats, Floats, Floats]:
    """The Matern 5/2 covariance of the samples as eigenvalues and eigenvectors, and the covariance
    of each eigenvector with every cut."""
    cuts = np.arange(PARTS * (length - 1) + 1) / PARTS
    distance = np.sqrt(5) * abs(np.arange(length)[:, None] - cuts) / scale
    covariance = (1 + distance + distance**2 / 3) * np.exp(-distance)
    spectrum, basis = np.linalg.eigh(covariance[:, ::PARTS])
    return np.maximum(spectrum, 0), basis, basis.T @ covariance
