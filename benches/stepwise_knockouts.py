"""Double knockouts predicted from time series and single perturbations, beside adding the singles.

python benches/stepwise_knockouts.py --data FOLDER
"""

import argparse
import logging
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import regulode as rg
from harness import print_table
from promoters import PromoterNetwork
from regulode.model import SimulationError
from regulode.synthetic import hill_network, time_series
from regulode.types import Floats, Indices

PAIRS = 20


class Case(NamedTuple):
    name: str
    study: rg.Study
    genes: list[str]
    singles: Floats
    """Row i is the observed knockout of gene i."""
    pairs: Indices
    answers: Floats
    """Free of noise, and used for nothing but the score."""


def dream4(folder: Path, size: int, networks: range) -> Iterator[Case]:
    for number in networks:
        stem = f"{folder}/dream4/size{size}/insilico_size{size}_{number}_"
        tables = {name: f"{stem}{name}.tsv" for name in ("knockouts", "knockdowns", "wildtype")}
        singles = pd.read_csv(tables["knockouts"], sep="\t")
        pairs = pd.read_csv(f"{stem}dualknockouts_indexes.tsv", sep="\t").to_numpy() - 1
        answers = np.genfromtxt(f"{stem}nonoise_dualknockouts.tsv")[-len(pairs) :]
        study = rg.read(f"{stem}timeseries.tsv", **tables)
        yield Case(
            f"DREAM4 {size}, {number}", study, [*singles], singles.to_numpy(), pairs, answers
        )


def simulated(size: int, seeds: range) -> Iterator[Case]:
    """Hill networks, whose levels are relative to wild type."""
    for seed in seeds:
        network = hill_network(size, seed=seed)
        genes, usual = list(network.genes), network.abundance
        data = time_series(network, knockouts=genes, knockdowns=genes, seed=seed)
        for table in data.expression, data.knockouts, data.knockdowns, data.wildtype:
            table[genes] /= usual
        pairs, factors = sharing_most(size, network.source, network.target)
        rest = network.advance(np.ones((2, size, PAIRS)), factors, 200, 0, np.random.default_rng())
        tables = {name: getattr(data, name) for name in ("knockouts", "knockdowns", "wildtype")}
        singles = data.knockouts.set_index(data.knockouts.columns[0]).loc[genes, genes].to_numpy()
        study = rg.read(data.expression, scale="linear", **tables)
        yield Case(f"Hill {size}, seed {seed}", study, genes, singles, pairs, rest[0].T)


def promoters(size: int, seeds: range) -> Iterator[Case]:
    for seed in seeds:
        network = PromoterNetwork(size, seed)
        tables, genes = network.tables(), network.genes
        pairs, factors = sharing_most(size, network.source, network.target)
        singles, answers = tables["knockouts"][genes].to_numpy(), network.rest(factors)[0].T
        study = rg.read(**tables, scale="linear")
        yield Case(f"Promoters {size}, seed {seed}", study, genes, singles, pairs, answers)


def sharing_most(size: int, source: Indices, target: Indices) -> tuple[Indices, Floats]:
    """The pairs of regulators that share most targets, and genes x pairs of their doses."""
    acts = np.zeros((size, size))
    acts[source, target] = 1
    pairs = np.array(list(combinations(range(size), 2)))
    pairs = pairs[np.argsort(-(acts @ acts.T)[*pairs.T], kind="stable")[:PAIRS]]
    factors = np.ones((size, PAIRS))
    factors[pairs.T, np.arange(PAIRS)] = 0
    return pairs, factors


def additive(case: Case) -> Floats:
    """The median over knockouts, plus both single effects where they pass 3 robust deviations."""
    median = np.median(case.singles, axis=0)
    effects = case.singles - median
    effects[abs(effects) <= 3 * 1.4826 * np.median(abs(effects), axis=0)] = 0
    return median + effects[case.pairs].sum(axis=1)


def predict(model: rg.SSystem, case: Case) -> tuple[Floats, int]:
    """Where there is no steady state, the mean of a long run stands in. Those are counted."""
    rows, restless = [], 0
    for pair in np.array(case.genes)[case.pairs]:
        try:
            table = model.simulate(pair, steady_state=True)
        except SimulationError:
            table, restless = model.simulate(pair, until=10 * model.duration)[50:], restless + 1
        rows.append(table[case.genes].mean())
    return np.array(rows), restless


def error(case: Case, predicted: Floats) -> float:
    others = np.ones(predicted.shape, dtype=bool)
    np.put_along_axis(others, case.pairs, False, axis=1)
    return float(((predicted - case.answers)[others] ** 2).mean())


def rows(cases: Iterator[Case], seed: int, **options: Any) -> Iterator[list[object]]:
    errors = []
    for case in cases:
        edges = rg.infer(case.study, threads=1, seed=seed)
        started = time.process_time()
        model = rg.fit(case.study, edges=edges, threads=1, validate=False, **options)
        seconds = time.process_time() - started
        predicted, restless = predict(model, case)
        guesses = additive(case), np.maximum(additive(case), 0), predicted
        errors.append([error(case, guess) for guess in guesses])
        yield [case.name, *_cells(errors[-1]), restless, f"{seconds:.1f}"]
    yield ["**mean**", *_cells(np.mean(errors, axis=0)), "", ""]


def _cells(errors: Any) -> list[str]:
    return [*(f"{value:.4f}" for value in errors), f"{errors[2] / errors[1]:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="Without it, only simulated networks are used.")
    parser.add_argument("--no-refine", dest="refine", action="store_false")
    parser.add_argument("--seed", type=int, default=0, help="The seed of `infer`.")
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    groups = [simulated(50, range(11, 16)), promoters(50, range(41, 46))]
    if arguments.data:
        groups[:0] = (
            dream4(arguments.data, 100, range(1, 4)),
            dream4(arguments.data, 10, range(1, 6)),
        )
    header = [
        "network",
        "additive",
        "additive, cut at 0",
        "stepwise",
        "ratio",
        "no steady state",
        "CPU s",
    ]
    for cases in groups:
        print_table(header, rows(cases, arguments.seed, refine=arguments.refine))


if __name__ == "__main__":
    main()
