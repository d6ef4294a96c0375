"""The course of a stepwise fit: rounds of search, a check of the whole, and its refinement."""

from dataclasses import replace

import numpy as np

from regulode._core import Control
from regulode.arrays import Floats
from regulode.errors import InputError
from regulode.methods.stepwise.coupled import simulate
from regulode.methods.stepwise.layout import PARTS
from regulode.methods.stepwise.options import Options
from regulode.methods.stepwise.refine import refine
from regulode.methods.stepwise.rounds import run_round, with_own_curves
from regulode.methods.stepwise.search import Equations, Search
from regulode.model import Fit
from regulode.notes import note
from regulode.parallel import Block, Result, Runner
from regulode.study import Study

FEWEST_INTERVALS = 4
MOST_TIMES = 2000
"""Of one course. Smoothing costs the cube of it."""


def fit(study: Study, candidates: Floats, options: Options, runner: Runner, seed: int) -> Fit:
    """Nothing in it is random, so ``seed`` has no effect."""
    _check(study)
    search = Search.of(study, candidates, options)
    found = run_round(search, None, runner)
    for _ in range(1, options.rounds):
        found = run_round(search, found, runner)
    whole, diverged = _couple(search, found, runner)
    if diverged and options.saturation:
        note("Together the genes diverged, so each now has a ceiling far above its data.")
        whole, _ = _couple(search, run_round(search, found, runner, unstable=True), runner)
    found, layout = with_own_curves(search, whole, runner), search.layout
    levels = np.where(layout.doses_by_position() == 0, 0, found.curves).T * layout.units
    courses = tuple(levels[cuts][::PARTS] for cuts in layout.cuts)
    result = Fit(
        search.kinetics(found), courses, search.stimuli_of(found), levels[layout.cuts[-1].stop :]
    )
    if pushed := len({stimulus.gene for stimuli in result.stimuli for stimulus in stimuli}):
        note(
            f"Treatments act directly on {pushed:,} of the genes. A simulation leaves them out, "
            "unless it names a course (--course)."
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


def _couple(search: Search, found: Equations, runner: Runner) -> tuple[Equations, bool]:
    """One unit of work, as it cannot be split by gene. Also says whether the system diverged."""
    result = runner.round("All genes together", _couple_task, search, ["all genes"], 1, found)
    refined = replace(found, values=result["values"][0], starts=result["starts"][0])
    return refined, bool(result["diverged"][0])


def _couple_task(search: Search, found: Equations, _: Block, control: Control) -> Result:
    run = simulate(search, found, None, control)
    if search.options.refine:
        found = refine(search, found, run, control)
    diverged = np.array([run.diverged], dtype=np.int8)
    return {"values": found.values[None], "starts": found.starts[None], "diverged": diverged}
