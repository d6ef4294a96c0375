"""From a study to an S-System in the study's units."""

import numpy as np

from regulode.arrays import Flags
from regulode.methods.stepwise import rounds, stimuli
from regulode.methods.stepwise.layout import PARTS, Layout
from regulode.methods.stepwise.options import Options
from regulode.methods.stepwise.rounds import BASAL, CONSTANTS, DECAY, LEVEL, RATE, SATURATION
from regulode.model import Fit, Kinetics, Stimulus
from regulode.parallel import Runner
from regulode.study import Study


def fit(study: Study, candidates: Flags, options: Options, runner: Runner, seed: int) -> Fit:
    """Nothing in it is random, so ``seed`` has no effect."""
    layout = Layout.of(study)
    search = rounds.plan(
        layout, candidates, stimuli.windows(study, layout) if options.stimuli else [], options
    )
    found = rounds.run(search, study.genes, runner)
    levels = np.where(layout.knocked_out(), 0, found.curves).T * layout.units
    courses = tuple(levels[cuts][::PARTS] for cuts in layout.cuts)
    steady = levels[layout.cuts[-1].stop :]
    return Fit(_kinetics(search, found), courses, _stimuli(search, found), steady)


def _stimuli(search: rounds.Search, found: rounds.Equations) -> tuple[tuple[Stimulus, ...], ...]:
    layout, orders = search.layout, found.values[:, CONSTANTS:]
    courses: list[list[Stimulus]] = [[] for _ in layout.cuts]
    for gene, slot in np.argwhere(np.isfinite(orders) & (search.inputs >= len(orders))).tolist():
        window = search.windows[search.inputs[gene, slot] - len(orders)]
        factor = float(2 ** (stimuli.HEIGHT * orders[gene, slot]))
        for course in window.courses:
            end = float(layout.times[course][window.last_cut(layout, course)] * layout.time_unit)
            courses[course].append(Stimulus(gene, factor, end if window.share < 1 else np.inf))
    return tuple(map(tuple, courses))


def _kinetics(search: rounds.Search, found: rounds.Equations) -> Kinetics:
    values, units, size = np.nan_to_num(found.values), search.layout.units, len(found.values)
    g = np.zeros((size, size))
    targets, slots = np.nonzero(values[:, CONSTANTS:] * (search.inputs < size))
    g[targets, search.inputs[targets, slots]] = values[targets, CONSTANTS + slots]
    flux = 2 ** values[:, RATE] * units / search.layout.time_unit
    saturation = values[:, SATURATION]
    return Kinetics(
        alpha=flux * 2 ** (values[:, LEVEL] - g @ np.log2(units)),
        beta=flux / units ** values[:, DECAY],
        g=g,
        h=np.diag(values[:, DECAY]),
        basal=flux * values[:, BASAL],
        ceiling=np.divide(flux, saturation, out=np.full(size, np.inf), where=saturation > 0),
        floor=found.given.floors * units,
        unit=units,
    )
