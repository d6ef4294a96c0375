"""From equations that each fit, to a system that fits when it is simulated as a whole."""

from dataclasses import dataclass, replace

import numpy as np

from regulode._core import Control
from regulode.methods.stepwise.joint.coupled import simulate
from regulode.methods.stepwise.joint.objective import Objective, Point, by_slot
from regulode.methods.stepwise.joint.shooting import neutral, shoot
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.search_space import Equations, Search
from regulode.methods.stepwise.selection import run_round
from regulode.parallel import Block, Result, Runner, Task
from regulode.types import Flags, Floats

_TRIALS = 16
_DEVIATIONS = (0.2, 3, 0.2, 0.5, 0.5, 0.5)
"""How far each constant, and then any order, is expected to move from the gene's own fit."""
_ASTRAY = 2 * np.log(1.5)
"""A gene has gone astray if its coupled error is 1.5 times that of its own fit."""
_CLEARLY_BETTER = 2 * np.log(1.15)
"""Multiple shooting has more edges to choose from, so it has to lower the error by this much."""


@dataclass(frozen=True, eq=False)
class Whole:
    """Equations, and how they behave together."""

    equations: Equations
    unstable: bool
    lost: Flags
    """For each course, whether it is a branch that does not come to rest at its own fate."""
    misfits: Floats
    """For each gene, the log of its coupled sum of squares over that of its first own fit."""
    shot: bool
    """Whether they come from multiple shooting."""

    @property
    def faults(self) -> int:
        """The number of ways in which they behave wrongly, however small their errors are."""
        return self.unstable + int(self.lost.sum())

    @property
    def astray(self) -> bool:
        """Whether the system fits much worse than its genes did alone."""
        return bool(self.faults or self.misfits.mean() > _ASTRAY)


def make_whole(search: Search, found: Equations, runner: Runner) -> Whole:
    """Refine the system. If it still diverges or goes astray, try the remedies for that."""
    noise, options = Noise.after(search.data, found), search.options
    own = _squares(search, noise, found.curves)

    def couple(equations: Equations, task: Task = _refine) -> Whole:
        label = "Multiple shooting" if task is _shoot else "All genes together"
        result = runner.round(label, task, search, ["all genes"], 1, equations)
        refined = replace(equations, values=result["values"][0], starts=result["starts"][0])
        misfits = np.log(_squares(search, noise, result["levels"][0]) / own)
        return Whole(
            refined, bool(result["unstable"][0]), result["lost"][0], misfits, task is _shoot
        )

    def better(best: Whole, other: Whole, margin: float) -> Whole:
        rival = other.faults, other.misfits.mean() + margin
        return other if rival < (best.faults, best.misfits.mean()) else best

    best = couple(found)
    if best.unstable and options.saturation and not found.bounded:
        found = run_round(search, found, runner, bounded=True)
        best = couple(found)
    if best.astray and options.refine and not search.data.many_perturbations:
        best = better(best, couple(found, _shoot), _CLEARLY_BETTER)
        # The way along a branch is seldom followed closely, so only a lost fate earns a second try.
        if best.faults if search.data.branches else best.astray:
            best = better(best, couple(neutral(search, found), _shoot), _CLEARLY_BETTER)
    return best


def _refine(search: Search, found: Equations, _: Block, control: Control) -> Result:
    """Fit all genes together. This is one unit of work, as it cannot be split by gene."""
    point = Point(found, simulate(search, found, None, control))
    if search.options.refine:
        noise = Noise.together(search.data, found, point.run.levels)
        objective = Objective(search, found, by_slot(search, _DEVIATIONS), noise, control)
        point = objective.descend(point, _TRIALS)
    return _result(point)


def _shoot(search: Search, found: Equations, _: Block, control: Control) -> Result:
    return _result(shoot(search, found, control))


def _result(point: Point) -> Result:
    found, run = point
    arrays = {"values": found.values, "starts": found.starts, "levels": run.levels}
    arrays |= {"unstable": np.array(run.unstable), "lost": run.lost}
    return {name: array[None] for name, array in arrays.items()}


def _squares(search: Search, noise: Noise, levels: Floats) -> Floats:
    """Sum over courses and perturbations. One without an answer counts as each gene's mean."""
    by_row = noise.squares(np.nan_to_num(levels[:, search.data.positions], nan=1))
    squares: Floats = np.delete(by_row, search.data.unperturbed, 1).sum(axis=1)
    return np.maximum(squares, noise.effective_rows)
