"""The rounds of the search. Each fits every gene to the regulators that the last one left."""

from dataclasses import dataclass

import numpy as np

from regulode._core import Control, search_structures
from regulode.arrays import Flags, Floats, Indices
from regulode.methods.stepwise import stimuli
from regulode.methods.stepwise.layout import Layout
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.options import Options
from regulode.methods.stepwise.smoothing import smooth
from regulode.model.experiments import mean_of
from regulode.parallel import Block, Result, Runner

RATE, LEVEL, DECAY, BASAL, SATURATION, CONSTANTS = range(6)
"""The slots of an equation (rust/core/src/stepwise). Those of its candidate inputs follow."""
_BLOCK = 8
_TRIES = 3
_FASTEST = 1.5
"""The highest rate, per step of RK4, which is stable up to 2.8."""
_FLOOR_PER_SHIFT = 0.1
_HIGHEST_FLOOR = 0.05
_DECAY_DEVIATION = 0.5
_ORDER_DEVIATION = 1.5
_GAMMA = 1.0
_BEND = 1.0


@dataclass(frozen=True, eq=False)
class Search:
    """What stays the same in every round."""

    layout: Layout
    options: Options
    windows: list[stimuli.Window]
    inputs: Indices
    """Genes x slots after the constants: a gene, or after the genes a window."""
    offered: Flags
    """Like `inputs`: false where a gene has fewer candidates than the most."""

    @property
    def slots(self) -> int:
        return CONSTANTS + self.inputs.shape[1]

    @property
    def priors(self) -> list[tuple[float, float, float, float]]:
        """The mean, the deviation and the bounds of each constant, and then of any order."""
        duration = max(moments[-1] for moments in self.layout.times)
        fastest = np.log2(_FASTEST / self.layout.longest_step)
        return [
            (min(np.log2(3 / duration), fastest), 2.5, np.log2(0.05 / duration), fastest),
            (0, 5, -30, 30),
            (1, _DECAY_DEVIATION, 0.1, 4),
            (0, 1, 0, 10),
            (0, 1, 0, 100),
            (0, _ORDER_DEVIATION, -6, 6),
        ]


@dataclass(frozen=True, eq=False)
class Round:
    """What a round is given."""

    noise: Noise
    floors: Floats
    inputs: Floats
    """Genes and windows x positions, in log2."""
    costs: Floats
    firsts: Floats
    """Genes x attempts x (slots, then courses): where each gene's descents begin."""


@dataclass(frozen=True, eq=False)
class Equations:
    """What the search found."""

    values: Floats
    """Genes x slots, NaN where a slot is not in use."""
    starts: Floats
    """Genes x courses: the fitted first levels."""
    curves: Floats
    """Genes x positions: the fitted levels."""
    given: Round


def plan(
    layout: Layout, candidates: Flags, windows: list[stimuli.Window], options: Options
) -> Search:
    genes, most = len(candidates), int(candidates.sum(axis=1).max())
    regulators = np.argsort(~candidates, axis=1, kind="stable")[:, :most]
    treatments = np.tile(genes + np.arange(len(windows)), (genes, 1))
    offered = np.take_along_axis(candidates, regulators, axis=1)
    inputs = np.hstack([regulators, treatments]).astype(np.uint32)
    return Search(layout, options, windows, inputs, np.hstack([offered, treatments >= 0]))


def run(search: Search, genes: tuple[str, ...], runner: Runner) -> Equations:
    found = None
    for number in range(1, search.options.rounds + 1):
        given = prepare(search, found, afresh=number == 2)
        result = runner.round(f"Equations, round {number}", _search, search, genes, _BLOCK, given)
        values, starts = np.hsplit(result["models"], [search.slots])
        starts = np.maximum(2**starts - given.noise.shift, 0)
        curves = 2 ** np.clip(np.nan_to_num(result["curves"].astype(float)), -30, 30)
        found = Equations(values, starts, curves, given)
    assert found is not None
    return found


