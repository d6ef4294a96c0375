"""Whether refits on part of the data predict the same knockouts as the model does."""

from collections.abc import Sequence

import numpy as np

from regulode.model import Kinetics, SimulationError
from regulode.study import Study
from regulode.study.means import mean_of
from regulode.types import Floats

_MOST_KNOCKOUTS = 60
"""In a larger model, each knockout removes several genes."""
_LENGTHS = np.linspace(0, 3, 13)
"""The times of a knockout's course, in lengths of the study. Those from 1 on are averaged."""
_LOW = 0.1
"""This share of its unperturbed level is added to a gene, so that vanishing is a finite change."""
_TOLERANCE = 1e-4


def disagreement(study: Study, model: Kinetics, refits: Sequence[Kinetics]) -> Floats:
    """For each gene, how far the refits' knockout responses are from the model's.

    That is the median refit's squared difference, as a share of the model's own squared response.
    It is NaN for a gene that responds to no knockout.
    """
    if not refits:
        return np.full(len(model), np.nan)
    own = _responses(study, model)
    differences = [((_responses(study, refit) - own) ** 2).sum(axis=0) for refit in refits]
    size = (own**2).sum(axis=0)
    return np.asarray(np.median(differences, axis=0) / np.where(size > 1e-6, size, np.nan))


def _responses(study: Study, kinetics: Kinetics) -> Floats:
    """Knockouts x genes: log fold changes, and 0 for a gene's own knockout or with no answer."""
    firsts = mean_of(study.values[np.concatenate([course.samples[0] for course in study.courses])])
    start = np.maximum(np.where(np.isnan(firsts), mean_of(study.values, 0), firsts), 0)
    times = _LENGTHS * max(np.ptp(course.times) for course in study.courses)

    def levels(factors: Floats) -> Floats:
        try:
            path = kinetics.trajectory(start, times, factors, tolerance=_TOLERANCE)
        except SimulationError:
            return np.full(len(start), np.nan)
        return np.asarray(path[_LENGTHS >= 1].mean(axis=0))

    groups = np.arange(len(start)) % _MOST_KNOCKOUTS
    present = groups != np.unique(groups)[:, None]
    usual = np.maximum(levels(np.ones(len(start))), 1e-6 * kinetics.unit)
    ratios = np.array([levels(factors) for factors in present]) / usual
    return np.asarray(np.nan_to_num(np.log((ratios + _LOW) / (1 + _LOW))) * present)
