"""From untidy files all the way to a network."""

import numpy as np
import pandas as pd
import pytest

import regulode as rg

METHODS = [{"method": "pfbnet", "engine": "native"}, {"method": "fused"}]


@pytest.fixture
def table():
    """Three series at uneven times, in which B follows A."""
    rng = np.random.default_rng(6)
    values = rng.uniform(0.1, 1, (3, 8, 5))
    values[:, 1:, 1] = values[:, :-1, 0] + rng.uniform(0, 0.02, (3, 7))
    frame = pd.DataFrame(values.reshape(24, 5), columns=list("ABCDE"))
    return frame.assign(series=np.repeat([1, 2, 3], 8), time=[0, 0.5, 1, 2, 4, 8, 24, 48] * 3)


def scores(table, **options):
    edges = rg.infer(table, top="all", **options).edges
    return edges.set_index(["regulator", "target"])["score"].sort_index()


@pytest.mark.parametrize("options", METHODS)
def test_layout_and_units_do_not_change_the_network(options, table):
    expected = scores(table, **options)
    assert expected.xs("B", level="target").idxmax() == "A"
    turned = table.sample(frac=1, random_state=0).iloc[:, ::-1].T
    pd.testing.assert_series_equal(scores(turned, **options), expected, check_exact=True)
    other = table.assign(time=table["time"] * 60, A=table["A"] * 1024, C=table["C"] / 64)
    np.testing.assert_allclose(scores(other, **options), expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("options", METHODS)
def test_gaps_and_empty_genes_leave_no_nan(options, table):
    table = table.assign(F=0.0, G=np.nan).drop(index=[7, 12])
    table.loc[3, "C"] = table.loc[18, "A"] = np.nan
    found = scores(table, **options)
    assert np.isfinite(found).all()
    assert len(found) == 5 * 4
    assert found.xs("B", level="target").idxmax() == "A"


def test_too_few_times_for_the_method(table):
    with pytest.raises(rg.InputError, match=r"\d.*\d"):
        rg.infer(table[:2], method="pfbnet", engine="native")
