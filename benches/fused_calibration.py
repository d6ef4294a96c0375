"""Fits `CALIBRATION` of the default method, then again with each source of data left out.

python benches/fused_calibration.py --data DIR
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score

from fused_suites import Case, bands, judged, simulated, suites
from regulode.methods.fused.dynamics.calibration import calibration_features, study_features
from regulode.notes import logger
from regulode.synthetic import bulk_study, hill_network, time_series

PUBLIC = (
    "dream4",
    "dream4-knockouts",
    "dream4-small",
    "dream3",
    "dream3-knockouts",
    "rings",
    "beeline",
)
# Every suite counts alike, but for the time series that users' data are most often compared with.
WEIGHTS = {"dream4": 6, "dream4-knockouts": 3}


def features(case: Case) -> pd.DataFrame:
    """The judged edges, with the columns ``x0``, ``x1``, ... that the constants multiply."""
    network = case.infer(coexpression=False)
    places = [
        np.unique(ends, return_inverse=True)[1] for ends in (network.target, network.regulator)
    ]
    matrices = np.zeros((2, places[0].max() + 1, places[1].max() + 1))
    for matrix, name in zip(matrices, ("regression", "effect"), strict=True):
        matrix[*places] = network.columns[name]
    columns = [1.0, *calibration_features(*matrices, study_features(matrices[0]))]
    values = {
        f"x{i}": np.broadcast_to(x, matrices[0].shape)[*places] for i, x in enumerate(columns)
    }
    trust = network.record["validation"]["dynamics_trust"]
    return judged(case, network.edges.assign(trust=trust, **values))


def fit(training: dict[str, list[pd.DataFrame]]) -> np.ndarray:
    """Logistic regression by Newton's method. A study counts as far as it passed its self-test."""
    edges = pd.concat(
        table.assign(weight=WEIGHTS.get(name, 1) / len(tables) / table.true.sum())
        for name, tables in training.items()
        for table in tables
    )
    x, weight = edges.filter(regex=r"^x\d").to_numpy(), (edges.weight * edges.trust).to_numpy()
    constants = np.zeros(x.shape[1])
    for _ in range(12):
        p = expit(x @ constants)
        constants += np.linalg.solve(
            (x.T * weight * p * (1 - p)) @ x, x.T @ (weight * (edges.true.to_numpy() - p))
        )
    return constants


def describe(tables: list[pd.DataFrame], constants: np.ndarray) -> list[str]:
    tables = [t.assign(probability=expit(t.filter(regex=r"^x\d") @ constants)) for t in tables]
    aupr = np.mean([average_precision_score(t.true, t.probability) for t in tables])
    return [f"{aupr:.3f}", *bands(pd.concat(tables, ignore_index=True))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    public = suites(parser.parse_args().data)
    logger.setLevel(logging.WARNING)
    cases = {name: public[name]() for name in PUBLIC}
    for name, knockouts in (("hill", 0), ("hill-knockouts", 60)):
        cases[name] = [
            simulated(time_series(hill_network(60, seed=s), knockouts=knockouts, seed=s))
            for s in range(3)
        ]
    cases["bulk"] = [
        simulated(bulk_study(hill_network(150 * (s + 1), regulators=20 * 2**s, seed=s), seed=s))
        for s in range(3)
    ]
    training = {name: [features(case) for case in suite] for name, suite in cases.items()}
    constants = fit(training)
    print("CALIBRATION =", tuple(constants.round(2).tolist()))
    for name, tables in training.items():
        source = name.split("-")[0]
        others = {other: t for other, t in training.items() if not other.startswith(source)}
        print(name, *describe(tables, constants), sep=" | ")
        print(f"  without {source}", *describe(tables, fit(others)), sep=" | ")
