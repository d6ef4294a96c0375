"""From equations that each fit, to a system that fits when it is simulated as a whole."""

from dataclasses import dataclass, replace

import numpy as np

from regulode._core import Control
from regulode.methods.stepwise.coupled import simulate
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.refine import refine
from regulode.methods.stepwise.search_space import CONSTANTS, Equations, Search
from regulode.methods.stepwise.selection import run_round
from regulode.notes import note
from regulode.parallel import Block, Result, Runner
from regulode.types import Flags, Floats

_ASTRAY = 2 * np.log(1.5)
"""A gene has gone astray if its coupled error is 1.5 times that of its own fit."""


@dataclass(frozen=True, eq=False)
class _Whole:
    equations: Equations
    unstable: bool
    misfits: Floats
    """For each gene, the log of its coupled sum of squares over that of its first own fit."""


def make_whole(search: Search, found: Equations, runner: Runner) -> Equations:
    """Refine the system. If it still goes astray or diverges, also try one that cannot."""
    noise = Noise.after(search.data, found)
    own = _squares(search, noise, found.curves)

    def couple(equations: Equations) -> _Whole:
        result = runner.round("All genes together", _couple, search, ["all genes"], 1, equations)
        refined = replace(equations, values=result["values"][0], starts=result["starts"][0])
        misfits = np.log(_squares(search, noise, result["levels"][0]) / own)
        return _Whole(refined, bool(result["unstable"][0]), misfits)

    best, remarks = couple(found), []
    if best.unstable and search.options.saturation:
        best = couple(run_round(search, found, runner, unstable=True))
        remarks = [
            "Together the genes were unstable, so each now has a ceiling far above its data."
        ]
    if (best.unstable or best.misfits.mean() > _ASTRAY) and search.options.refine:
        ordered, last = _in_order(search, found, (best.misfits > _ASTRAY) | best.unstable)
        other = couple(run_round(ordered, run_round(ordered, last, runner), runner))
        if (other.unstable, other.misfits.mean()) < (best.unstable, best.misfits.mean()):
            best = other
            remarks = [
                "Genes of like profile explained each other in loops that failed when simulated "
                "together. Among them, only earlier genes were allowed to regulate later ones."
            ]
    for remark in remarks:
        note(remark)
    return best.equations


def _couple(search: Search, found: Equations, _: Block, control: Control) -> Result:
    """One unit of work, as it cannot be split by gene."""
    run = simulate(search, found, None, control)
    if search.options.refine:
        found, run = refine(search, found, run, control)
    arrays = {"values": found.values, "starts": found.starts, "levels": run.levels}
    return {name: a[None] for name, a in arrays.items()} | {
        "unstable": np.array([int(run.unstable)])
    }


def _squares(search: Search, noise: Noise, levels: Floats) -> Floats:
    """Over courses and perturbations. One without an answer counts as each gene's mean."""
    logs = np.log2(np.nan_to_num(levels[:, search.data.positions], nan=1) + noise.shift + 1e-9)
    by_row = np.delete(noise.weights * (noise.observed - logs) ** 2, search.data.unperturbed, 1)
    squares: Floats = np.nansum(by_row, axis=1)
    return np.maximum(squares, noise.effective_rows)


def _in_order(search: Search, found: Equations, astray: Flags) -> tuple[Search, Equations]:
    """Without the edges among the genes ``astray`` that run from a later one to an earlier one."""
    moves = [abs(np.diff(np.sqrt(found.curves[:, cuts]), axis=1)) for cuts in search.data.cuts]
    moments = np.concatenate([np.linspace(0, 1, part.shape[1]) for part in moves])
    timing = np.hstack(moves) @ moments / (np.hstack(moves).sum(axis=1) + 1e-30)
    regulators = np.where(search.is_window, 0, search.inputs)
    late = (timing[regulators] >= timing[:, None]) & astray[regulators] & astray[:, None]
    banned, values = late & ~search.is_window, found.values.copy()
    values[:, CONSTANTS:][banned] = np.nan
    return replace(search, probabilities=search.probabilities * ~banned), replace(
        found, values=values, rounds=1
    )
