"""Experiments on a `HillNetwork`: time series, bulk RNA-seq, knockouts and knockdowns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal

import numpy as np
import pandas as pd

from regulode.errors import require
from regulode.study.model import KNOCKDOWN
from regulode.synthetic.dataset import MAX_VALUES, Dataset
from regulode.synthetic.hill import HillNetwork
from regulode.types import Floats

Stimulus = Literal["pulse", "step", "start"]
Chosen = int | Sequence[str]
"""Genes by name, or a number of them to draw, regulators first."""

SETTLING = 20.0
"""The time that a culture is given to reach its steady state."""


@dataclass(frozen=True)
class Noise:
    """Relative deviations: of the cells' own mRNA levels, and of their measurement."""

    process: float = 0.08
    measurement: float = 0.1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require(0 <= value <= 2, f"{name} noise", "from 0 to 2", value)


USUAL_NOISE = Noise()


def time_series(
    network: HillNetwork,
    *,
    series: int = 10,
    times: int | Sequence[float] = 21,
    stimulus: Stimulus = "pulse",
    stimulated: float = 0.3,
    knockouts: Chosen = 0,
    knockdowns: Chosen = 0,
    noise: Noise = USUAL_NOISE,
    seed: int = 0,
) -> Dataset:
    """Follow ``series`` cultures through ``times`` (a number n means 0, 1, ..., n - 1).

    Each culture has its own stimulus, which changes the transcription of a share ``stimulated`` of
    the genes: for the first half of the time (``pulse``) or for good (``step``). With ``start``,
    those genes only begin away from their steady state. Values are on a linear scale.

    >>> data = time_series(hill_network(20), series=5, knockouts=20)  # doctest: +SKIP
    """
    require(series >= 1, "series", "at least 1", series)
    clock = _clock(times)
    lab = _Lab(network, noise, seed, series * len(clock))
    state, factor, until = lab.stimulate(series, 1, stimulus, stimulated, clock)
    levels = [state[0]]
    for start, end in pairwise(clock):
        state = lab.grow(state, factor, start, end, until)
        levels.append(state[0])
    values = lab.intensities(np.stack(levels, axis=2).reshape(len(network.genes), -1))
    expression = pd.DataFrame(values.T, columns=list(network.genes))
    expression.insert(0, "time", np.tile(clock, series))
    expression.insert(0, "series", np.repeat(np.arange(1, series + 1), len(clock)))
    return lab.dataset(expression, None, knockouts, knockdowns, lab.intensities)


def bulk_study(
    network: HillNetwork,
    *,
    conditions: int = 2,
    replicates: int = 3,
    times: int | Sequence[float] = (0, 0.5, 1, 2, 4, 8, 12, 24),
    stimulus: Stimulus = "step",
    stimulated: float = 0.3,
    depth: float = 500,
    knockouts: Chosen = 0,
    knockdowns: Chosen = 0,
    noise: Noise = USUAL_NOISE,
    seed: int = 0,
) -> Dataset:
    """Raw counts (genes x samples) and their sample sheet. Each sample is a culture of its own.

    A condition's cultures share its stimulus (see `time_series`). Counts are negative binomial,
    about ``depth`` for the average gene, in libraries of unequal size.
    """
    require(conditions >= 1, "conditions", "at least 1", conditions)
    require(replicates >= 1, "replicates", "at least 1", replicates)
    require(0 < depth <= 1e9, "depth", "above 0 and at most 1e9", depth)
    clock = _clock(times)
    harvest = conditions * replicates
    lab = _Lab(network, noise, seed, harvest * len(clock))
    state, factor, until = lab.stimulate(
        conditions, replicates * len(clock), stimulus, stimulated, clock
    )
    levels = []
    for start, end in pairwise([clock[0], *clock]):
        state = lab.grow(state, factor, start, end, until)
        levels.append(state[0, :, :harvest])
        state, factor = state[:, :, harvest:], factor[:, harvest:]
    design = product(clock, range(1, replicates + 1), [f"C{i + 1}" for i in range(conditions)])
    rows = [(condition, time, replicate) for time, replicate, condition in design]
    sheet = pd.DataFrame(rows, columns=["condition", "time", "replicate"])
    sheet = sheet.sort_values(list(sheet.columns))
    names = [f"{c}_t{t:g}_r{r}" for c, t, r in sheet.itertuples(index=False)]
    counts = lab.counts(np.hstack(levels)[:, sheet.index], depth)
    expression = pd.DataFrame(counts, index=pd.Index(network.genes, name="gene"), columns=names)
    sheet.insert(0, "sample", names)
    sheet = sheet.reset_index(drop=True)
    return lab.dataset(expression, sheet, knockouts, knockdowns, lambda x: lab.counts(x, depth))


def _clock(times: int | Sequence[float]) -> Floats:
    clock = np.arange(times, dtype=float) if isinstance(times, int) else np.array(times, float)
    rising = len(clock) >= 2 and (np.diff(clock) > 0).all() and clock[-1] - clock[0] <= 1e5
    require(bool(rising), "times", "at least two, increasing, and within 1e5 of each other", times)
    return clock


