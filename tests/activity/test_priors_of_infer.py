"""Regulators that only the prior has, and an earlier run as the prior."""

import pytest

import regulode as rg
from regulode.synthetic import planted_response


@pytest.fixture(scope="module")
def data():
    return planted_response(200, regulators=8, responding=4, lost=0).data


def infer(data, rows=slice(None), drop=(), **options):
    sheet = data.samples[rows]
    table = data.expression.drop(list(drop))[sheet["sample"]]
    return rg.infer(table, samples=sheet, threads=1, **options)


def test_the_only_listed_regulator_may_be_one_that_the_table_lacks(data, tmp_path):
    name = data.regulators[0]
    options = {"drop": [name], "regulators": [name], "prior": data.prior}
    network = infer(data, **options)
    assert set(network.edges["regulator"]) == {name}
    true = data.gold["target"][data.gold["regulator"] == name]
    assert network.top(10).edges["target"].isin(true).mean() >= 0.8
    assert rg.suggest(network)["gene"].tolist() == [name]
    assert name in rg.report(network, tmp_path / "report.html").read_text()
    with pytest.raises(rg.InputError, match="None of the regulators"):
        infer(data, method="pfbnet", **options)
    with pytest.raises(rg.InputError, match="starts at a listed regulator"):
        infer(data, **options | {"regulators": ["nobody"]})


def test_an_earlier_run_gives_its_leading_edges_and_never_to_its_own_samples(data, tmp_path):
    regulators = list(data.regulators)
    earlier = infer(data, slice(24), regulators=regulators)
    earlier.write(tmp_path / "earlier.tsv")
    for prior in (earlier, tmp_path / "earlier.tsv"):
        later = infer(data, slice(24, None), regulators=regulators, prior=prior)
        assert 0 < later.edges["known"].mean() < 0.3
        with pytest.raises(rg.InputError, match="these same samples"):
            infer(data, slice(24), regulators=regulators, prior=prior)
