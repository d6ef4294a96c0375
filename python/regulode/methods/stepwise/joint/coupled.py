"""The search's equations simulated together, and their linearisation."""

from dataclasses import dataclass

import numpy as np

from regulode._core import Control, Linearisation
from regulode.methods.stepwise import stimuli
from regulode.methods.stepwise.joint.fates import is_own_fate
from regulode.methods.stepwise.search_space import Equations, Search
from regulode.model.kinetics import Kinetics, Nudging, SimulationError, Stimuli
from regulode.types import Flags, Floats

_TOLERANCE = 1e-5
"""The relative error of a step. It is far below any noise, and quicker than that of predictions."""


@dataclass(frozen=True, eq=False)
class Run:
    """The coupled system's answer to every experiment."""

    levels: Floats
    """Genes x positions, NaN in an experiment that has no answer."""
    usual: Floats
    """The unperturbed steady state, or NaN if there is none or it was not sought."""
    unstable: bool
    """Whether it diverged anywhere, or fails to rest unperturbed though it should."""
    lost: Flags
    """For each course, whether it is a branch that does not come to rest at its own fate."""
    nudges: Nudging | None
    """How its courses were kept near the data, as positions x genes; None if they ran free."""

    @property
    def faults(self) -> int:
        """The number of ways in which it behaves wrongly, however small its errors are."""
        return self.unstable + int(self.lost.sum())


def simulate(
    search: Search,
    found: Equations,
    near: Run | None,
    control: Control,
    nudges: Nudging | None = None,
    *,
    to_rest: bool = True,
) -> Run:
    """Run every experiment. Without ``to_rest``, no steady state is sought that the data lacks.

    Steady states are sought from those of ``near``, or else from the genes' own fits, so that a
    system with several stays in the one that the data shows.
    """
    data = search.data
    solver = _Solver(search.kinetics(found), data.units, control)
    levels = np.full((data.width, len(search.genes)), np.nan)
    lost = np.zeros(len(data.cuts), dtype=bool)
    for course, pushes in enumerate(search.stimuli_of(found)):
        cuts, doses = data.cuts[course], data.doses[:, course]
        own = nudges and Nudging(nudges.anchors[cuts] * data.units, nudges.gains[cuts])
        times = data.times[course] * data.time_unit
        levels[cuts] = solver.follow(found.starts[:, course], times, doses, pushes, own)
        if data.branches:
            lost[course] = not is_own_fate(data, course, solver.rest(levels[cuts][-1], doses))

    states, usual = slice(data.cuts[-1].stop, None), np.full(len(search.genes), np.nan)
    guesses = (found.curves if near is None else near.levels)[:, states].T
    restless = False
    if len(guesses) or (to_rest and not data.branches):
        if near is None:
            first = np.median(guesses, axis=0) if len(guesses) else found.starts.mean(axis=1)
            usual = solver.rest(first, 1.0)
        else:
            usual = solver.rest(np.nan_to_num(near.usual, nan=1), 1.0)
            # Genes that a perturbation does not reach start at rest, and the solver skips them.
            unreached = np.isclose(guesses, near.usual, rtol=1e-6, atol=0) & np.isfinite(usual)
            guesses = np.where(unreached, usual, guesses)
        # Only an oscillator may fail to rest, and only if it was never seen at rest.
        restless = bool(np.isnan(usual).any()) and (len(guesses) > 0 or "drifts" in solver.failures)
    steady_doses = data.doses.T[len(data.cuts) :]
    for state, guess, doses in zip(levels[states], guesses, steady_doses, strict=True):
        state[:] = usual if (doses == 1).all() else solver.rest(guess, doses)
    return Run(levels.T, usual, restless or "diverges" in solver.failures, lost, nudges)


class _Solver:
    """Solves in gene units, gives NaN where there is no answer, and keeps the reasons."""

    def __init__(self, kinetics: Kinetics, units: Floats, control: Control) -> None:
        self.kinetics, self.units, self.control = kinetics, units, control
        self.failures: set[str] = set()

    def follow(
        self, start: Floats, times: Floats, doses: Floats, pushes: Stimuli, nudges: Nudging | None
    ) -> Floats:
        try:
            levels = self.kinetics.trajectory(
                start * self.units, times, doses, pushes, self.control, nudges, _TOLERANCE
            )
        except SimulationError as error:
            self.failures.add(error.kind)
            levels = np.full((len(times), len(start)), np.nan)
        return np.asarray(levels / self.units)

    def rest(self, start: Floats, doses: Floats | float) -> Floats:
        levels = np.full(len(start), np.nan)
        try:
            if np.isfinite(start).all():
                levels = self.kinetics.steady_state(start * self.units, doses, (), self.control)
        except SimulationError as error:
            self.failures.add(error.kind)
        return np.asarray(levels / self.units)


def linearise(search: Search, found: Equations, run: Run, weights: Floats) -> Linearisation:
    """Differentiate the system along ``run``, for ``weights`` that are genes x positions."""
    data = search.data
    nudges = run.nudges or Nudging(*np.zeros((2, data.width, len(search.genes))))

    def lines(matrix: Floats) -> Floats:
        return np.ascontiguousarray(matrix.T, dtype=float)

    return Linearisation(
        equations={"values": found.values, "inputs": search.inputs, "floors": found.floors},
        path={
            "times": data.times,
            "levels": lines(np.nan_to_num(run.levels, nan=1)),
            "gains": nudges.gains,
            "anchors": nudges.anchors,
            "doses": lines(data.doses_by_position()),
            "stimuli": lines(stimuli.inputs(data, search.windows)),
            "weights": lines(weights),
        },
    )
