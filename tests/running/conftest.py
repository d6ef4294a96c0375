import pytest

from regulode.synthetic import hill_network, time_series

QUICK_OPTIONS = {
    "fused": {},
    "pfbnet": {"engine": "xgboost", "trees": 4},
    "iregard": {"generations": 20, "refinement_generations": 10},
    "regard": {"generations": 20, "refinement_generations": 10},
}


@pytest.fixture(params=QUICK_OPTIONS)
def each_method(request):
    return {"method": request.param, **QUICK_OPTIONS[request.param]}


@pytest.fixture(scope="session")
def tiny():
    return time_series(hill_network(8, seed=4), series=3, times=10).expression


@pytest.fixture(scope="session")
def many_blocks(tmp_path_factory):
    """The table and the options of a run of about a second, in ten blocks."""
    study = time_series(hill_network(1200, regulators=40, seed=5), series=3)
    files = study.write(tmp_path_factory.mktemp("study"))
    options = {"regulators": files["regulators"], "method": "pfbnet", "engine": "native"}
    return files["expression"], options
