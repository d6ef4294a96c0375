"""Names a method's result, and measures how well it fits, gene by gene and as a whole."""

import numpy as np
import pandas as pd

from regulode.api.saved_model import SSystem
from regulode.model import Fit, Observed, SimulationError
from regulode.model.doses import course_factors, outside_perturbations
from regulode.notes import note
from regulode.study import Study
from regulode.study.means import mean_of, replicate_means
from regulode.study.names import counted, some
from regulode.types import Floats

MOST_KEPT_VALUES = 200_000
"""Of observed data in a model. Later courses keep their first and last times only."""
_POOR_R2 = 0.3


def assess(study: Study, fit: Fit) -> SSystem:
    means = [replicate_means(study.values, course.samples) for course in study.courses]
    courses = _observed(study, fit, means)
    outside = outside_perturbations(study)
    firsts = np.array([levels[0] for levels in means])
    wild = [not outside[course.samples[0][0]] for course in study.courses]
    start = mean_of(firsts[wild] if any(wild) else firsts)
    start = np.maximum(np.where(np.isnan(start), mean_of(study.values), start), 0)
    model = SSystem(
        genes=study.genes,
        kinetics=fit.kinetics,
        start=np.nan_to_num(start),
        duration=max(float(course.times[-1] - course.times[0]) for course in study.courses),
        time_unit=study.time_unit,
        quality=_quality(study, fit, np.vstack(means), courses),
        courses=courses,
        contradicted=tuple((study.genes[j], study.genes[i]) for i, j in fit.contradicted),
    )
    _warn(model)
    return model


def _observed(study: Study, fit: Fit, means: list[Floats]) -> tuple[Observed, ...]:
    courses, room = [], MOST_KEPT_VALUES
    for index, (course, levels) in enumerate(zip(study.courses, means, strict=True)):
        count = min(len(levels), max(room // len(study.genes), 2))
        kept = np.linspace(0, len(levels) - 1, count).round().astype(int)
        room -= count * len(study.genes)
        factors = course_factors(study, course)
        courses.append(
            Observed(
                name=course.name,
                times=course.times[kept],
                levels=levels[kept],
                start=fit.courses[index][0],
                factors={study.genes[i]: float(factors[i]) for i in np.flatnonzero(factors != 1)},
                condition=course.condition,
                stimuli=fit.stimuli[index] if fit.stimuli else (),
            )
        )
    return tuple(courses)


def _quality(study: Study, fit: Fit, observed: Floats, kept: tuple[Observed, ...]) -> pd.DataFrame:
    """Measure each gene's fit over the time courses in which it is not knocked out."""
    factors = [course_factors(study, course) for course in study.courses]
    absent = np.repeat(np.array(factors) == 0, [len(c.times) for c in study.courses], axis=0)
    observed = np.where(absent, np.nan, observed)
    try:
        together = np.vstack(
            [
                fit.kinetics.trajectory(own.start, course.times, doses, own.stimuli)
                for course, own, doses in zip(study.courses, kept, factors, strict=True)
            ]
        )
    except SimulationError:
        together = np.full_like(observed, np.nan)
    size, spread = mean_of(observed**2), mean_of((observed - mean_of(observed)) ** 2)
    size[size == 0], spread[spread == 0] = np.nan, np.nan
    alone = mean_of((np.vstack(fit.courses) - observed) ** 2)
    columns = {
        "error": np.sqrt(alone / size),
        "r2": 1 - alone / spread,
        "coupled_error": np.sqrt(mean_of((together - observed) ** 2) / size),
    }
    return pd.DataFrame(columns, index=list(study.genes))


def _warn(model: SSystem) -> None:
    assert model.quality is not None
    if pairs := [f"{regulator} -> {target}" for regulator, target in model.contradicted]:
        note(
            f"The data suggests the opposite of the given sign for {counted(len(pairs), 'edge')}: "
            f"{some(pairs, 10)}. A given sign is never reversed, so they are weak or absent."
        )
    if len(model.genes) > 1 and model.edges.empty:
        note(
            "The data supports no regulation, so a knockout will change no other gene. Give more "
            "courses or knockouts, or edges that you trust (--edges)."
        )
    if poor := int((model.quality["r2"] < _POOR_R2).sum()):
        note(
            f"For {poor:,} of {len(model.genes):,} genes the fit explains under {_POOR_R2:.0%} of "
            "the variance in time: they barely change, or their regulators are missing."
        )
    try:
        model.simulate(steady_state=True)
    except SimulationError as error:
        note(
            "Left unperturbed, the fitted model has no steady state: "
            f"{model.genes[error.gene]} {error.kind}."
        )
