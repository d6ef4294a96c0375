"""The search's equations simulated together, and their linearisation."""

from dataclasses import dataclass

import numpy as np

from regulode._core import Control
from regulode.methods.stepwise.search_space import (
    BASAL,
    CONSTANTS,
    DECAY,
    LEVEL,
    RATE,
    SATURATION,
    Equations,
    Search,
)
from regulode.model import SimulationError
from regulode.types import Floats, Indices

_LOWEST = 1e-6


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


class Linearisation:
    """How each gene's rate of change depends on its level, its regulators and its parameters."""

    def __init__(self, search: Search, found: Equations, levels: Floats) -> None:
        self.data = data = search.data
        size, values = len(search.genes), np.nan_to_num(found.values)
        levels = np.maximum(np.nan_to_num(levels, nan=1), _LOWEST)
        owners, slots = np.nonzero(np.isfinite(found.values))
        is_input = slots >= CONSTANTS
        targets, orders = owners[is_input], values[owners, slots][is_input]
        sources = search.inputs[targets, slots[is_input] - CONSTANTS]
        inputs = search.input_values(levels, found.floors)[sources]

        rate, level, decay, basal, saturation = values.T[:CONSTANTS, :, None]
        drive = level + np.zeros_like(levels)
        np.add.at(drive, targets, orders[:, None] * inputs)
        power = 2 ** np.minimum(drive, 40)
        doses = data.doses_by_position()
        supply, lost = 2**rate * doses, 2**rate * levels**decay * (doses > 0)
        by_log_power = supply * power / (1 + power * saturation) ** 2
        by_constant = {
            RATE: np.log(2) * (supply * (basal + power / (1 + power * saturation)) - lost),
            LEVEL: np.log(2) * by_log_power,
            DECAY: -lost * np.log(levels),
            BASAL: supply,
            SATURATION: -by_log_power * power,
        }
        self.by_parameter = np.empty((len(owners), data.width))
        for slot, effects in by_constant.items():
            self.by_parameter[slots == slot] = effects[owners[slots == slot]]
        self.by_parameter[is_input] = np.log(2) * by_log_power[targets] * inputs
        is_edge = sources < size
        self.owners, self.targets, self.sources = owners, targets[is_edge], sources[is_edge]
        felt = (levels > found.floors[:, None]) / levels
        self.by_edge = by_log_power[self.targets] * orders[is_edge, None] * felt[self.sources]
        self.decay = 2**rate * decay * levels ** (decay - 1)

    def structure(self) -> list[list[int]]:
        def bounds(genes: Indices) -> list[int]:
            return [*np.searchsorted(genes, np.arange(len(self.decay) + 1))]

        cuts = [0, *(span.stop for span in self.data.cuts)]
        return [bounds(self.owners), bounds(self.targets), self.sources.tolist(), cuts]

    def courses(self) -> list[Floats]:
        """Each step is solved exactly for coefficients that are the mean of its two ends."""
        end = self.data.cuts[-1].stop

        def middle(matrix: Floats) -> Floats:
            by_cut = matrix[:, :end].T
            return (by_cut + np.roll(by_cut, 1, axis=0)) / 2

        lengths = np.concatenate([np.diff(times, prepend=0) for times in self.data.times])
        decay = middle(self.decay)
        lost = -np.expm1(-decay * lengths[:, None])
        reach = lost / decay
        edges = middle(self.by_edge) * reach[:, self.targets]
        return [1 - lost, edges, middle(self.by_parameter) * reach[:, self.owners]]

    def steady(self) -> list[Floats]:
        states = slice(self.data.cuts[-1].stop, None)
        decay = self.decay[:, states]
        edges = self.by_edge[:, states] / decay[self.targets]
        return [edges, self.by_parameter[:, states] / decay[self.owners]]
