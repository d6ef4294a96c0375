"""The experiments of the iREGARD paper on networks of our own, and recovery of random networks."""

import argparse
import logging
from pathlib import Path

import numpy as np

import regulode as rg
from harness import print_table
from regulode.synthetic import power_law_network, power_law_series

METHODS = ("iregard", "regard")
MEASURES = ("Sn", "Sp", "precision", "F")
RUNS = 5
NETWORKS = 20
HIDDEN = (10, 5, 2, 0)
"""The miRNAs of the four networks, each of 20 genes."""
LITERAL = {"max_in_degree": 20, "balanced_start": False, "sparse_trials": False, "restarts": False}


def pairs(table):
    return {(r, t) for r, t in zip(table["regulator"], table["target"], strict=True) if r != t}


def measures(found, true, genes, own_decay=False):
    """Over ordered pairs of genes. ``own_decay`` adds each gene's own h as an edge found."""
    right, wrong, missed = len(found & true), len(found - true), len(true - found)
    right += genes * own_decay
    absent = genes * (genes - 1) - len(true)
    precision = right / max(right + wrong, 1)
    f_score = 2 * right / (2 * right + wrong + missed)
    return right / (right + missed), 1 - wrong / absent, precision, f_score


def summary(runs):
    """Each measure's best, mean and standard deviation."""
    return [f"{max(m):.2f}, {np.mean(m):.2f} ± {np.std(m, ddof=1):.2f}" for m in np.transpose(runs)]


def four_networks():
    shares, means = [], {method: [] for method in METHODS}

    def rows():
        for mirnas in HIDDEN:
            network = power_law_network(20, mirnas=mirnas)
            data = power_law_series(network)
            hidden = np.count_nonzero(network.kinetics.h[:20, 20:])
            shares.append(mirnas / 20)
            for method in METHODS:
                models = [rg.fit(data.expression, method=method, seed=s) for s in range(RUNS)]
                runs = [measures(pairs(m.edges), pairs(data.gold), 20) for m in models]
                error = float(np.mean([model.quality["error"] for model in models]))
                means[method].append([*np.mean(runs, axis=0), error])
                share = f"{hidden / (hidden + len(data.gold)):.0%}"
                yield mirnas, share, method, *summary(runs), error

    print_table(["miRNAs", "their share of regulations", "method", *MEASURES, "error"], rows())
    slopes = ([method, *np.polyfit(shares, means[method], 1)[0]] for method in METHODS)
    print_table(["Slope against miRNAs per gene", *MEASURES, "error"], slopes)


def random_scores(genes, networks, method, design, **options):
    """Networks are numbered from 100: the defaults were chosen on lower numbers."""
    scores = []
    for seed in range(100, 100 + networks):
        data = power_law_series(power_law_network(genes, seed=seed, **design), seed=seed)
        found = rg.infer(data.expression, method=method, **options).edges
        scores.append(measures(pairs(found), pairs(data.gold), genes)[-1])
    return f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1) / np.sqrt(networks):.3f}"


def recovery():
    cases = [
        ("10 genes", 10, {}),
        (
            "10 genes, 2 weak miRNAs with 2 targets each",
            10,
            {"mirnas": 2, "mirna_orders": (0.2, 0.4)},
        ),
        ("10 genes, 2 miRNAs with 1 target each", 10, {"mirnas": 2, "mirna_targets": 1}),
        ("10 genes, 2 miRNAs with 2 targets each", 10, {"mirnas": 2}),
        ("20 genes", 20, {}),
    ]
    rows = (
        [name, *(random_scores(genes, NETWORKS, method, design) for method in METHODS)]
        for name, genes, design in cases
    )
    print_table(["Mean F ± its standard error", *METHODS], rows)


def departures():
    """What each departure from the paper's search is worth, on five networks of 20 genes."""
    cases = {
        "defaults": {},
        **{f"{name}={value}": {name: value} for name, value in LITERAL.items()},
        "all four: the paper's search": LITERAL,
    }
    rows = ([name, random_scores(20, 5, "iregard", {}, **o)] for name, o in cases.items())
    print_table(["Options", "F"], rows)


def irma(data):
    true = {tuple(line.split()[:2]) for line in (data / "irma/gold.tsv").read_text().splitlines()}

    def rows():
        for switch in "on", "off":
            study = rg.read(data / f"irma/irma_switch{switch}_mean.tsv")
            for method in METHODS:
                found = [pairs(rg.infer(study, method=method, seed=s).edges) for s in range(RUNS)]
                counted = np.mean([measures(edges, true, 5, own_decay=True)[-1] for edges in found])
                yield switch, method, *summary([measures(e, true, 5) for e in found]), counted

    print_table(["IRMA", "method", *MEASURES, "mean F with own decay"], rows())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["networks", "recovery", "departures", "irma"])
    parser.add_argument("--data", type=Path, help="the folder of public data, for irma")
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    if arguments.experiment != "irma":
        simulated = {"networks": four_networks, "recovery": recovery, "departures": departures}
        simulated[arguments.experiment]()
    elif arguments.data:
        irma(arguments.data)
    else:
        parser.error("irma needs --data")


if __name__ == "__main__":
    main()
