"""Smooth courses with their bands, and when each peaks and sets in."""

from typing import NamedTuple

import numpy as np

from regulode.types import Floats, Indices

_AMPLITUDES = np.geomspace(0.03, 1e6, 60)
"""The variances that a course may have, over that of its noise."""


class Curves(NamedTuple):
    """Times x regulators: the change, and its standard error."""

    change: Floats
    error: Floats


def smoothed(change: Floats, scores: Floats, variance: Floats) -> Curves:
    """The course that ``change`` (times x samples) takes from ``scores`` (samples x regulators).

    It is the posterior mean of a Gaussian process with each regulator's most likely amplitude,
    given its noise ``variance``. So a clear course is left as measured, and noise is flattened.
    The process runs over the order of the times, since people sample densely where change is fast.
    """
    raw, noise = change @ scores, change @ change.T
    # The posterior's own error would overlook how smoothing blunts a sharp change.
    error = np.sqrt(np.outer(np.diag(noise), variance))
    if len(change) == 1 or np.isnan(variance).any():
        return Curves(raw, error)
    steps = np.abs(np.subtract.outer(*[np.arange(len(change))] * 2))
    distance = np.sqrt(3) * steps / max(len(change) / 4, 1.5)
    prior = (1 + distance) * np.exp(-distance)
    free = np.asarray(change.any(axis=1))
    if not free[0]:
        prior = prior - prior[0] - prior[:, :1] + 1
    # In this basis the noise is white and the prior is diagonal.
    root = np.linalg.cholesky(noise[free][:, free] + 1e-12 * np.eye(free.sum()))
    white = np.linalg.inv(root)
    spectrum, axes = np.linalg.eigh(white @ prior[free][:, free] @ white.T)
    parts = axes.T @ white @ raw[free]
    totals = 1 + np.outer(_AMPLITUDES, spectrum.clip(0))
    deviance = np.log(totals).sum(axis=1)[:, None] + (1 / totals) @ (parts**2 / variance)
    kept = (1 - 1 / totals[deviance.argmin(axis=0)]).T
    back = np.zeros((len(change), len(parts)))
    back[free] = root @ axes
    return Curves(back @ (kept * parts), error)


def peaks(change: Floats) -> Indices:
    """For each regulator, the position of the time at which its change is largest."""
    return np.asarray(np.abs(change).argmax(axis=0))


def onsets(times: Floats, change: Floats) -> Floats:
    """For each regulator, when it first gets half of the way to its peak."""
    columns = np.arange(change.shape[1])
    peak = change[peaks(change), columns]
    share = change / np.where(peak != 0, peak, 1)
    after = (share >= 0.5).argmax(axis=0)
    before = np.maximum(after - 1, 0)
    low, high = share[before, columns], share[after, columns]
    between = (0.5 - low) / np.where(after > 0, high - low, np.inf)
    return np.asarray(times[before] + between * (times[after] - times[before]))
