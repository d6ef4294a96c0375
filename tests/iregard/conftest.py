import pytest

from regulode.synthetic import power_law_network, power_law_series


@pytest.fixture(scope="session")
def network():
    return power_law_network(6, max_in_degree=2, orders=(0.6, 1.2), seed=1)


@pytest.fixture
def table(network):
    return power_law_series(network).expression
