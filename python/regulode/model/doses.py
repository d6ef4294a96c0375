"""The experiments of a study, in a model's terms."""

import numpy as np

from regulode.study import Course, Study
from regulode.study.means import mean_of
from regulode.types import Floats, Indices


def sample_factors(study: Study, samples: Indices) -> Floats:
    """Samples x genes: the factor that each sample's perturbations put on production."""
    column = {gene: position for position, gene in enumerate(study.genes)}
    factors = np.ones((len(samples), len(study.genes)))
    for row, sample in enumerate(samples):
        for perturbation in study.perturbations[sample]:
            if perturbation.gene in column:
                factors[row, column[perturbation.gene]] = perturbation.strength
    return factors


def course_factors(study: Study, course: Course) -> Floats:
    """Those of a course's last sample: its first may be a baseline that it shares."""
    factors: Floats = sample_factors(study, course.samples[-1][:1])[0]
    return factors


def course_means(study: Study, course: Course) -> Floats:
    """Times x genes: the mean of the replicates."""
    return np.array([mean_of(study.values[rows]) for rows in course.samples])
