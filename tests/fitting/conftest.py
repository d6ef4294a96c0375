import numpy as np
import pytest

from regulode.synthetic.ssystem import power_law_network, power_law_series


@pytest.fixture(scope="session")
def network():
    return power_law_network(6, seed=41)


@pytest.fixture
def table(network):
    """Eight series with 2% noise."""
    return power_law_series(network, series=8, noise=0.02, seed=1).expression


@pytest.fixture(scope="session")
def orders():
    """A model's g, with its genes in a given order."""

    def reordered(model, genes):
        return model.g[np.ix_(*[[model.genes.index(gene) for gene in genes]] * 2)]

    return reordered
