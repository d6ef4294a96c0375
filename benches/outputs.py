"""Times the writers and the scorer on a genome's million edges, beside the usual Python ways.

python benches/outputs.py
"""

import logging
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import regulode as rg
from harness import command, print_table
from regulode.synthetic import hill_network

GENES, REGULATORS, EDGES = 20_000, 1600, 10**6
GRAPH_EDGES = 10**5


def cpu(work, repeats=1):
    """The least CPU time, and the result."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def noisy_list(truth):
    """The true edges among random ones, with somewhat better scores."""
    rng = np.random.default_rng(0)
    random = rng.choice(truth.regulators, 2 * EDGES) * GENES + rng.integers(GENES, size=2 * EDGES)
    pairs = pd.unique(np.r_[truth.source * GENES + truth.target, random])
    pairs = pairs[pairs // GENES != pairs % GENES][:EDGES]
    score = rng.lognormal(2.0 * (np.arange(EDGES) < len(truth.source))).astype(np.float32)
    columns = {"score": score, "sign": rng.choice(np.int8([1, -1]), EDGES)}
    network = rg.Network(truth.genes, pairs // GENES, pairs % GENES, columns, {"seed": 0})
    return network.select(np.argsort(-score))


def with_scikit_learn(network, truth):
    """It needs every pair, listed or not."""
    scores, true = np.zeros((REGULATORS, GENES), np.float32), np.zeros((REGULATORS, GENES), bool)
    row = np.searchsorted(truth.regulators, np.arange(GENES))
    scores[row[network.regulator], network.target] = network.columns["score"]
    true[row[truth.source], truth.target] = True
    judged = (truth.regulators[:, None] != np.arange(GENES)) & true.any(axis=1, keepdims=True)
    pairs = true[judged], scores[judged]
    return average_precision_score(*pairs), roc_auc_score(*pairs)


def rows(folder):
    truth = hill_network(GENES, regulators=REGULATORS)
    network, path = noisy_list(truth), folder / "edges"
    table, graph = network.edges, network.top(GRAPH_EDGES).to_networkx()

    def row(task, ours, peer, theirs):
        return task, ours, peer, theirs, f"{theirs / ours:.0f}"

    for format, columns in ("tsv", 4), ("dream", 3):
        ours, _ = cpu(lambda format=format: network.write(path, format, threads=1), 3)
        theirs, _ = cpu(lambda n=columns: table.iloc[:, :n].to_csv(path, sep="\t", index=False))
        yield row(f"write {format}", ours, "pandas", theirs)
    ours, _ = cpu(lambda: network.top(GRAPH_EDGES).write(path, "graphml", threads=1), 3)
    theirs, _ = cpu(lambda: nx.write_graphml(graph, path))
    yield row(f"write graphml, {GRAPH_EDGES:,} edges", ours, "NetworkX", theirs)
    gold = truth.gold
    ours, scores = cpu(lambda: rg.score(network, gold), 3)
    theirs, expected = cpu(lambda: with_scikit_learn(network, truth))
    np.testing.assert_allclose((scores.aupr, scores.auroc), expected)
    yield row("score", ours, "scikit-learn", theirs)


def commands(folder):
    """Whole commands on a file with the columns of the default method, start-up included."""
    truth = hill_network(GENES, regulators=REGULATORS)
    network, rng = noisy_list(truth), np.random.default_rng(1)
    probability = network.columns["score"] / (network.columns["score"] + 20)
    columns = {**network.columns, "score": probability, "probability": probability}
    columns |= {name: rng.random(EDGES, np.float32) for name in ("effect", "regression", "prior")}
    edges, gold, few = folder / "edges.tsv", folder / "gold.tsv", folder / "few.tsv"
    replace(network, columns=columns).write(edges)
    network.top(100).write(few)
    truth.gold.to_csv(gold, sep="\t", index=False)
    for name, arguments in {
        "score, only 100 edges": ["score", few, "--gold", gold],
        "score": ["score", edges, "--gold", gold],
        "report": ["report", edges, "--gold", gold, "-o", folder / "report.html"],
        "suggest": ["suggest", edges, "-o", folder / "next.tsv"],
    }.items():
        usage = min(command(*arguments) for _ in range(3))
        yield name, f"{usage.cpu_seconds:.2f}", f"{usage.peak_mib:.0f}"


if __name__ == "__main__":
    logging.getLogger("regulode").disabled = True
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Task", "CPU s", "Peer", "Its CPU s", "Ratio"], rows(Path(folder)))
        print_table(["Command", "CPU s", "MiB"], commands(Path(folder)))
