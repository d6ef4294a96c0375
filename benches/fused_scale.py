"""The default method on simulated bulk studies, up to a whole genome. See docs/benchmarks/fused.md.

python benches/fused_scale.py [GENESxREGULATORSxSAMPLES ...] [--xgboost] [--effort X] [--prior N]
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from harness import command, print_table
from pfbnet_speed import xgboost_cpu_seconds
from regulode.api import reading
from regulode.notes import logger
from regulode.synthetic import Dataset, bulk_study, hill_network

SHAPES = ["2000x160x48", "20000x160x48", "2000x1600x48", "2000x160x480", "20000x1600x48"]


def noisy_prior(study: Dataset, size: int) -> pd.DataFrame:
    """Half of the true edges, and random pairs up to ``size``."""
    random = np.random.default_rng(0)
    true = study.gold[["regulator", "target"]].sample(frac=0.5, random_state=0)
    ends = {"regulator": study.regulators, "target": study.gold.target.unique()}
    false = {end: random.choice(names, size - len(true)) for end, names in ends.items()}
    return pd.concat([true, pd.DataFrame(false)])


def measure(shape: str, folder: Path, xgboost: bool, effort: float, listed: int) -> list[object]:
    """The whole command on one thread. Every 24 samples are a condition: 8 times x 3 replicates."""
    genes, regulators, samples = map(int, shape.split("x"))
    network = hill_network(genes, regulators=regulators, seed=100)
    study = bulk_study(network, conditions=samples // 24, seed=100)
    files = study.write(folder)
    inputs = {"samples": files["samples"], "regulators": files["regulators"]}
    flags = [part for name, path in inputs.items() for part in (f"--{name}", path)]
    if listed:
        noisy_prior(study, listed).to_csv(folder / "noisy.tsv", sep="\t", index=False)
        flags += ["--prior", folder / "noisy.tsv"]
    edges = folder / "edges.tsv"
    used = command(
        "infer", files["expression"], *flags, "--threads", 1, "--effort", effort, "-o", edges
    )
    scores = rg.score(edges, gold=files["gold"])
    row = [
        shape,
        f"{used.cpu_seconds:.1f}",
        round(used.peak_mib),
        f"{scores.aupr:.4f}",
        f"{scores.chance:.4f}",
    ]
    if xgboost:
        slow = xgboost_cpu_seconds(reading.ask(files["expression"], **inputs), budget=8)
        row += [round(slow), round(slow / used.cpu_seconds)]
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    parser.add_argument("--xgboost", action="store_true", help="also time PFBNet on a few targets")
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--prior", type=int, default=0, help="the edges in a noisy prior")
    arguments = parser.parse_args()
    logger.setLevel(logging.WARNING)
    header = ["genes x regulators x samples", "CPU s", "peak MiB", "AUPR", "chance"]
    header += ["PFBNet on XGBoost, CPU s", "ratio"] * arguments.xgboost
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            header,
            (
                measure(shape, Path(folder), arguments.xgboost, arguments.effort, arguments.prior)
                for shape in arguments.shapes
            ),
        )
