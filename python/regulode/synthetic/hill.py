"""Random gene networks with Hill kinetics. The equations are in docs/simulator.md."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from regulode.errors import require
from regulode.types import Flags, Floats, Indices

Topology = Literal["scale-free", "uniform"]

MAX_GENES = 100_000
STEP = 0.125
"""The longest step of integration. The unit of time is a typical mRNA's lifetime."""
LEAK = 0.05
"""What remains of an edge's activity when it is switched off."""


@dataclass(frozen=True, eq=False, repr=False)
class HillNetwork:
    """A network and its kinetics. Levels are relative to wild type, so all ones is at rest.

    A state is a 2 x genes x cultures array, of mRNA and then protein. Proteins do the regulating,
    and only mRNA is measured.
    """

    genes: tuple[str, ...]
    regulators: Indices
    """The genes that may regulate."""
    source: Indices
    """For each edge, its regulator; `target`, `hill`, `threshold` and `weight` go with it."""
    target: Indices
    hill: Floats
    """Hill coefficients, negative for repression."""
    threshold: Floats
    weight: Floats
    joint: Flags
    """For each gene, whether its regulators multiply (AND) or add (OR)."""
    decay: Floats
    """2 x genes: the rates at which mRNA and protein turn over."""
    abundance: Floats
    """Each gene's wild-type level, in the units of measurement."""
    signalled: Flags
    """For each gene, whether a stimulus switches its protein on or off, and leaves its mRNA be."""

    @property
    def gold(self) -> pd.DataFrame:
        """The edges: ``regulator``, ``target`` and ``sign`` (``+`` or ``-``)."""
        names = np.array(self.genes, dtype=object)
        ends = {"regulator": names[self.source], "target": names[self.target]}
        return pd.DataFrame({**ends, "sign": np.where(self.hill > 0, "+", "-")})

    def production(self, protein: Floats) -> Floats:
        """Genes x cultures: the rate of transcription, relative to that of the wild type."""
        return self._drive(protein) / self._resting_drive

    def advance(
        self,
        state: Floats,
        factor: Floats,
        time: float,
        noise: float,
        rng: np.random.Generator,
        signal: Floats | float = 1.0,
    ) -> Floats:
        """The state after ``time``, with transcription multiplied by ``factor`` (genes x cultures).

        ``noise`` is the relative deviation that an unregulated mRNA keeps up. ``signal`` is a
        factor on the proteins' activity.
        """
        steps = ceil(time / STEP)
        turnover = (self.decay * time / max(steps, 1))[:, :, None].astype(state.dtype)
        relaxed = -np.expm1(-turnover)
        correction = 1 - relaxed / turnover if steps else relaxed
        kick = noise * np.sqrt(-np.expm1(-2 * turnover[0]))
        # An exponential Runge-Kutta step of second order, which is stable for any rate of decay.
        for _ in range(steps):
            goal = np.stack([factor * self.production(state[1]), signal * state[0]])
            state = state + relaxed * (goal - state)
            later = np.stack([factor * self.production(state[1]), signal * state[0]])
            state = np.maximum(state + correction * (later - goal), 0)
            if noise:
                shock = rng.standard_normal(state[0].shape, dtype=np.float32)
                state[0] *= np.exp(kick * (shock - kick / 2))
        return state

    def _drive(self, protein: Floats) -> Floats:
        hill, threshold = (a.astype(protein.dtype)[:, None] for a in (self.hill, self.threshold))
        log_ratio = np.log(protein + 1e-9)[self.source] - np.log(threshold)
        activity = (1 + LEAK) / 2 + (1 - LEAK) / 2 * np.tanh(hill / 2 * log_ratio)
        pooled = self._pooling @ np.where(self.joint[self.target, None], np.log(activity), activity)
        return np.asarray(np.where(self.joint[:, None], np.exp(pooled), pooled))

    @cached_property
    def _pooling(self) -> csr_array:
        places = self.target, np.arange(len(self.target))
        shape = len(self.genes), len(self.target)
        return csr_array((self.weight.astype(np.float32), places), shape=shape)

    @cached_property
    def _resting_drive(self) -> Floats:
        return self._drive(np.ones((len(self.genes), 1), np.float32))


