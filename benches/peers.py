"""Other tools from PyPI, each as a program: peers.py TOOL EXPRESSION REGULATORS OUTPUT [TARGETS].

Each runs on one thread with its defaults, and writes pySCENIC's three columns. With a number of
TARGETS, only the first so many are fitted.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd


def grnboost2(table: pd.DataFrame, regulators: list[str], targets: list[str]) -> pd.DataFrame:
    """arboreto's own function for one target, since its driver fails with today's Dask."""
    from arboreto.core import SGBM_KWARGS, infer_partial_network

    matrix = table[regulators].to_numpy()
    return pd.concat(
        infer_partial_network("GBM", SGBM_KWARGS, matrix, regulators, name, table[name].to_numpy())
        for name in targets
    )


def rustscenic(table: pd.DataFrame, regulators: list[str], targets: list[str]) -> pd.DataFrame:
    """It takes no list of targets, so it always fits them all."""
    from rustscenic import grn

    return grn.infer(table.drop(columns=["series", "time"]), regulators, verbose=False)


def xgboost(table: pd.DataFrame, regulators: list[str], targets: list[str]) -> pd.DataFrame:
    """PFBNet's lags and settings as a short script would have them, ranked by Eq. 9."""
    from xgboost import DMatrix, train

    from regulode.methods.boosting.on_xgboost import parameters
    from regulode.methods.pfbnet import PfbnetOptions

    options = PfbnetOptions()
    z = (table - table.mean()) / table.std()
    earlier = z[regulators].groupby(table["series"])
    lagged = (earlier.shift(1) + options.decay * earlier.shift(2)).dropna()
    edges = []
    for name in targets:
        matrix = DMatrix(
            lagged.drop(columns=name, errors="ignore"), z[name][lagged.index], nthread=1
        )
        counts = pd.Series(train(parameters(options), matrix, options.trees).get_score())
        weights = (counts / np.linalg.norm(counts)).to_numpy()
        edges.append(pd.DataFrame({"TF": counts.index, "target": name, "importance": weights}))
    return pd.concat(edges)


TOOLS: dict[str, Callable[[pd.DataFrame, list[str], list[str]], pd.DataFrame]] = {
    "xgboost": xgboost,
    "arboreto": grnboost2,
    "rustscenic": rustscenic,
}

if __name__ == "__main__":
    tool, expression, listed, output, *most = sys.argv[1:]
    table = pd.read_csv(expression, sep="\t")
    genes = list(table.columns.drop(["series", "time"]))
    regulators = list(pd.read_csv(listed, header=None)[0])
    edges = TOOLS[tool](table, regulators, genes[: int(most[0])] if most else genes)
    edges.sort_values("importance", ascending=False).to_csv(output, sep="\t", index=False)
