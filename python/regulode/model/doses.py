"""The perturbations of a study, as factors on the production of a model's genes."""

import numpy as np

from regulode.study import Course, Perturbation, Study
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
    """Return the factors of a course's last sample, as its first may be a shared baseline."""
    factors: Floats = sample_factors(study, course.samples[-1][:1])[0]
    return factors


def outside_perturbations(study: Study) -> list[tuple[Perturbation, ...]]:
    """For each sample, its perturbations of genes that the study lacks.

    One that every sample has is the genetic background, and does not count.
    """
    background = set.intersection(*map(set, study.perturbations))
    genes = set(study.genes)
    return [
        tuple(each for each in changes if each.gene not in genes and each not in background)
        for changes in study.perturbations
    ]