class _Lab:
    """Grows and measures cultures of one network. Levels are genes x cultures."""

    def __init__(self, network: HillNetwork, noise: Noise, seed: int, samples: int) -> None:
        self.network, self.noise, self.size = network, noise, len(network.genes)
        self._limit(samples)
        self.rng = np.random.default_rng([seed, self.size])
        # All ones is at rest but may be unstable, so start from where a nudge leads.
        nudged = self.rng.lognormal(0, 0.05, (2, self.size, 1)).astype(np.float32)
        self.rest = network.advance(nudged, np.ones_like(nudged[0]), 2 * SETTLING, 0, self.rng)

    def _limit(self, samples: int) -> None:
        values = self.size * samples
        require(values <= MAX_VALUES, "genes x samples", f"at most {MAX_VALUES:,}", values)

    def settle(self, factor: Floats, time: float) -> Floats:
        state = np.repeat(self.rest, factor.shape[1], axis=2)
        return self.network.advance(state, factor, time, self.noise.process, self.rng)

    def stimulate(
        self, kinds: int, copies: int, stimulus: Stimulus, share: float, clock: Floats
    ) -> tuple[Floats, Floats, float]:
        """First states, factors on transcription and their end; culture i has kind i % kinds."""
        ends = {"pulse": (clock[0] + clock[-1]) / 2, "step": clock[-1], "start": clock[0]}
        require(stimulus in ends, "stimulus", "pulse, step or start", stimulus)
        require(0 <= share <= 1, "stimulated", "from 0 to 1", share)
        shape = self.size, kinds
        hit = self.rng.random(shape).argsort(axis=0) < np.ceil(share * self.size)
        log_fold = self.rng.choice([-1, 1], shape) * self.rng.uniform(0.4, 1.4, shape)
        factor = np.tile(np.exp(hit * log_fold).astype(np.float32), copies)
        state = self.settle(np.ones_like(factor), 3.0)
        return state * factor if stimulus == "start" else state, factor, float(ends[stimulus])

    def grow(self, state: Floats, factor: Floats, start: float, end: float, until: float) -> Floats:
        """Advance from ``start`` to ``end``, with a stimulus that lasts until ``until``."""
        switch = min(max(until, start), end)
        for acting, time in (factor, switch - start), (np.ones_like(factor), end - switch):
            on_protein = self.network.signalled[:, None]
            made, signal = np.where(on_protein, 1, acting), np.where(on_protein, acting, 1)
            state = self.network.advance(state, made, time, self.noise.process, self.rng, signal)
        return state

    def intensities(self, levels: Floats) -> Floats:
        """Log-normal error, and a background a tenth as large that matters near zero."""
        spread = self.noise.measurement
        values = levels * self.rng.lognormal(-(spread**2) / 2, spread, levels.shape)
        background = self.rng.normal(0, spread / 10, levels.shape)
        return np.abs(values + background) * self.network.abundance[:, None]

    def counts(self, levels: Floats, depth: float) -> Floats:
        abundance = self.network.abundance[:, None]
        library = self.rng.lognormal(0, 0.25, levels.shape[1])
        mean = levels * abundance / abundance.mean() * library * depth
        if dispersion := self.noise.measurement**2:
            mean *= self.rng.gamma(1 / dispersion, dispersion, mean.shape)
        return np.asarray(self.rng.poisson(mean))

    def dataset(
        self,
        expression: pd.DataFrame,
        sheet: pd.DataFrame | None,
        knockouts: Chosen,
        knockdowns: Chosen,
        measure: Callable[[Floats], Floats],
    ) -> Dataset:
        """Add the steady states that were asked for, and the truth."""
        genes = pd.Index(self.network.genes)
        regulates = np.isin(np.arange(self.size), self.network.regulators)
        drawn = np.lexsort((self.rng.random(self.size), ~regulates))

        def steady(factor: Floats) -> pd.DataFrame:
            return pd.DataFrame(measure(self.settle(factor, SETTLING)[0]).T, columns=genes)

        tables = {}
        for name, chosen, left in (
            ("knockouts", knockouts, 0),
            ("knockdowns", knockdowns, KNOCKDOWN),
        ):
            if isinstance(chosen, int):
                require(0 <= chosen <= self.size, name, f"from 0 to {self.size}", chosen)
                hit = np.sort(drawn[:chosen])
            else:
                hit = genes.get_indexer(pd.Index(list(chosen)))
                require(bool((hit >= 0).all()), name, "genes of the network", chosen)
            if len(hit):
                self._limit(len(hit))
                factor = np.ones((self.size, len(hit)), np.float32)
                factor[hit, np.arange(len(hit))] = left
                tables[name] = steady(factor)
                tables[name].insert(0, "perturbed", genes[hit])
        if tables:
            tables["wildtype"] = steady(np.ones((self.size, 3), np.float32))
        regulators = tuple(genes[self.network.regulators])
        return Dataset(expression, self.network.gold, regulators, sheet, **tables)
