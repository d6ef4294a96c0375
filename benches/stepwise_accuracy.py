"""How well stepwise and iREGARD recover known S-Systems, and how often the bands hold the truth.

python benches/stepwise_accuracy.py --data FOLDER
"""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from harness import print_table
from regulode.model import Kinetics
from regulode.synthetic.ssystem import PowerLawNetwork, power_law_network, power_law_series

DESIGNS = [(0.0, 10), (0.05, 20), (0.10, 20), (0.25, 20)]
"""Noise, and the number of series."""


def recover(network: PowerLawNetwork, model: rg.SSystem) -> tuple[float, float]:
    """F over the edges between genes, and the largest error of any order."""
    order = np.ix_(*[[model.genes.index(gene) for gene in network.genes]] * 2)
    g, h, truth = model.g[order], model.h[order], network.kinetics
    found, true = (np.triu(m, 1) + np.tril(m, -1) != 0 for m in (g, truth.g))
    score = 2 * (found & true).sum() / (found.sum() + true.sum())
    return score, max(abs(g - truth.g).max(), abs(h - truth.h).max())


def random_systems(networks: int) -> Iterator[list[object]]:
    for noise, series in DESIGNS:
        scores: dict[str, list[tuple[float, float]]] = {"stepwise": [], "iregard": []}
        for seed in range(networks):
            network = power_law_network(15, seed=seed)
            data = power_law_series(network, series=series, noise=noise, seed=seed)
            study = rg.read(data.expression, scale="linear")
            for method, found in scores.items():
                found.append(
                    recover(network, rg.fit(study, method=method, threads=1, validate=False))
                )
        row: list[object] = [f"{noise:.0%}", series]
        for score, error in (np.transpose(found) for found in scores.values()):
            row += [score.mean(), score.min(), np.median(error)]
        yield row


def standard_system(path: Path) -> PowerLawNetwork:
    table = pd.read_csv(path, sep="\t", comment="#")
    alpha, beta = (table["value"][table["parameter"] == name] for name in ("alpha", "beta"))
    orders = {name: np.zeros((len(alpha), len(alpha))) for name in "gh"}
    for name, target, regulator, value in table.dropna().itertuples(index=False):
        orders[name][target - 1, int(regulator) - 1] = value
    genes = tuple(f"X{i + 1}" for i in range(len(alpha)))
    return PowerLawNetwork(genes, Kinetics(alpha, beta, **orders))


def standard_rows(network: PowerLawNetwork, draws: int) -> Iterator[list[object]]:
    for end in 2, 5, 10:
        found = []
        for seed in range(draws):
            data = power_law_series(network, times=np.linspace(0, end, 11), seed=seed)
            found.append(
                recover(network, rg.fit(data.expression, scale="linear", threads=1, validate=False))
            )
        score, error = np.transpose(found)
        yield [f"0 to {end}", score.min(), f"{error.max():.4f}"]


def coverage(networks: int) -> Iterator[list[object]]:
    """Of the steady states under each knockdown, for the genes that it truly moves by 5%."""
    for noise, series in (0.05, 5), (0.10, 20):
        held = []
        for seed in range(networks):
            network = power_law_network(8, seed=seed)
            data = power_law_series(network, series=series, noise=noise, seed=seed)
            model = rg.fit(data.expression, scale="linear", resamples=30, threads=1, validate=False)
            for gene, factors in zip(network.genes, 1 - np.eye(8) / 2, strict=True):
                truth = network.kinetics.steady_state(1, factors)
                band = model.bands(knockdown=gene, steady_state=True).set_index("gene")
                low, high = band.loc[list(network.genes), ["low", "high"]].to_numpy().T
                held += list(((low <= truth) & (truth <= high))[abs(truth - 1) > 0.05])
        yield [f"{noise:.0%}", series, len(held), np.mean(held)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="Without it, ss_15genes is left out.")
    parser.add_argument("--networks", type=int, default=10)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    if arguments.data:
        network = standard_system(arguments.data / "ssystem" / "ss_15genes.tsv")
        header = ["ss_15genes, times", "lowest F", "largest error of an order"]
        print_table(header, standard_rows(network, arguments.networks))
    print_table(
        ["noise", "series", "predictions", "within the 90% band"], coverage(arguments.networks // 2)
    )
    columns = [
        f"{m} {what}" for m in ("stepwise", "iREGARD") for what in ("F", "lowest", "order error")
    ]
    print_table(["noise", "series", *columns], random_systems(arguments.networks))


if __name__ == "__main__":
    main()
