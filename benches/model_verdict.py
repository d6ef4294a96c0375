"""Whether the genes that a model's verdict passes are the ones that it predicts under knockouts.

python benches/model_verdict.py
"""

import argparse
import logging
import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

import regulode as rg
from harness import print_table
from regulode.model import SimulationError
from regulode.synthetic import Dataset, bulk_study, hill_network, time_series
from regulode.synthetic.hill import HillNetwork

GENES = 20
DESIGNS = {
    "10 pulsed series": lambda net, seed: time_series(net, seed=seed),
    "10 series from random starts": lambda net, seed: time_series(
        net, stimulus="start", stimulated=1, times=np.arange(11) / 2, seed=seed
    ),
    "5 series and 8 knockouts": lambda net, seed: time_series(
        net, series=5, knockouts=8, seed=seed
    ),
    "6 conditions, 3 replicates": lambda net, seed: bulk_study(net, conditions=6, seed=seed),
    "2 conditions, 3 replicates": lambda net, seed: bulk_study(net, seed=seed),
}


def read(data: Dataset) -> rg.Study:
    tables = {name: getattr(data, name) for name in ("samples", "knockouts", "wildtype")}
    return rg.read(data.expression, scale="linear", **tables)


def knockout_errors(network: HillNetwork, model: rg.SSystem, done: set[str]) -> np.ndarray:
    """By gene of the model: its squared errors, and those of no change, over unseen knockouts.

    Levels are compared as log2 fold changes, with a tenth of the wild type added.
    """
    genes = [network.genes.index(gene) for gene in model.genes]
    doses = np.hstack([1 - np.eye(GENES), np.ones((GENES, 1))])
    state = np.ones((2, *doses.shape))
    truth = network.advance(state, doses, 100, 0, np.random.default_rng())[0][genes].T
    truth = np.log2((truth[genes] / truth[-1] + 0.1) / 1.1)
    predicted = np.zeros_like(truth)
    with suppress(SimulationError):
        usual = model.simulate(
            steady_state=True, start=dict(zip(model.genes, model.start, strict=True))
        )
        for row, gene in zip(predicted, model.genes, strict=True):
            with suppress(SimulationError):
                levels = model.simulate(gene, steady_state=True, start=usual)
                row[:] = np.log2((levels / usual.clip(1e-9) + 0.1) / 1.1).iloc[0]
    judged = ~np.eye(len(genes), dtype=bool) & ~np.isin(model.genes, list(done))[:, None]
    return np.array([((predicted - truth) ** 2 * judged).sum(0), (truth**2 * judged).sum(0)])


def rows(seeds: range) -> Iterator[list[object]]:
    everything = []
    for name, design in DESIGNS.items():
        found, started = [], time.process_time()
        for seed in seeds:
            network = hill_network(GENES, seed=seed)
            study = read(design(network, seed))
            model = rg.fit(study, threads=1)
            done = {change.gene for changes in study.perturbations for change in changes}
            passed = np.isin(model.genes, model.validation.passed)
            found.append([passed, *knockout_errors(network, model, done)])
        everything += found
        yield [name, *summary(found), f"{(time.process_time() - started) / len(seeds):.1f}"]
    yield ["**all**", *summary(everything), ""]


def summary(found: list) -> list[object]:
    """For the genes that pass and for the others: their number, and their share of the error."""
    passed, error, no_change = np.hstack(found)
    cells: list[object] = []
    for group in passed == 1, passed == 0:
        share = error[group].sum() / no_change[group].sum() if group.any() else np.nan
        cells += [group.sum(), f"{share:.2f}"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--networks", type=int, default=6)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    header = ["study", "genes that pass", "their error", "other genes", "their error", "CPU s"]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.networks)
    print_table(header, rows(seeds))


if __name__ == "__main__":
    main()
