"""How much the suggested knockouts improve a network, beside simpler choices of as many.

python benches/suggest.py --data FOLDER [--suite dream4] [--real bsubtilis]

Each network is inferred from its time series. Genes are chosen from that list of edges alone, their
knockouts are added to the study, and the network is inferred again.
"""

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from fused_suites import Case, dream3, dream4
from harness import print_table
from real_studies import RealStudy, real_studies
from regulode.synthetic import hill_network, time_series

Knockouts = pd.DataFrame
"""A row for each gene that can be knocked out, with its name in the column ``perturbed``."""


def published(case: Case) -> tuple[Case, Knockouts]:
    """DREAM's tables have a row for each gene, in the order of their columns."""
    table = pd.read_csv(case.inputs["knockouts"], sep="\t").filter(regex=r"^G\d+$")
    table = table.tail(len(table.columns))
    table.insert(0, "perturbed", table.columns)
    return Case(case.expression, case.gold), table


def simulated(seed: int) -> tuple[Case, Knockouts]:
    truth = hill_network(100, seed=seed)
    study = time_series(truth, knockouts=list(truth.genes), seed=seed)
    table = study.knockouts.rename(columns={study.knockouts.columns[0]: "perturbed"})
    return Case(study.expression, study.gold), table


def figures(case: Case, knockouts: Knockouts, count: int, draws: int) -> list[float]:
    def after(genes: Iterable[str]) -> float:
        return case.aupr(case.plus(knockouts=knockouts[knockouts.perturbed.isin(genes)]).infer())

    network = case.infer()
    edges = network.edges
    variance = (edges.probability * (1 - edges.probability)).groupby(edges.regulator).sum()
    random = [after(knockouts.perturbed.sample(count, random_state=s)) for s in range(draws)]
    return [
        case.aupr(network),
        float(np.mean(random)),
        after(variance.nlargest(count).index),
        after(rg.suggest(network, top=count).gene),
    ]


def real_row(study: RealStudy, count: int = 10) -> list[object]:
    """The edges that the prior lacks, and that the chosen regulators turn out to have."""
    known, unseen = study.edges("known.tsv"), study.edges("unseen.tsv.gz").set_index("target")
    network = study.infer(prior=study.folder / "known.tsv")
    regulators = network.edges.regulator.unique()
    missing = (unseen != 0).sum().reindex(regulators, fill_value=0)
    largest = known.regulator.value_counts().reindex(regulators).nlargest(count).index
    chosen = rg.suggest(network, top=count).gene
    return [
        study.name,
        round(count * missing.mean()),
        missing[largest].sum(),
        missing[chosen].sum(),
    ]


def main() -> None:
    suites = {
        "dream4": (10, lambda data: map(published, dream4(data, 100, "knockouts"))),
        "dream3": (5, lambda data: map(published, dream3(data, knockouts="null-mutants"))),
        # The model was chosen on the seeds 0 to 5.
        "simulated": (10, lambda _: map(simulated, range(100, 105))),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--suite", choices=suites, action="append")
    parser.add_argument("--real", nargs="+", metavar="STUDY", help="judge these in place of suites")
    parser.add_argument("--draws", type=int, default=5, help="random sets for each network")
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)

    if arguments.real:
        header = ["Held-out edges", "At random", "Most known targets", "Suggested"]
        print_table(header, map(real_row, real_studies(arguments.data, arguments.real)))
        return

    def row(name: str) -> list[object]:
        count, cases = suites[name]
        found = [figures(*case, count, arguments.draws) for case in cases(arguments.data)]
        return [name, count, *np.mean(found, axis=0)]

    header = ["Mean AUPR", "Knockouts", "Before", "At random", "By p(1 - p)", "Suggested"]
    print_table(header, map(row, arguments.suite or suites))


if __name__ == "__main__":
    main()
