"""Studies whose regulators act through their protein, so that their mRNA says nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import regulode as rg


@dataclass
class Hidden:
    table: pd.DataFrame
    regulators: list
    gold: pd.DataFrame

    @property
    def known(self):
        """The edges of every other target."""
        return self.gold[self.gold.target.str[1:].astype(int) % 2 == 0]

    def infer(self, prior, table=None, **options):
        options = {"regulators": self.regulators, "effort": 0.05, "threads": 1, **options}
        table = self.table if table is None else table
        return rg.infer(table, scale="log", prior=prior, top="all", **options)

    def judged(self, network, targets=None):
        """The edges of the targets that `known` lacks, with the columns true and true_sign."""
        targets = set(self.gold.target) - set(self.known.target) if targets is None else targets
        edges = network.edges[network.edges.target.isin(targets)]
        edges = edges.merge(self.gold.rename(columns={"sign": "true_sign"}), how="left")
        return edges.assign(true=edges.true_sign.notna())


def simulate(genes=400, regulators=12, series=4, times=8, noise=1.0, seed=0):
    random = np.random.default_rng(seed)
    names = [f"R{n}" for n in range(regulators)]
    steps = random.normal(size=(series, times, regulators)).cumsum(axis=1)
    activity = steps.reshape(-1, regulators)
    activity = (activity - activity.mean(0)) / activity.std(0)
    reach = 1 / np.arange(2, regulators + 2)
    weights = np.zeros((regulators, genes))
    for gene in range(genes):
        chosen = random.choice(regulators, random.integers(1, 3), False, reach / reach.sum())
        weights[chosen, gene] = random.choice([1, -1], len(chosen), p=[0.7, 0.3])
    values = np.hstack([activity @ weights, np.zeros_like(activity)])
    values += noise * random.normal(size=values.shape) + 8
    table = pd.DataFrame(values, columns=[*(f"G{n}" for n in range(genes)), *names])
    table.insert(0, "time", np.tile(np.arange(times), series))
    table.insert(0, "series", np.repeat([f"s{n}" for n in range(series)], times))
    edges = [(names[r], f"G{t}", int(weights[r, t])) for r, t in np.argwhere(weights)]
    return Hidden(table, names, pd.DataFrame(edges, columns=["regulator", "target", "sign"]))


@pytest.fixture(scope="session")
def make_study():
    return simulate


@pytest.fixture(scope="session")
def hidden():
    return simulate()


@pytest.fixture(scope="session")
def learned(hidden):
    return hidden.infer(hidden.known)
