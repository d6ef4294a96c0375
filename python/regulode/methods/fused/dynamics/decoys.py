"""Candidates that cannot be regulators, but share with the real ones whatever else genes share."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regulode.methods.fused.dynamics.learning import Learner
from regulode.methods.fused.dynamics.terms import Drivers
from regulode.methods.fused.numbers import standardise
from regulode.methods.fused.rows import Rows
from regulode.types import Floats, Indices

FEWEST, MOST = 60, 200
# With fewer genes than this outside the regulators, decoys are made from the regulators instead.
FEWEST_SPARE_GENES = 30
MIXED_GENES = 3


class Decoys(NamedTuple):
    """The decoys of one kind."""

    kind: str
    drivers: Drivers
    genes: Indices
    """Decoys x the genes of which each is made. It is no candidate for those."""


def make_decoys(learner: Learner, random: Generator) -> list[Decoys]:
    """Other genes if the study has enough, which are the best decoys. If not, two imitations.

    A mixture of regulators keeps the programmes and odd samples that they share, but not a single
    gene's shape. A regulator with its courses swapped keeps its shape and what repeats between
    conditions, but no hidden cause.
    """
    rows, regulators = learner.rows, learner.genes
    width, real = len(regulators), learner.regulators
    count = int(np.clip(width, FEWEST, MOST))
    spare = np.setdiff1d(np.arange(rows.means.shape[1]), regulators)
    if len(spare) >= FEWEST_SPARE_GENES:
        genes = np.sort(random.permutation(spare)[:count])
        return [Decoys("genes", learner.drivers(genes), genes[:, None])]
    count, size = min(count, width), min(MIXED_GENES, width)
    parts = np.array([random.choice(width, size, replace=False) for _ in range(count)])
    signs = random.choice(np.array([-1, 1], dtype=np.float32), parts.shape)
    mixed = standardise((real.profiles[:, parts] * signs).sum(2))
    # Among a handful of regulators, a mixture is little else than a copy.
    decoys = [Decoys("mixtures", Drivers(mixed, real.noise[parts].mean(1)), regulators[parts])]
    decoys *= width > 2 * MIXED_GENES
    chosen = random.permutation(width)[:count]
    swapped = swap_courses(rows, real.profiles[:, chosen], random)
    if len(rows.courses) != 1 or not decoys:
        decoys.append(
            Decoys("swaps", Drivers(swapped, real.noise[chosen]), regulators[chosen, None])
        )
    return decoys


def swap_courses(rows: Rows, profiles: Floats, random: Generator) -> Floats:
    """Each profile with every course taken from another course, and its steady states shuffled.

    A lone course is run backwards.
    """
    swapped, courses = profiles.copy(), rows.courses
    swapped[rows.steady] = random.permuted(profiles[rows.steady], axis=0)
    if len(courses) == 1:
        swapped[courses[0]] = profiles[courses[0][::-1]]
    elif courses:
        shifts = random.integers(1, len(courses), profiles.shape[1])
        for number, course in enumerate(courses):
            for shift in np.unique(shifts):
                other = courses[(number + shift) % len(courses)]
                stretched = other[np.linspace(0, len(other) - 1, len(course)).round().astype(int)]
                columns = np.flatnonzero(shifts == shift)
                swapped[np.ix_(course, columns)] = profiles[np.ix_(stretched, columns)]
    return swapped
