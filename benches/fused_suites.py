"""The studies on which the default method is measured: public ones, and simulated ones."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import regulode as rg
from regulode.io.networks.edges import read_edges
from regulode.synthetic import Dataset, bulk_study, hill_network, time_series


@dataclass(frozen=True)
class Case:
    """One network: the arguments of `infer`, and the truth that only `score` sees."""

    expression: Any
    gold: Any
    inputs: dict[str, Any] = field(default_factory=dict)
    all_pairs: bool = True

    def infer(self, **options: Any) -> rg.Network:
        return rg.infer(self.expression, top="all", threads=1, **self.inputs, **options)

    def aupr(self, edges: Any) -> float:
        return rg.score(edges, gold=self.gold, all_pairs=self.all_pairs).aupr

    def plus(self, **inputs: Any) -> "Case":
        return replace(self, inputs={**self.inputs, **inputs})


def dream4(data: Path, size: int, *tables: str) -> list[Case]:
    stems = [f"{data}/dream4/size{size}/insilico_size{size}_{n}" for n in range(1, 6)]
    return [
        Case(
            f"{stem}_timeseries.tsv",
            f"{stem}_goldstandard_signed.tsv",
            {table: f"{stem}_{table}.tsv" for table in tables},
        )
        for stem in stems
    ]


def dream3(data: Path, **tables: str) -> list[Case]:
    return [
        Case(
            f"{data}/dream3/InSilicoSize50-{name}-trajectories.tsv",
            f"{data}/dream3/DREAM3GoldStandard_InSilicoSize50_{name}.txt",
            {
                kind: f"{data}/dream3/InSilicoSize50-{name}-{file}.tsv"
                for kind, file in tables.items()
            },
        )
        for name in ("Ecoli1", "Yeast2")
    ]


def some_knockouts(case: Case, count: int, seed: int) -> Case:
    """Keeps `count` rows of a DREAM4 knockout table, drawn at random."""
    table = pd.read_csv(case.inputs["knockouts"], sep="\t")
    table.insert(0, "perturbed", table.columns)
    return case.plus(knockouts=table.sample(count, random_state=seed))


def with_prior(case: Case, seed: int, shuffled: bool = False) -> Case:
    """A prior with half of the true edges at a precision of a third, or as many random pairs."""
    random = np.random.default_rng(seed)
    genes = rg.read(case.expression).genes
    true = set(true_signs(case))
    pairs = sorted((a, b) for a in genes for b in genes if a != b)
    pairs = [pairs[i] for i in random.permutation(len(pairs))]
    half = len(true) // 2
    if not shuffled:
        pairs = [p for p in pairs if p in true][:half] + [p for p in pairs if p not in true]
    return case.plus(prior=pd.DataFrame(pairs[: 3 * half], columns=["regulator", "target"]))


def true_signs(case: Case) -> dict[tuple[str, str], int]:
    """The true edges, with their signs where those are known."""
    gold = read_edges(case.gold)
    weights = np.ones(len(gold.sign)) if gold.weight is None else gold.weight
    edges = zip(gold.regulator, gold.target, gold.sign, weights, strict=True)
    return {(gold.genes[a], gold.genes[b]): int(sign) for a, b, sign, weight in edges if weight}


def judged(case: Case, edges: pd.DataFrame) -> pd.DataFrame:
    """The edges that the gold standard can judge, with ``true`` and ``true_sign``."""
    signs = true_signs(case)
    if not case.all_pairs:
        known = {gene for pair in signs for gene in pair}
        edges = edges[edges.regulator.isin({a for a, _ in signs}) & edges.target.isin(known)]
    found = [signs.get(pair) for pair in zip(edges.regulator, edges.target, strict=True)]
    return edges.assign(
        true=[sign is not None for sign in found], true_sign=[sign or 0 for sign in found]
    )


def bands(edges: pd.DataFrame) -> list[str]:
    """For each band of probability: the mean, the share that is true, and the number of edges."""
    groups = edges.groupby(pd.cut(edges.probability, (0.1, 0.3, 0.6, 0.9, 1)), observed=False)
    return [
        f"{b.probability.mean():.2f} / {b.true.mean():.2f} ({len(b)})" if len(b) else "none"
        for _, b in groups
    ]


def simulated(study: Dataset) -> Case:
    inputs = {
        "regulators": list(study.regulators),
        "samples": study.samples,
        "knockouts": study.knockouts,
    }
    return Case(study.expression, study.gold, inputs, all_pairs=False)


def suites(data: Path) -> dict[str, Callable[[], list[Case]]]:
    """By name. The simulated ones use seeds on which no constant was chosen."""
    rings, yeast, bacillus = data / "rings", data / "irma", data / "bsubtilis"
    seeds = range(100, 105)
    return {
        "dream4": lambda: dream4(data, 100),
        "dream4-knockouts": lambda: dream4(data, 100, "knockouts"),
        "dream4-small": lambda: dream4(data, 10, "knockouts", "knockdowns"),
        "dream3": lambda: dream3(data),
        "dream3-knockouts": lambda: dream3(data, knockouts="null-mutants"),
        "rings": lambda: [
            Case(rings / f"goldSigned_{n}_dream4_timeseries.tsv", rings / f"goldSigned_{n}.tsv")
            for n in (1, 2)
        ],
        "bsubtilis": lambda: [
            Case(
                bacillus / "expression.tsv.gz",
                bacillus / "gold.tsv",
                {"samples": bacillus / "meta_data.tsv", "regulators": bacillus / "tf_names.tsv"},
                all_pairs=False,
            )
        ],
        "beeline": lambda: [
            Case(
                folder / "ExpressionData.csv",
                folder / "refNetwork.csv",
                {"pseudotime": folder / "PseudoTime.csv"},
            )
            for folder in sorted((data / "beeline").iterdir())
        ],
        "ecoli": lambda: [
            Case(
                data / f"ecoli/{name}.tsv",
                data / "ecoli/gold.tsv",
                {"regulators": data / "ecoli/regulators.txt"},
                all_pairs=False,
            )
            for name in ("cold", "heat", "oxidative")
        ],
        "irma": lambda: [
            Case(yeast / f"irma_switch{way}_mean.tsv", yeast / "gold.tsv") for way in ("on", "off")
        ],
        "hill": lambda: [simulated(time_series(hill_network(100, seed=s), seed=s)) for s in seeds],
        "bulk": lambda: [
            simulated(bulk_study(hill_network(200, regulators=20, seed=s), seed=s)) for s in seeds
        ],
    }
