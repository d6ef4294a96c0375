"""Cross-validation: whether the model predicts each gene in experiments that it has not seen.

The study is split into folds, the method is run without each, and the result has to beat every
guess that needs no regulation: no change, a return to the usual level, and the other courses.
That alone says little of knockouts, so the refits must also agree with the model on those.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from regulode.api.fitting import holdout
from regulode.api.fitting.agreement import disagreement
from regulode.api.fitting.holdout import Held
from regulode.errors import InputError
from regulode.model import Fit, Kinetics, SimulationError, Stimulus
from regulode.model.doses import course_factors, sample_factors
from regulode.model.reliability import FAILS, PASSES, UNREGULATED, UNTESTED, Validation
from regulode.notes import note, silenced
from regulode.study import Course, Study
from regulode.study.means import fill_gaps, mean_of, replicate_means
from regulode.study.names import counted
from regulode.types import Floats

FOLDS = 3
_MOST_GENES_FOR_ALL_FOLDS = 300
"""A larger model is tested on one fold, which takes about as long as its fit."""
_FEWEST_TIMES = 6
"""A course needs this many for a third of them to be left out."""
_REPEATS = 0.7
"""Courses that have this share of their change in common are repeats of one experiment."""
_RETURN_RATES = (0.0, 1.0, 3.0, 10.0, 30.0, 1e9)
"""How fast a gene may return to its usual level in a baseline, per length of the test."""
_MOST_ERROR = 0.95
"""To pass, a gene's error has to be below this share of the best baseline's."""
_LEAST_EVIDENCE = 4.0
"""Twice its log likelihood ratio has to reach this too, so that few values do not pass by luck."""
_MOST_DISAGREEMENT = 0.5

Reduce = Callable[[Study], Study]


@dataclass(frozen=True, eq=False)
class _Fold:
    """Whole experiments to leave out, or else a stretch of times in each course."""

    held: list[Held] = field(default_factory=list)
    stretches: dict[int, range] = field(default_factory=dict)

    def reduce(self, study: Study) -> Study:
        """Remove what is left out. Hidden times stay as missing values, so no treatment shifts."""
        values = study.values.copy()
        for course, steps in self.stretches.items():
            values[np.concatenate(study.courses[course].samples[steps.start : steps.stop])] = np.nan
        return holdout.without(replace(study, values=values), self.held)


def validate(study: Study, whole: Fit, refit: Callable[[Reduce], Fit]) -> Validation:
    """Test the method that gave ``whole``. ``refit`` runs it on a study reduced by its argument."""
    folds, tested, refits = _folds(study), [], []
    trials: list[Floats] = []
    if folds:
        note(f"Testing the model: {counted(len(folds), 'refit')} without part of the data.")
    for fold in folds:
        try:
            with silenced():
                found = refit(fold.reduce)
        except InputError:
            continue  # What is left is too little for the method.
        trials += _trials(study, fold, found, whole)
        tested.append(fold)
        refits.append(found.kinetics)
    return Validation(_describe(study, tested), _judge(study, trials, whole.kinetics, refits))


def count_folds(study: Study) -> int:
    """The number of refits that `validate` will make."""
    return len(_folds(study))


def _folds(study: Study) -> list[_Fold]:
    perturbed = defaultdict(list)
    for sample in np.flatnonzero(np.isnan(study.times)):
        if genes := sorted({each.gene for each in study.perturbations[sample]} & {*study.genes}):
            perturbed[genes[0]].append(sample)
    none = np.zeros(0, dtype=int)
    units = [Held("", courses, none) for courses in _distinct_courses(study)]
    units += [
        Held(gene, (), np.array(perturbed[gene])) for gene in study.genes if gene in perturbed
    ]
    folds = [_Fold(units[first::FOLDS]) for first in range(min(FOLDS, len(units)))]
    if len(units) < FOLDS and (stretches := _stretches(study)):
        folds.append(_Fold(stretches=stretches))
    return folds if len(study.genes) <= _MOST_GENES_FOR_ALL_FOLDS else folds[:1]


def _distinct_courses(study: Study) -> list[tuple[int, ...]]:
    """Group the courses that are one experiment, and list the groups that can be spared."""
    if study.time_unit == "pseudotime":
        return []  # No other branch tells of a branch's fate.
    groups = defaultdict(list)
    for index, course in enumerate(study.courses):
        groups[course.condition, study.perturbations[course.samples[-1][0]]].append(index)
    if len(groups) >= FOLDS:
        return [tuple(courses) for courses in groups.values()]
    if len(study.courses) >= FOLDS and not all(_are_repeats(study, c) for c in groups.values()):
        return [(index,) for index in range(len(study.courses))]
    mutants = [tuple(courses) for (_, changes), courses in groups.items() if changes]
    return mutants if len(mutants) < len(groups) else []


def _are_repeats(study: Study, courses: list[int]) -> bool:
    first = study.courses[courses[0]]
    levels = np.array([_at(study, study.courses[c], first.times - first.times[0]) for c in courses])
    changes = np.sqrt(levels / np.fmax(mean_of(study.values), 1e-300))
    changes -= changes.mean(axis=(0, 1))
    return bool((changes.mean(axis=0) ** 2).mean() >= _REPEATS * (changes**2).mean())


def _stretches(study: Study) -> dict[int, range]:
    """Choose the last third of each course, or the middle third of a branch, which ends at rest."""
    lengths = {i: len(course.times) for i, course in enumerate(study.courses)}
    ends = {i: n - n // 3 * (study.time_unit == "pseudotime") for i, n in lengths.items()}
    return {i: range(ends[i] - n // 3, ends[i]) for i, n in lengths.items() if n >= _FEWEST_TIMES}


def _trials(study: Study, fold: _Fold, found: Fit, whole: Fit) -> Iterator[Floats]:
    """For each test, (observed, predicted, then each baseline) x rows x genes."""
    seen = fold.reduce(study)
    usual = mean_of(seen.values, 0)
    for course, steps in fold.stretches.items():
        stimuli = found.stimuli[course] if found.stimuli else ()
        yield _course_trial(study, course, steps, found, stimuli, [seen.courses[course]], seen)
    for course in (course for each in fold.held for course in each.courses):
        # An unseen treatment is given as the whole study shows it, and its targets are not judged.
        stimuli = whole.stimuli[course] if whole.stimuli else ()
        steps = range(1, len(study.courses[course].times))
        trial = _course_trial(study, course, steps, found, stimuli, list(seen.courses), seen)
        trial[0][:, [stimulus.gene for stimulus in stimuli]] = np.nan
        yield trial
    if (resting := np.isnan(seen.times)).any():
        usual = np.median(np.where(np.isnan(seen.values), usual, seen.values)[resting], axis=0)
    for sample in (sample for each in fold.held for sample in each.steady):
        factors = sample_factors(study, np.array([sample]))[0]
        try:
            predicted = found.kinetics.steady_state(np.maximum(usual, 0), factors)
        except SimulationError:
            predicted = np.full(len(factors), np.nan)
        observed = np.where(factors == 1, study.values[sample], np.nan)
        yield np.array([observed, predicted, *[usual] * (len(_RETURN_RATES) + 1)])[:, None]


def _course_trial(
    study: Study,
    index: int,
    steps: range,
    found: Fit,
    stimuli: tuple[Stimulus, ...],
    others: list[Course],
    seen: Study,
) -> Floats:
    """Predict ``steps`` of a course from the observed state before them."""
    course, usual = study.courses[index], mean_of(seen.values, 0)
    levels = replicate_means(study.values, course.samples[steps.start - 1 : steps.stop])
    times = course.times[steps.start - 1 : steps.stop] - course.times[0]
    start = np.maximum(np.where(np.isnan(levels[0]), usual, levels[0]), 0)
    factors = course_factors(study, course)
    acting = [s._replace(until=s.until - times[0]) for s in stimuli if s.until > times[0]]
    try:
        predicted = found.kinetics.trajectory(start, times, factors, acting)
    except SimulationError:
        predicted = np.full_like(levels, np.nan)
    elapsed = ((times - times[0]) / (times[-1] - times[0]))[:, None]
    returns = [usual + (start - usual) * np.exp(-rate * elapsed) for rate in _RETURN_RATES]
    alike = np.mean([_at(seen, other, times) for other in others], axis=0)
    return np.array([np.where(factors == 1, levels, np.nan), predicted, *returns, alike])[:, 1:]


def _at(study: Study, course: Course, elapsed: Floats) -> Floats:
    """Interpolate a course's levels at these times since its start."""
    levels = np.maximum(fill_gaps(replicate_means(study.values, course.samples)), 0)
    return np.transpose([np.interp(elapsed, course.times - course.times[0], y) for y in levels.T])


