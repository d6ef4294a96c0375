"""Experiments that a fit does not see, and how well the model predicts them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.model import Model, SimulationError
from regulode.model.doses import course_factors, sample_factors
from regulode.model.scenario import Genes, listed
from regulode.study import Course, Study
from regulode.study.means import mean_of, replicate_means
from regulode.study.names import match_names, some
from regulode.types import Floats, Indices


@dataclass(frozen=True, eq=False)
class Held:
    """The courses and the steady states that one name stands for."""

    name: str
    courses: tuple[int, ...]
    steady: Indices
    """The rows of the steady states."""


def choose(study: Study, names: Genes) -> list[Held]:
    """A name is a course's, a condition's, or that of a gene, for every sample that perturbs it."""
    known = [*(course.name for course in study.courses), *study.conditions]
    held = [_find(study, name) for name in dict.fromkeys(listed(names, known))]
    if len({course for each in held for course in each.courses}) == len(study.courses):
        raise InputError("--hold-out leaves no time course to fit. Hold out fewer.")
    return held


def without(study: Study, held: list[Held]) -> Study:
    """Remove the ``held`` experiments. A baseline that a remaining course shares stays in."""
    if not held:
        return study
    dropped = {course for each in held for course in each.courses}
    courses = [course for i, course in enumerate(study.courses) if i not in dropped]
    steady = np.setdiff1d(_steady(study), np.concatenate([each.steady for each in held]))
    kept = np.union1d(steady, np.concatenate([rows for c in courses for rows in c.samples]))
    return replace(
        study,
        values=study.values[kept],
        times=study.times[kept],
        samples=tuple(study.samples[i] for i in kept),
        conditions=tuple(study.conditions[i] for i in kept),
        batches=tuple(study.batches[i] for i in kept),
        series=tuple(study.series[i] for i in kept),
        perturbations=tuple(study.perturbations[i] for i in kept),
        courses=tuple(
            replace(course, samples=tuple(np.searchsorted(kept, rows) for rows in course.samples))
            for course in courses
        ),
    )


def errors(model: Model, study: Study, held: list[Held]) -> pd.DataFrame:
    """Root mean squares, each gene's as a share of its own, over the genes not perturbed.

    "No change" is a course's first state, or for a steady state the observed wild type.
    """
    seen = without(study, held)
    scale = np.sqrt(mean_of(seen.values**2))
    wild = [sample for sample in _steady(seen) if not seen.perturbations[sample]]
    usual = mean_of(seen.values[wild])
    usual = np.where(np.isnan(usual), model.start, usual)
    rows = []
    for each in held:
        trials = [_course_trial(model, study, study.courses[course]) for course in each.courses]
        trials += [_steady_trial(model, study, sample, usual) for sample in each.steady]
        observed, *guesses = (np.vstack(parts) for parts in zip(*trials, strict=True))
        known = np.isfinite(observed) & (scale > 0)
        misses = ((guess - observed) / np.where(scale > 0, scale, 1) for guess in guesses)
        rows.append(
            [
                np.sqrt(mean_of(miss[known] ** 2)) if np.isfinite(miss[known]).all() else np.nan
                for miss in misses
            ]
        )
    return pd.DataFrame(rows, [each.name for each in held], ["error", "no_change_error"])


def _course_trial(model: Model, study: Study, course: Course) -> tuple[Floats, Floats, Floats]:
    """What was observed after the first time, the prediction, and no change."""
    levels, factors = replicate_means(study.values, course.samples), course_factors(study, course)
    start = np.maximum(np.where(np.isnan(levels[0]), model.start, levels[0]), 0)
    observed = np.where(factors == 1, levels[1:], np.nan)
    # A treatment is known only from other courses of its condition.
    several = len({other.condition for other in study.courses}) > 1
    alike = [c for c in model.courses if several and c.condition == course.condition]
    stimuli = alike[0].stimuli if alike else ()
    try:
        predicted = model.kinetics.trajectory(start, course.times, factors, stimuli)[1:]
    except SimulationError:
        predicted = np.full_like(observed, np.nan)
    return observed, predicted, np.broadcast_to(start, observed.shape)


def _steady_trial(
    model: Model, study: Study, sample: int, usual: Floats
) -> tuple[Floats, Floats, Floats]:
    factors = sample_factors(study, np.array([sample]))[0]
    try:
        predicted = model.kinetics.steady_state(model.start, factors)
    except SimulationError:
        predicted = np.full(len(factors), np.nan)
    return np.where(factors == 1, study.values[sample], np.nan), predicted, usual


def _steady(study: Study) -> Indices:
    return np.flatnonzero(np.isnan(study.times))


def _find(study: Study, name: str) -> Held:
    def labels(sample: int) -> list[str]:
        return [change.gene for change in study.perturbations[sample]]

    of_courses = [
        [
            course.name,
            course.name.removeprefix("series "),
            course.condition,
            *labels(course.samples[-1][0]),
        ]
        for course in study.courses
    ]
    steady = _steady(study)
    of_steady = [[study.conditions[sample], *labels(sample)] for sample in steady]
    known = sorted({label for each in of_courses + of_steady for label in each} - {""})
    if (found := match_names([name], known)[0]) < 0:
        perturbed = some([gene for sample in range(len(study.samples)) for gene in labels(sample)])
        raise InputError(
            f"--hold-out {name} is not a course, a condition or a perturbed gene. The courses are "
            f"{some([course.name for course in study.courses], 6)}"
            + (f", and the perturbed genes {perturbed}." if perturbed else ".")
        )
    courses = tuple(i for i, each in enumerate(of_courses) if known[found] in each)
    return Held(known[found], courses, steady[[known[found] in each for each in of_steady]])
