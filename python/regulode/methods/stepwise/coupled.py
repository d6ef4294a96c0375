"""The search's equations simulated together, and their linearisation."""

from dataclasses import dataclass

import numpy as np

from regulode._core import Control, Linearisation
from regulode.methods.stepwise import stimuli
from regulode.methods.stepwise.search_space import (
    Equations,
    Search,
)
from regulode.model import SimulationError
from regulode.types import Floats


@dataclass(frozen=True, eq=False)
class Run:
    """The coupled system's answer to every experiment."""

    levels: Floats
    """Genes x positions, NaN in an experiment that has no answer."""
    usual: Floats
    """The unperturbed steady state."""
    unstable: bool
    """Whether it diverged anywhere, or fails to rest unperturbed though it should."""


def simulate(search: Search, found: Equations, near: Run | None, control: Control) -> Run:
    """Steady states are sought from those of ``near``, or else from the genes' own fits, so that a
    system with several stays in the one that the data shows."""
    data, kinetics = search.data, search.kinetics(found)
    levels, failures = np.full((data.width, len(search.genes)), np.nan), set()
    for course, pushes in enumerate(search.stimuli_of(found)):
        start, times = (
            found.starts[:, course] * data.units,
            data.times[course] * data.time_unit,
        )
        try:
            levels[data.cuts[course]] = kinetics.trajectory(
                start, times, data.doses[:, course], pushes, control
            )
        except SimulationError as error:
            failures.add(error.kind)

    def rest(start: Floats, doses: Floats) -> Floats:
        try:
            return kinetics.steady_state(start, doses, control=control)
        except SimulationError as error:
            failures.add(error.kind)
            return np.full(len(start), np.nan)

    states = slice(data.cuts[-1].stop, None)
    guesses: Floats
    if near is None:
        guesses = found.curves[:, states].T * data.units
        first = (
            np.median(guesses, axis=0) if len(guesses) else found.starts.mean(axis=1) * data.units
        )
        usual = rest(first, np.ones(len(first)))
    else:
        usual = rest(np.nan_to_num(near.usual, nan=1) * data.units, np.ones(len(search.genes)))
        # Genes that a perturbation does not reach start at rest, and the solver passes them over.
        guesses = near.levels[:, states].T
        unreached = np.isclose(guesses, near.usual, rtol=1e-6, atol=0) & np.isfinite(usual)
        guesses = np.where(unreached, usual, guesses * data.units)
    # Only an oscillator may fail to rest, and only if it was never seen at rest.
    restless = np.isnan(usual).any() and (len(guesses) > 0 or "drifts" in failures)
    for state, guess, doses in zip(
        levels[states], guesses, data.doses.T[len(data.cuts) :], strict=True
    ):
        if (doses == 1).all():
            state[:] = usual
        elif np.isfinite(guess).all():
            state[:] = rest(guess, doses)
    return Run(
        (levels / data.units).T, usual / data.units, bool(restless) or "diverges" in failures
    )


def linearise(search: Search, found: Equations, levels: Floats, weights: Floats) -> Linearisation:
    """Differentiate the system along ``levels``. Both matrices are genes x positions."""
    data = search.data

    def lines(matrix: Floats) -> Floats:
        return np.ascontiguousarray(matrix.T, dtype=float)

    return Linearisation(
        equations={"values": found.values, "inputs": search.inputs, "floors": found.floors},
        path={
            "times": data.times,
            "levels": lines(np.nan_to_num(levels, nan=1)),
            "gains": lines(np.zeros_like(levels)),
            "anchors": lines(np.zeros_like(levels)),
            "doses": lines(data.doses_by_position()),
            "stimuli": lines(stimuli.inputs(data, search.windows)),
            "weights": lines(weights),
        },
    )
