"""One target's boosting on XGBoost."""

from dataclasses import fields

import numpy as np
import xgboost

from regulode._core import Control
from regulode.methods.boosting.boosting_options import Boosting
from regulode.types import Floats

SHUFFLES = 40
"""XGBoost gives a tie to the first column, which would make hubs of the first regulators. So the
trees are grown in this many runs, each with the columns in a new order."""


def parameters(options: Boosting) -> dict[str, object]:
    """What XGBoost needs to grow the trees of ``options`` by its exact method, on one thread."""
    shared = {f.name: getattr(options, f.name) for f in fields(Boosting) if f.name != "trees"}
    return {**shared, "tree_method": "exact", "nthread": 1, "base_score": 0.0}


def boost_target(
    features: Floats,
    response: Floats,
    own: int,
    options: Boosting,
    random: np.random.Generator,
    control: Control,
) -> Floats:
    """The number of splits on each regulator."""
    counts = np.zeros(features.shape[1])
    known = np.isfinite(response)
    features, response = features[known], response[known]
    columns = np.flatnonzero(np.arange(features.shape[1]) != own)
    if not (len(columns) and len(response)):
        return counts

    margin = np.zeros_like(response)
    for run in range(min(SHUFFLES, options.trees)):
        # Every other order is the last one reversed, so that of any two each leads half the time.
        columns = columns[::-1] if run % 2 else random.permutation(columns)
        matrix = xgboost.DMatrix(features[:, columns], response, base_margin=margin, nthread=1)
        seed = int(random.integers(2**31))
        model = xgboost.Booster({**parameters(options), "seed": seed}, [matrix])
        for tree in range(len(range(run, options.trees, SHUFFLES))):
            model.update(matrix, tree)
            control.advance(1 / options.trees)
        margin = model.predict(matrix, output_margin=True)
        for feature, value in model.get_score(importance_type="weight").items():
            counts[columns[int(feature.removeprefix("f"))]] += value
    return counts