def prepare(search: Search, last: Equations | None, afresh: bool) -> Round:
    """With ``afresh``, genes also start again from no terms, in case the last round went astray."""
    layout = search.layout
    if last is None:
        noise, curves = Noise.first(layout), _flat_curves(layout)
    else:
        terms = np.isfinite(last.values).sum(axis=1)
        noise, curves = Noise.after(layout, last.curves[:, layout.positions], terms), last.curves
    logs = np.log2(curves + noise.shift)
    logs += smooth(layout, noise.observed - logs[:, layout.positions])[0]
    levels = np.where(layout.knocked_out(), 0, 2**logs - noise.shift)
    floors = _floors(layout, noise.shift)
    regulators = np.log2(np.maximum(levels, floors[:, None]))
    inputs = np.vstack([regulators, stimuli.inputs(layout, search.windows)])

    starts = np.log2(
        np.maximum(levels[:, [cuts.start for cuts in layout.cuts]], 1e-3) + noise.shift
    )
    empty = np.full((len(levels), search.slots), np.nan)
    empty[:, :BASAL] = [prior[0] for prior in search.priors[:BASAL]]
    attempts = [np.hstack([empty, starts])] if last is None or afresh else []
    if last is not None:
        attempts.append(np.hstack([last.values, np.log2(last.starts + noise.shift + 1e-6)]))
    return Round(noise, floors, inputs, _costs(search, last), np.stack(attempts, axis=1))


def _flat_curves(layout: Layout) -> Floats:
    """Each gene's usual level, times its dose."""
    known = np.where(layout.counts > 0, layout.levels, np.nan)
    curves = np.empty((len(known), layout.width))
    curves[:] = np.nan_to_num(mean_of(known.T), nan=1.0)[:, None]
    steady = known[:, layout.steady]
    if steady.size:
        usual = np.median(np.where(np.isnan(steady), curves[:, :1], steady), axis=1, keepdims=True)
        curves[:, layout.cuts[-1].stop :] = usual * layout.doses[:, len(layout.cuts) :]
    return curves


def _floors(layout: Layout, shift: float) -> Floats:
    """Half the lowest level seen, or the level below which noise hides any difference."""
    lowest = np.where((layout.counts > 0) & (layout.levels > 0), layout.levels, 1).min(axis=1)
    floors: Floats = np.maximum(lowest / 2, min(_FLOOR_PER_SHIFT * shift, _HIGHEST_FLOOR))
    return floors


def _costs(search: Search, last: Equations | None) -> Floats:
    """The extended BIC: log(rows) for a term, and twice the log odds against its being chosen."""
    genes, options = len(search.inputs), search.options
    bic = np.log(np.maximum((search.layout.counts > 0).sum(axis=1, keepdims=True), 3))
    is_window = search.inputs >= genes
    rivals = np.maximum((search.offered & ~is_window).sum(axis=1, keepdims=True), 1)
    odds = np.where(is_window, 4.0 * len(search.windows), rivals**_GAMMA)
    bends = np.ones(2)
    if last is not None:
        used = np.isfinite(last.values)
        bent = used[:, BASAL:CONSTANTS].sum(axis=0)
        bends = (genes - bent + 1) / (bent + 1) * _BEND
        pushed = (used[:, CONSTANTS:] & is_window).sum()
        odds[is_window] = max((is_window.sum() + 1) / (pushed + 1), 1)
    costs = np.zeros((genes, search.slots))
    costs[:, BASAL:CONSTANTS] = (
        np.maximum(bic + 2 * np.log(bends), 0.1) if options.saturation else np.inf
    )
    costs[:, CONSTANTS:] = np.where(search.offered, bic + 2 * np.log(odds), np.inf)
    return costs * options.penalty


def _search(search: Search, given: Round, block: Block, control: Control) -> Result:
    layout, options, genes = search.layout, search.options, slice(block.start, block.stop)
    times = [moments.tolist() for moments in layout.times]
    models, curves = search_structures(
        (times, layout.steps, layout.positions, given.inputs, len(layout.levels)),
        (
            given.noise.observed[genes],
            given.noise.weights[genes],
            given.noise.shift,
            layout.doses[genes],
            search.inputs[genes],
            given.costs[genes],
        ),
        given.firsts[genes],
        (search.priors, options.max_regulators, options.min_order, _TRIES),
        control,
    )
    return {"models": models, "curves": curves}