def _judge(
    study: Study, trials: list[Floats], model: Kinetics, refits: list[Kinetics]
) -> pd.DataFrame:
    nothing = np.zeros((3 + len(_RETURN_RATES), 0, len(study.genes)))
    observed, *guesses = np.concatenate([nothing, *trials], axis=1)
    scale = np.sqrt(mean_of(study.values**2))
    own, *baselines = ((guess - observed) ** 2 / np.fmax(scale, 1e-150) ** 2 for guess in guesses)
    # A simulation that has no answer counts as twice as far off as no change.
    error = np.sqrt(mean_of(np.where(np.isnan(own), 4 * baselines[0], own)))
    baseline = np.sqrt(np.min([mean_of(squares) for squares in baselines], axis=0))
    counts = np.isfinite(observed).sum(axis=0)
    most = np.minimum(_MOST_ERROR, np.exp(-_LEAST_EVIDENCE / 2 / np.maximum(counts, 1)))
    apart = disagreement(study, model, refits)
    regulated = ((model.g != model.h) & ~np.eye(len(model), dtype=bool)).any(axis=1)
    passes = (error < most * baseline) & (apart < _MOST_DISAGREEMENT)
    verdict = np.select([~regulated, counts == 0, passes], [UNREGULATED, UNTESTED, PASSES], FAILS)
    columns = {
        "error": error,
        "baseline_error": baseline,
        "disagreement": apart,
        "verdict": verdict,
    }
    return pd.DataFrame(columns, index=list(study.genes))


def _describe(study: Study, folds: list[_Fold]) -> str:
    held = [each for fold in folds for each in fold.held]
    courses, genes = sum(len(each.courses) for each in held), sum(bool(e.name) for e in held)
    stretch = "the middle of each branch" if study.time_unit == "pseudotime" else "late times"
    parts = [f"the perturbations of {counted(genes, 'gene')}"] * bool(genes)
    parts += [counted(courses, "course")] * bool(courses)
    return " and ".join(parts + [stretch] * any(fold.stretches for fold in folds))
