"""The whole `regulode infer --method pfbnet --engine native` command beside XGBoost alone.

XGBoost gets the best of it: one plain call for each target, with no shuffling of columns, reading
or writing. It is timed on some trees of a few targets, and scaled to all trees of all targets.
On large shapes both sides grow fewer trees, which counts against the command: its start-up,
reading and writing stay the same.
"""

import argparse
import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xgboost

from harness import command, print_table
from regulode._core import simd_levels
from regulode.api.reading import ask
from regulode.methods.boosting.boosting_options import Boosting
from regulode.methods.boosting.on_xgboost import parameters
from regulode.methods.pfbnet import PfbnetOptions
from regulode.methods.pfbnet.lags import lagged_rows
from regulode.study import Question
from regulode.synthetic import hill_network, time_series

SHAPES = ["20x100", "20x2000", "48x1600", "200x100", "200x1000", "1000x100", "1000x2000"]
MOST_WORK = 5e10
"""Samples x regulators x genes x trees: about 20 seconds of the native engine."""


def xgboost_cpu_seconds(question: Question, budget: float = 2.0) -> float:
    """What PFBNet's boosting of every target would take, from about ``budget`` seconds of it."""
    rows = lagged_rows(question.study, question.study.values, PfbnetOptions())
    features, full = rows.accumulated[:, question.regulators], Boosting().trees
    trees = int(np.clip(1e7 / features.size, 5, full))
    targets = np.random.default_rng(0).permutation(question.targets)
    spent = []
    while len(spent) < 3 or (sum(spent) < budget and len(spent) < len(targets)):
        matrix = xgboost.DMatrix(features, rows.responses[:, targets[len(spent)]], nthread=1)
        # The first tree sorts the columns, which a full run does once in a thousand trees.
        model = xgboost.train(parameters(Boosting()), matrix, 1)
        started = time.process_time()
        for tree in range(1, trees + 1):
            model.update(matrix, tree)
        spent.append(time.process_time() - started)
    return float(np.mean(spent)) * full / trees * len(question.targets)


def compare(shape: str, folder: Path, levels: list[str], threads: bool) -> list[object]:
    samples, regulators = map(int, shape.split("x"))
    genes = max(1000, regulators)
    series = max(1, samples // 20)
    network = hill_network(genes, regulators=regulators, seed=samples)
    files = time_series(network, series=series, times=samples // series).write(folder)
    infer = ["infer", files["expression"], "--regulators", files["regulators"]]
    infer += ["--method", "pfbnet", "--engine", "native", "-o", folder / "edges.tsv"]
    trees = min(Boosting().trees, int(MOST_WORK / (samples * regulators * genes)))
    infer += ["--trees", trees]

    baseline = xgboost_cpu_seconds(ask(files["expression"], regulators=files["regulators"]))
    baseline *= trees / Boosting().trees
    runs = [command(*infer, "--threads", 1, env={"REGULODE_SIMD": level}) for level in levels]
    row: list[object] = [samples, regulators, genes, trees, f"{baseline:,.0f} s"]
    row += [f"{run.cpu_seconds:.1f} s, {baseline / run.cpu_seconds:.0f}x" for run in runs]
    if threads:
        two = command(*infer, "--threads", 2, env={"REGULODE_SIMD": levels[0]})
        row.append(f"{runs[0].wall_seconds / two.wall_seconds:.2f}x")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES, help="SAMPLESxREGULATORS")
    parser.add_argument("--levels", nargs="+", default=simd_levels()[:2], choices=simd_levels())
    parser.add_argument("--threads", action="store_true", help="also time two threads against one")
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    header = ["Samples", "Regulators", "Genes", "Trees", "XGBoost", *arguments.levels]
    with TemporaryDirectory() as folder:
        print_table(
            header + ["Two threads"] * arguments.threads,
            (
                compare(s, Path(folder), arguments.levels, arguments.threads)
                for s in arguments.shapes
            ),
        )


if __name__ == "__main__":
    main()
