"""Random S-Systems whose hidden miRNAs hasten the degradation of their targets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.model import Kinetics
from regulode.synthetic.dataset import Dataset
from regulode.types import Floats

MAX_GENES = 2000
ATTEMPTS = 200
RATES = (1.0, 3.0)
OWN_DECAY = (1.0, 2.0)
START_FOLD = 4.0
"""Series start up to this many times above or below the steady state."""
LEAST_DAMPING = 0.1
"""A network is drawn again unless every disturbance of its steady state fades at this rate."""


@dataclass(frozen=True, eq=False)
class PowerLawNetwork:
    """An S-System of named genes, followed in `kinetics` by miRNAs that are never measured."""

    genes: tuple[str, ...]
    kinetics: Kinetics

    @property
    def gold(self) -> pd.DataFrame:
        """The edges between genes: ``regulator``, ``target`` and ``sign``."""
        size, names = len(self.genes), np.array(self.genes, dtype=object)
        effect = (self.kinetics.g - self.kinetics.h)[:size, :size] * (1 - np.eye(size))
        targets, regulators = np.nonzero(effect)
        signs = np.where(effect[targets, regulators] > 0, "+", "-")
        return pd.DataFrame(
            {"regulator": names[regulators], "target": names[targets], "sign": signs}
        )


def power_law_network(
    genes: int,
    *,
    mirnas: int = 0,
    mirna_targets: int = 2,
    max_in_degree: int = 3,
    orders: tuple[float, float] = (0.4, 1.2),
    mirna_orders: tuple[float, float] = (0.4, 0.8),
    seed: int = 0,
) -> PowerLawNetwork:
    """Draw a network that is stable around its steady state, where every level is 1.

    Each gene's production has from 1 to ``max_in_degree`` regulators, with orders of either sign
    and a size within ``orders``. A miRNA is transcribed under one gene's control, and acts on the
    degradation of ``mirna_targets`` genes.

    >>> power_law_network(10, mirnas=2).kinetics.g.shape
    (12, 12)
    """
    require(2 <= genes <= MAX_GENES, "genes", f"from 2 to {MAX_GENES:,}", genes)
    require(0 <= mirnas <= MAX_GENES, "mirnas", f"from 0 to {MAX_GENES:,}", mirnas)
    require(1 <= mirna_targets <= genes, "mirna_targets", f"from 1 to {genes}", mirna_targets)
    require(max_in_degree >= 1, "max_in_degree", "at least 1", max_in_degree)
    for name, sizes in ("orders", orders), ("mirna_orders", mirna_orders):
        require(0 < sizes[0] <= sizes[1] < np.inf, name, "two rising, positive sizes", sizes)
    rng, size = np.random.default_rng([seed, genes, mirnas]), genes + mirnas
    for _ in range(ATTEMPTS):
        g, h = np.zeros((size, size)), np.diag(rng.uniform(*OWN_DECAY, size))
        for target in range(size):
            others = np.setdiff1d(np.arange(genes), [target])
            count = rng.integers(min(max_in_degree, len(others))) + 1 if target < genes else 1
            signed = rng.choice([-1, 1], count) * rng.uniform(*orders, count)
            g[target, rng.choice(others, count, replace=False)] = signed
        for mirna in range(genes, size):
            targets = rng.choice(genes, mirna_targets, replace=False)
            h[targets, mirna] = rng.uniform(*mirna_orders, mirna_targets)
        rates = rng.uniform(*RATES, size)
        if np.linalg.eigvals(rates[:, None] * (g - h)).real.max() < -LEAST_DAMPING:
            names = tuple(f"G{i + 1}" for i in range(genes))
            return PowerLawNetwork(names, Kinetics(rates, rates, g, h))
    raise InputError(
        f"None of {ATTEMPTS} random networks was stable. Lower orders or max_in_degree."
    )


def power_law_series(
    network: PowerLawNetwork,
    *,
    series: int = 10,
    times: Floats | None = None,
    noise: float = 0.0,
    seed: int = 0,
) -> Dataset:
    """Follow ``series`` cultures from random starts, at ``times`` (by default 0, 0.2, ..., 2).

    ``noise`` is the deviation of a log-normal error of measurement. The miRNAs are left out.

    >>> power_law_series(power_law_network(10, mirnas=2)).expression.shape
    (110, 12)
    """
    require(series >= 1, "series", "at least 1", series)
    require(0 <= noise <= 2, "noise", "from 0 to 2", noise)
    clock = np.linspace(0, 2, 11) if times is None else np.asarray(times, dtype=float)
    rng = np.random.default_rng(seed)
    starts = START_FOLD ** rng.uniform(-1, 1, (series, len(network.kinetics)))
    levels = np.vstack([network.kinetics.trajectory(start, clock) for start in starts])
    measured = levels[:, : len(network.genes)]
    measured = measured * rng.lognormal(0, noise, measured.shape)
    expression = pd.DataFrame(measured, columns=list(network.genes))
    expression.insert(0, "time", np.tile(clock, series))
    expression.insert(0, "series", np.repeat(np.arange(1, series + 1), len(clock)))
    return Dataset(expression, network.gold, network.genes)