def hill_network(
    genes: int = 100,
    *,
    regulators: int | None = None,
    topology: Topology = "scale-free",
    in_degree: float = 2.0,
    repression: float = 0.4,
    delay: float = 0.5,
    signalled: float = 0.0,
    seed: int = 0,
) -> HillNetwork:
    """Draw a network in which ``regulators`` of the genes (by default all) may regulate.

    A gene has ``in_degree`` regulators on average, a share ``repression`` of which repress it. In
    a scale-free network a few regulators have most of the targets. ``delay`` is the lifetime of a
    protein, in those of an mRNA. A share ``signalled`` of the regulators is switched by stimuli
    as a protein, so that their activity is not their mRNA.
    Neither the names nor the order of the genes tell of their roles.

    >>> network = hill_network(1000, regulators=100, seed=1)
    """
    regulators = genes if regulators is None else regulators
    require(2 <= genes <= MAX_GENES, "genes", f"from 2 to {MAX_GENES:,}", genes)
    require(1 <= regulators <= genes, "regulators", f"from 1 to {genes}", regulators)
    require(topology in ("scale-free", "uniform"), "topology", "scale-free or uniform", topology)
    require(0 <= in_degree <= 20, "in_degree", "from 0 to 20", in_degree)
    require(0 <= repression <= 1, "repression", "from 0 to 1", repression)
    require(delay > 0, "delay", "above 0", delay)
    require(0 <= signalled <= 1, "signalled", "from 0 to 1", signalled)
    rng = np.random.default_rng(seed)
    by_rank = rng.permutation(genes)[:regulators]
    source, target = _wire(genes, by_rank, topology, in_degree, rng)
    edges = len(source)
    degree = np.bincount(target, minlength=genes)
    # An empty product is 1, so a gene without regulators is transcribed at a constant rate.
    joint = (rng.random(genes) < 0.5) | (degree == 0)
    return HillNetwork(
        genes=tuple(f"G{i + 1}" for i in range(genes)),
        regulators=np.sort(by_rank),
        source=source,
        target=target,
        hill=rng.uniform(1, 4, edges) * np.where(rng.random(edges) < repression, -1, 1),
        threshold=rng.lognormal(0, 0.4, edges),
        weight=rng.uniform(0.5, 1, edges) / np.sqrt(degree[target]),
        joint=joint,
        decay=rng.lognormal(0, 0.4, (2, genes)) / np.array([[1], [delay]]),
        abundance=rng.lognormal(0, 1, genes),
        signalled=np.isin(
            np.arange(genes), rng.permutation(by_rank)[: round(signalled * regulators)]
        ),
    )


def _wire(
    genes: int, by_rank: Indices, topology: Topology, in_degree: float, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """Sources and targets of distinct edges, without self-edges, in the order of their targets."""
    # Zipf's law over ranks gives out-degrees a power law with the exponent 2.
    appeal = np.arange(2.0, len(by_rank) + 2) ** (-1 if topology == "scale-free" else 0)
    least = min(1, int(in_degree))
    allowed = len(by_rank) - np.isin(np.arange(genes), by_rank)
    wanted = np.minimum(least + rng.poisson(in_degree - least, genes), allowed)
    pairs = np.empty(0, np.int64)
    while (missing := wanted - np.bincount(pairs // genes, minlength=genes)).any():
        target = np.repeat(np.arange(genes), missing)
        source = rng.choice(by_rank, len(target), p=appeal / appeal.sum())
        pairs = np.union1d(pairs, (target * genes + source)[source != target])
    return pairs % genes, pairs // genes
