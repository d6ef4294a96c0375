"""Simulated studies in which no gene regulates another, and one with a few delayed copies."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator

from fused_suites import Case

# Each gives conditions x times x genes on a log scale, for times that run from 0 to 1.
Shape = Callable[[Generator, int, np.ndarray, int], np.ndarray]


def rises(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    size = (conditions, 1, genes)
    onset, speed = random.uniform(0, 0.7, size), random.uniform(5, 25, size)
    return random.normal(size=size) / (1 + np.exp(speed * (onset - times[:, None])))


def pulses(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    peak, width = random.uniform(0.05, 0.7, genes), random.uniform(0.08, 0.3, genes)
    height = random.normal(size=genes) + 0.5 * random.normal(size=(conditions, 1, genes))
    return height * np.exp(-(((times[:, None] - peak) / width) ** 2))


def rhythms(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    phase = random.uniform(0, 2 * np.pi, genes) + 0.3 * random.normal(size=(conditions, 1, genes))
    return random.uniform(0.2, 1.2, genes) * np.cos(4 * np.pi * times[:, None] + phase)


def walks(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    steps = random.normal(size=(conditions, len(times), genes))
    return np.cumsum(steps * np.sqrt(np.gradient(times))[:, None], axis=1)


def outlier(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    values = 0.15 * rises(random, conditions, times, genes)
    values[0, len(times) // 2] += 1.5 * random.normal(size=genes)
    return values


def factors(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    count = random.integers(2, 7)
    hidden = walks(random, conditions, times, count) + rises(random, conditions, times, count)
    return hidden @ random.normal(size=(count, genes)) / np.sqrt(count)


def twins(random: Generator, conditions: int, times: np.ndarray, genes: int) -> np.ndarray:
    own = pulses(random, 1, times, genes) + 0.7 * walks(random, 1, times, genes)
    return own + 0.05 * random.normal(size=(conditions, 1, genes))


SHAPES: tuple[Shape, ...] = (pulses, rises, rhythms, walks, outlier, factors, twins)
# Conditions, times and replicates.
DESIGNS = (
    (2, 8, 3),
    (6, 8, 3),
    (4, 16, 1),
    (1, 12, 2),
    (3, 12, 2),
    (2, 6, 3),
    (10, 21, 1),
    (2, 24, 1),
)


def null_study(shape: Shape, design: tuple[int, int, int], listed: bool, seed: int) -> Case:
    """Counts of 100 or 300 genes. If `listed`, a fifth of them are named as the regulators."""
    random, (conditions, n_times, replicates) = np.random.default_rng(seed), design
    genes = [f"G{n}" for n in range(random.choice([100, 300]) if listed else 100)]
    times = np.linspace(0, 1, n_times) ** random.choice([1, 2])
    levels = np.repeat(shape(random, conditions, times, len(genes)), replicates, axis=1)
    levels += random.choice([0.05, 0.1, 0.25]) * random.normal(size=levels.shape)
    counts = random.poisson(np.exp(levels + random.normal(6, 1, len(genes))))
    sheet = pd.DataFrame(
        product([f"c{n}" for n in range(conditions)], (24 * times).round(3), range(replicates)),
        columns=["condition", "time", "replicate"],
    )
    sheet.insert(0, "sample", [f"s{n}" for n in sheet.index])
    table = pd.DataFrame(counts.reshape(len(sheet), -1).T, genes, list(sheet["sample"]))
    return Case(table, None, {"samples": sheet, "regulators": genes[::5] if listed else None})


def null_studies(first_seed: int = 1000) -> Iterator[tuple[str, Case]]:
    """Every shape in every design, with and without a list of regulators: 112 studies."""
    for seed, (shape, design, listed) in enumerate(product(SHAPES, DESIGNS, (True, False))):
        yield shape.__name__, null_study(shape, design, listed, first_seed + seed)


def delayed_copies(targets: int, regulators: int, copies: int, seed: int = 0) -> Case:
    """Six series of eight times. A few genes copy one regulator a step later, with 5% noise."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(6, 9, targets))
    for step in range(1, 9):
        values[:, step] = 0.7 * values[:, step - 1] + 0.71 * values[:, step]
    sources = random.choice(regulators, copies, replace=False)
    values[:, 1:, -copies:] = values[:, :-1, sources] + 0.05 * random.normal(size=(6, 8, copies))
    genes = np.array([f"G{n}" for n in range(targets)])
    table = pd.DataFrame(values[:, 1:].reshape(48, -1), columns=genes)
    design = pd.DataFrame(product(range(6), range(8)), columns=["series", "time"])
    gold = pd.DataFrame({"regulator": genes[sources], "target": genes[-copies:]})
    inputs = {"regulators": list(genes[:regulators]), "scale": "log"}
    return Case(pd.concat([design, table], axis=1), gold, inputs)
