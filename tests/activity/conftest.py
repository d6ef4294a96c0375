import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import regulode as rg
from regulode.synthetic import planted_response


@pytest.fixture(scope="session")
def truth():
    return planted_response(1000, regulators=30, responding=6, lost=2)


@pytest.fixture(scope="session")
def study(truth):
    return rg.read(truth.data.expression, samples=truth.data.samples)


@pytest.fixture(scope="session")
def result(truth, study):
    return rg.activity(study, truth.data.prior)


@pytest.fixture
def cells(truth):
    """Counts of unequal depth on two branches. The first regulator rises on one of them."""
    anndata = pytest.importorskip("anndata")
    rng, genes = np.random.default_rng(0), truth.data.expression.index
    time, branch = rng.random(600), np.tile(["left", "right"], 300)
    edges = truth.data.gold[truth.data.gold["regulator"] == truth.onsets.index[0]]
    effect = pd.Series(np.where(edges["sign"] == "+", 1.5, -1.5), edges["target"])
    logs = np.outer(time * (branch == "left"), effect.reindex(genes, fill_value=0))
    depth = rng.lognormal(0, 0.6, (600, 1))
    counts = rng.poisson(np.exp(logs + rng.normal(-0.5, 1, len(genes))) * depth)
    obs = pd.DataFrame({"dpt_pseudotime": time, "branch": pd.Categorical(branch)})
    obs = obs.assign(depth=depth).set_axis([f"cell{number}" for number in range(600)])
    data = anndata.AnnData(sparse.csr_matrix(counts, dtype=np.float32), obs)
    data.var_names, data.obsm["X_umap"] = list(genes), rng.normal(size=(600, 2))
    return data
