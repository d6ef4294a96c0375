"""The course of a stepwise fit: rounds of search, a check of the whole, and its refinement."""

import numpy as np

from regulode.errors import InputError
from regulode.methods.stepwise.observations import PARTS
from regulode.methods.stepwise.search_space import Search
from regulode.methods.stepwise.selection import run_round, with_own_curves
from regulode.methods.stepwise.stepwise_options import Options
from regulode.methods.stepwise.whole import make_whole
from regulode.model import Fit
from regulode.notes import note
from regulode.parallel import Runner, check_memory
from regulode.study import Study
from regulode.types import Floats

FEWEST_INTERVALS = 4
MOST_TIMES = 2000
"""Of one course. Smoothing costs the cube of it."""
_BYTES_PER_VALUE = 600
"""For one gene at one position, mostly for the linearisation of the coupled system."""


def fit(study: Study, candidates: Floats, options: Options, runner: Runner, seed: int) -> Fit:
    """Nothing in it is random, so ``seed`` has no effect."""
    _check(study)
    search = Search.of(study, candidates, options)
    found = run_round(search, None, runner)
    for _ in range(1, options.rounds):
        found = run_round(search, found, runner)
    found, data = (
        with_own_curves(search, make_whole(search, found, runner), runner),
        search.data,
    )
    levels = np.where(data.doses_by_position() == 0, 0, found.curves).T * data.units
    courses = tuple(levels[cuts][::PARTS] for cuts in data.cuts)
    result = Fit(
        search.kinetics(found), courses, search.stimuli_of(found), levels[data.cuts[-1].stop :]
    )
    if pushed := len({stimulus.gene for stimuli in result.stimuli for stimulus in stimuli}):
        note(
            f"Treatments act directly on {pushed:,} of the genes. To simulate with those of one "
            "course, name that course."
        )
    return result


def _check(study: Study) -> None:
    lengths = [len(course.times) for course in study.courses]
    if (intervals := sum(lengths) - len(lengths)) < FEWEST_INTERVALS:
        raise InputError(
            f"The courses have {intervals} intervals between times in all, and an equation needs "
            f"{FEWEST_INTERVALS} at the very least. Add time points or courses."
        )
    if max(lengths) > MOST_TIMES:
        raise InputError(
            f"A course has {max(lengths):,} times, and stepwise takes {MOST_TIMES:,}. "
            "Thin them, or round the times so that neighbours become replicates."
        )
    positions = PARTS * sum(lengths) + int(np.isnan(study.times).sum())
    values = len(study.genes) * positions
    check_memory(
        _BYTES_PER_VALUE * values,
        "Model fewer genes, or give fewer courses.",
    )
