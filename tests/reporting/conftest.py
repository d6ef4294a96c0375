import numpy as np
import pytest

import regulode as rg
from regulode.synthetic import bulk_study, hill_network


@pytest.fixture(scope="session")
def small():
    """The simulated data, study, network and model of six genes."""
    data = bulk_study(hill_network(6, regulators=3, seed=1), conditions=4, times=range(8))
    study = rg.read(data.expression, samples=data.samples, scale="linear")
    network = rg.infer(study, threads=1)
    return data, study, network, rg.fit(study, edges=network, resamples=3, threads=1)


@pytest.fixture(scope="session")
def genome():
    """A million edges from 1,600 regulators to 20,000 genes with long names."""
    rng = np.random.default_rng(0)
    pairs = rng.choice(1600 * 18_400, 10**6, replace=False)
    score = np.linspace(1, 1e-6, len(pairs), dtype=np.float32) ** 20
    columns = {"score": score, "sign": rng.choice(np.int8([1, -1, 0]), len(pairs))}
    columns |= {name: rng.random(len(pairs), np.float32) for name in ("effect", "prior", "other")}
    genes = tuple(f"ENSG{i:011d}.12" for i in range(20_000))
    return rg.Network(genes, pairs % 1600, 1600 + pairs // 1600, columns)
