"""The stages of a stepwise fit: rounds of search, ceilings, and the fit of the whole."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.methods.stepwise.joint.fates import with_resting_ends
from regulode.methods.stepwise.joint.whole import make_whole
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.observations import PARTS, has_branches
from regulode.methods.stepwise.search_space import CONSTANTS, Equations, Search
from regulode.methods.stepwise.selection import run_round, with_own_curves
from regulode.methods.stepwise.stepwise_options import Options
from regulode.model import Candidates, Fit
from regulode.notes import note
from regulode.parallel import Runner, check_memory
from regulode.study import Study
from regulode.study.names import some

FEWEST_INTERVALS = 4
MOST_TIMES = 2000
"""A course may have this many times. Smoothing costs the cube of their number."""
_BYTES_PER_VALUE = 600
"""The memory for one gene at one position, mostly for the linearisation of the coupled system."""
_SECONDS_PER_VALUE = 4e-5
"""The time for one gene in one state and one round, with its share of the other stages."""
_WEAK_ORDER = 0.5
_RICH_ROWS = 40
_LEAST_LOSS, _CLEAR_LOSS = 1.0, 20.0
"""Ceilings are rejected if they cost the average gene of a rich study this much deviance, or the
median gene of a smaller study that much."""


def fit(study: Study, candidates: Candidates, options: Options, runner: Runner, seed: int) -> Fit:
    """Fit a model. Nothing in this is random, so ``seed`` has no effect."""
    _check(study)
    extended = with_resting_ends(study) if has_branches(study) else study
    search = Search.of(extended, candidates, options)
    found = run_round(search, None, runner)
    for _ in range(1, options.rounds):
        found = run_round(search, found, runner)
    if options.saturation and not found.bounded:
        found = _bounded_unless_rejected(search, found, runner)
    whole, data = make_whole(search, found, runner), search.data
    contradicted = _contradicted(search, found, whole.equations, runner)
    found = with_own_curves(search, whole.equations, runner)

    levels = np.where(data.doses_by_position() == 0, 0, found.curves).T * data.units
    courses = zip(data.cuts, study.courses, strict=True)
    stimuli = search.stimuli_of(found)
    findings = {
        "bounded": found.bounded,
        "multiple_shooting": whole.shot,
        "lost_fates": int(whole.lost.sum()),
        "stimulated_genes": len({stimulus.gene for pushes in stimuli for stimulus in pushes}),
    }
    _tell(
        findings,
        [course.name for course, lost in zip(study.courses, whole.lost, strict=True) if lost],
    )
    return Fit(
        kinetics=search.kinetics(found),
        courses=tuple(levels[cuts][::PARTS][: len(course.times)] for cuts, course in courses),
        stimuli=stimuli,
        steady=levels[data.cuts[-1].stop :],
        contradicted=contradicted,
        findings=findings,
    )


def fit_seconds(study: Study, candidates: int, options: Options) -> float:
    """A rough forecast. The number of candidates matters little, as few are ever fitted."""
    states = sum(len(course.times) for course in study.courses) + int(np.isnan(study.times).sum())
    return _SECONDS_PER_VALUE * options.rounds * len(study.genes) * states


def _bounded_unless_rejected(search: Search, found: Equations, runner: Runner) -> Equations:
    """Give every gene a ceiling, unless the data clearly follows plain power laws."""
    bounded, noise = run_round(search, found, runner, bounded=True), Noise.after(search.data, found)
    before, after = (
        noise.squares(each.curves[:, search.data.positions]).sum(axis=1) + 1e-9
        for each in (found, bounded)
    )
    losses = noise.effective_rows * np.log(after / before)
    if np.median(noise.effective_rows) >= _RICH_ROWS:
        return found if losses.mean() > _LEAST_LOSS else bounded
    return found if np.median(losses) > _CLEAR_LOSS else bounded


def _contradicted(
    search: Search, found: Equations, final: Equations, runner: Runner
) -> tuple[tuple[int, int], ...]:
    """Find the given edges that are weak in ``final``, and that a free search reverses."""
    weak = abs(np.nan_to_num(final.values[:, CONSTANTS:])) < _WEAK_ORDER
    if not (weak & search.binding).any():
        return ()
    free = replace(
        search,
        signs=search.signs * ~search.binding,
        probabilities=np.where(search.binding, 0.5, search.probabilities),
    )
    orders = run_round(free, found, runner).values[:, CONSTANTS:]
    targets, slots = np.nonzero(weak & search.binding & (orders * search.signs < 0))
    return tuple(zip(targets.tolist(), search.inputs[targets, slots].tolist(), strict=True))


def _tell(findings: Mapping[str, int], lost: list[str]) -> None:
    if findings["multiple_shooting"]:
        note(
            "Together the genes strayed from the data, so they were refitted by multiple shooting."
        )
    if lost:
        note(f"In the model, these branches do not come to rest at their own end: {some(lost)}.")
    if pushed := findings["stimulated_genes"]:
        note(
            f"Treatments act directly on {pushed:,} of the genes. To simulate with those of one "
            "course, name that course."
        )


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
