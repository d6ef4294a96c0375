"""The experiments of the PFBNet paper: DREAM4 size 100, its sweep of k and decay, and E. coli."""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import regulode as rg
from harness import print_table
from regulode.methods.boosting import Booster

NETWORKS = range(1, 6)
Row = list[object]


def share_trees() -> None:
    """Priors and weightings only reweigh split counts, so boost each problem once."""
    boost, known = Booster.split_counts, {}

    def counts(booster: Booster, responses: Any, *rest: Any) -> Any:
        key = (booster.engine, hash(booster.features.tobytes()), responses.tobytes())
        if key not in known:
            known[key] = boost(booster, responses, *rest)
        return known[key]

    Booster.split_counts = counts


def run(data: Path, n: int, knockouts: bool = False, **options: Any) -> tuple[rg.Network, Any]:
    folder = data / "dream4" / "size100"
    if knockouts:
        options["knockouts"] = folder / f"insilico_size100_{n}_knockouts.tsv"
    series = folder / f"insilico_size100_{n}_timeseries.tsv"
    network = rg.infer(series, method="pfbnet", top="all", **options)
    return network, rg.score(network, folder / f"DREAM4_GoldStandard_InSilico_Size100_{n}.tsv")


def dream4(data: Path, engines: list[str]) -> None:
    settings: dict[str, dict[str, Any]] = {
        "time series": {},
        "with knockouts": {"knockouts": True},
        "with knockouts, authors' weighting": {"knockouts": True, "weighting": "authors"},
    }
    scores: dict[tuple[str, str], list[pd.Series]] = {}

    def rows() -> Iterator[Row]:
        for engine in engines:
            for name, options in settings.items():
                runs = [run(data, n, engine=engine, **options) for n in NETWORKS]
                edges = (network.edges.set_index(["regulator", "target"]) for network, _ in runs)
                scores[name, engine] = [table.score for table in edges]
                cells = [f"{found.aupr:.3f} / {found.auroc:.3f}" for _, found in runs]
                aupr, auroc = np.mean([(found.aupr, found.auroc) for _, found in runs], axis=0)
                yield [name, engine, *cells, f"{aupr:.3f} / {auroc:.3f}"]

    print_table(["AUPR / AUROC", "Engine", *map(str, NETWORKS), "Mean"], rows())
    if len(engines) == 2:
        print_table(
            ["Correlation of the engines' scores", *map(str, NETWORKS)],
            (
                [name, *map(pd.Series.corr, scores[name, "native"], scores[name, "xgboost"])]
                for name in settings
            ),
        )


def sweep(data: Path, engine: str) -> None:
    decays = [0.0, 0.15, 0.3, 0.45, 0.6, 0.8, 1.0]

    def cell(lags: int, decay: float) -> str:
        found = [run(data, n, engine=engine, lags=lags, decay=decay)[1] for n in NETWORKS]
        return "{:.3f} / {:.3f}".format(*np.mean([(s.aupr, s.auroc) for s in found], axis=0))

    rows = ([1, cell(1, 0.0), *[""] * (len(decays) - 1)],)
    more = ([lags, *(cell(lags, decay) for decay in decays)] for lags in (2, 3, 4))
    print_table(["k", *(f"decay {decay:g}" for decay in decays)], [*rows, *more])


def ecoli(data: Path, engine: str) -> None:
    folder = data / "ecoli"

    def row(stress: str) -> Row:
        network = rg.infer(
            folder / f"{stress}.tsv",
            regulators=folder / "regulators.txt",
            method="pfbnet",
            engine=engine,
        )
        found = rg.score(network, folder / "gold.tsv")
        return [stress, f"{found.aupr:.4f}", f"{found.chance:.4f}", found.auroc]

    print_table(["Stress", "AUPR", "Chance", "AUROC"], map(row, ["cold", "heat", "oxidative"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--xgboost", action="store_true", help="DREAM4 on both engines: 10 CPU min")
    parser.add_argument("--only", choices=["dream4", "sweep", "ecoli"])
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    share_trees()
    if arguments.only in (None, "dream4"):
        dream4(arguments.data, ["native", "xgboost"] if arguments.xgboost else ["native"])
    if arguments.only in (None, "sweep"):
        sweep(arguments.data, "native")
    if arguments.only in (None, "ecoli"):
        ecoli(arguments.data, "native")


if __name__ == "__main__":
    main()
