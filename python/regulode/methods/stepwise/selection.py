"""A round of the search: every gene is fitted to the regulators that the last round left."""

from dataclasses import dataclass, replace

import numpy as np

from regulode._core import Control, search_structures
from regulode.methods.stepwise import ceilings, pricing
from regulode.methods.stepwise.noise import Noise
from regulode.methods.stepwise.observations import Observations
from regulode.methods.stepwise.search_space import BASAL, CONSTANTS, SATURATION, Equations, Search
from regulode.methods.stepwise.smoothing import smooth
from regulode.parallel import Block, Result, Runner
from regulode.study.means import mean_of
from regulode.types import Floats

_BLOCK = 10
_TRIES = 3


@dataclass(frozen=True, eq=False)
class _Round:
    noise: Noise
    inputs: Floats
    """Genes and windows x positions, in log2."""
    costs: Floats
    least_saturation: Floats
    bounded: bool
    firsts: Floats
    """Genes x attempts x (slots, then courses): where each gene's descents begin."""
    tries: int


def run_round(
    search: Search, last: Equations | None, runner: Runner, bounded: bool = False
) -> Equations:
    """In the second round genes also start again from no terms, in case the first went astray."""
    data, done = search.data, last.rounds if last else 0
    if last is None:
        noise, curves, saturating = Noise.first(data), _flat_curves(data), False
    else:
        noise, curves = Noise.after(data, last), last.curves
        saturating = ceilings.saturates(search, last)
    least: Floats = np.zeros(len(search.genes))
    if last is not None and (bounded := bounded or last.bounded or saturating):
        least = ceilings.least_saturation(search, last, saturating)
    levels, floors = (
        _denoised(data, noise, curves),
        ceilings.floors(search, last, noise.shift, bounded),
    )

    attempts = [] if last is None else [(last.values.copy(), last.starts)]
    if done < 2:
        empty = np.full((len(levels), search.slots), np.nan)
        empty[:, :BASAL] = [prior.mean for prior in search.priors(bounded)[:BASAL]]
        empty[:, CONSTANTS:][search.certain] = 0
        attempts.append((empty, np.maximum(levels[:, [cuts.start for cuts in data.cuts]], 1e-3)))
    _, _, low, high = np.array(search.priors(bounded))[:CONSTANTS].T
    for values, _ in attempts:
        # A fit that began outside its bounds would refuse every step, as each leads back inside.
        values[:, :CONSTANTS] = np.clip(values[:, :CONSTANTS], low, high)
        values[least > 0, SATURATION] = np.fmax(values[:, SATURATION], least)[least > 0]
    costs, firsts = (
        pricing.costs(search, last, bounded, noise.effective_rows),
        _packed(attempts, noise.shift),
    )
    given = _Round(
        noise, search.input_values(levels, floors), costs, least, bounded, firsts, _TRIES
    )
    models, curves = _run(f"Equations, round {done + 1}", search, given, runner)
    values, starts = np.hsplit(models, [search.slots])
    starts = np.maximum(2**starts - noise.shift, 0)
    found = Equations(values, starts, curves, floors, least, saturating, done + 1)
    return ceilings.within_reach(search, found)


def with_own_curves(search: Search, found: Equations, runner: Runner) -> Equations:
    """The same equations, with their curves brought up to date."""
    noise = Noise.after(search.data, found)
    inputs = search.input_values(_denoised(search.data, noise, found.curves), found.floors)
    firsts, costs = (
        _packed([(found.values, found.starts)], noise.shift),
        np.zeros_like(found.values),
    )
    given = _Round(noise, inputs, costs, found.least_saturation, found.bounded, firsts, tries=0)
    return replace(found, curves=_run("Checking", search, given, runner)[1])


def _denoised(data: Observations, noise: Noise, curves: Floats) -> Floats:
    logs = np.log2(curves + noise.shift)
    logs += smooth(data, noise.observed - logs[:, data.positions], noise.shift)
    return np.where(data.doses_by_position() == 0, 0, 2**logs - noise.shift)


def _packed(attempts: list[tuple[Floats, Floats]], shift: float) -> Floats:
    return np.stack(
        [np.hstack([values, np.log2(starts + shift + 1e-9)]) for values, starts in attempts], 1
    )


def _run(label: str, search: Search, given: _Round, runner: Runner) -> tuple[Floats, Floats]:
    result = runner.round(label, _search, search, search.genes, _BLOCK, given)
    return result["models"], 2 ** np.clip(np.nan_to_num(result["curves"].astype(float)), -30, 30)


def _flat_curves(data: Observations) -> Floats:
    """Each gene's usual level, in a steady state times its dose."""
    known = np.where(data.counts > 0, data.levels, np.nan)
    curves = np.empty((len(known), data.width))
    curves[:] = np.nan_to_num(mean_of(known.T), nan=1.0)[:, None]
    steady = known[:, data.steady]
    if steady.size:
        usual = np.median(np.where(np.isnan(steady), curves[:, :1], steady), axis=1, keepdims=True)
        curves[:, data.cuts[-1].stop :] = usual * data.doses[:, len(data.cuts) :]
    return curves


def _search(search: Search, given: _Round, block: Block, control: Control) -> Result:
    data, options, genes = search.data, search.options, slice(block.start, block.stop)
    noise, own = given.noise, np.ascontiguousarray
    models, curves = search_structures(
        shared={
            "times": data.times,
            "steps": data.steps,
            "positions": data.positions,
            "inputs": own(given.inputs),
            "genes": len(search.genes),
            "shift": noise.shift,
        },
        targets={
            "gene": block,
            "observed": own(noise.observed[genes]),
            "weights": own(noise.weights[genes]),
            "doses": own(data.doses[genes]),
            "inputs": own(search.inputs[genes]),
            "signs": own(search.signs[genes]),
            "costs": own(given.costs[genes]),
            "effective_rows": noise.effective_rows[genes],
            "least_variance": noise.least_variance[genes],
            "least_saturation": given.least_saturation[genes],
        },
        firsts=own(given.firsts[genes]),
        settings={
            "priors": search.priors(given.bounded),
            "max_regulators": options.max_regulators,
            "min_order": options.min_order,
            "tries": given.tries,
        },
        control=control,
    )
    return {"models": models, "curves": curves}
