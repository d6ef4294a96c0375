"""PFBNet's equations against NumPy, and the whole method on simulated studies."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regulode as rg
from regulode._core import accumulate_lags
from regulode.api.reading import ask
from regulode.methods.pfbnet import PfbnetOptions
from regulode.methods.pfbnet.knockout_scores import perturbation_effects
from regulode.methods.pfbnet.lags import lagged_rows
from regulode.methods.pfbnet.weighting import weigh
from regulode.synthetic import hill_network, time_series


@pytest.fixture(scope="module")
def small():
    return time_series(hill_network(12, seed=2), series=4, times=12, knockouts=12, seed=2)


@pytest.fixture(scope="module")
def medium():
    return time_series(hill_network(40, seed=3), knockouts=40, seed=3)


def infer(expression, engine="native", trees=150, **options):
    return rg.infer(expression, method="pfbnet", engine=engine, trees=trees, **options)


@given(st.lists(st.integers(0, 7), min_size=1, max_size=4), st.integers(1, 5), st.floats(0, 1))
def test_lags_are_equation_5(lengths, lags, decay):
    series = [np.random.default_rng(n).normal(size=(n, 3)) for n in lengths]
    expected = [
        sum(points[t - j] * decay ** (j - 1) for j in range(1, lags + 1))
        for points in series
        for t in range(lags, len(points))
    ]
    found = accumulate_lags(points=np.concatenate(series), lengths=lengths, lags=lags, decay=decay)
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 3)), atol=1e-12)


def test_each_replicate_is_a_row_with_the_earlier_means():
    levels = np.array([1.5, 2.5, 4.5, 5.5, 7.5, 10.5])
    study = rg.read(pd.DataFrame({"time": [0, 0, 1, 1, 2, 2], "A": levels, "B": levels**2}))
    rows = lagged_rows(study, study.values, PfbnetOptions(decay=0.5))
    gene, z = study.genes.index("A"), (levels - levels.mean()) / levels.std()
    expected = z[2:4].mean() + 0.5 * z[:2].mean()
    np.testing.assert_allclose(rows.accumulated[:, gene], [expected] * 2, rtol=1e-6)
    np.testing.assert_allclose(np.sort(rows.responses[:, gene]), z[4:] - z[4:].mean(), rtol=1e-6)


@pytest.mark.parametrize("weighting", ["paper", "authors"])
def test_weights_follow_the_equations(small, weighting):
    question = ask(small.expression, knockouts=small.knockouts)
    genes, own = list(question.study.genes), np.eye(12, dtype=bool)
    counts = np.random.default_rng(0).integers(1, 99, (12, 12)) * ~own
    knockouts = small.knockouts.set_index(small.knockouts.columns[0]).loc[genes, genes].to_numpy()
    z = np.abs(knockouts - knockouts.mean(axis=0)) / knockouts.std(axis=0)
    w = counts.T.astype(float)
    if weighting == "paper":
        w = w / np.linalg.norm(w, axis=0) * z
    else:
        w = (w * z) ** 2 / np.linalg.norm(w * z, axis=1, keepdims=True)
    expected = w * np.nanvar(np.where(own, np.nan, w), axis=1, keepdims=True)
    effects = perturbation_effects(question, question.study.values)
    found = weigh(counts.astype(np.float32), effects, question, PfbnetOptions(weighting=weighting))
    np.testing.assert_allclose(found.T, expected, rtol=1e-4)


def test_it_finds_edges_and_priors_help(medium):
    plain = rg.score(infer(medium.expression), medium.gold)
    assert plain.aupr > 3 * plain.chance
    assert plain.sign_accuracy > 0.75
    for prior in ({"knockouts": medium.knockouts}, {"prior": medium.gold[::2]}):
        assert rg.score(infer(medium.expression, **prior), medium.gold).aupr > plain.aupr + 0.03


def test_a_few_knockouts_leave_other_regulators_on_the_same_scale(medium):
    few = medium.knockouts[:3]
    before = infer(medium.expression).edges.head(60).regulator
    after = infer(medium.expression, knockouts=few, wildtype=medium.wildtype).edges.head(60)
    tested = few.iloc[:, 0]
    assert abs(after.regulator.isin(tested).sum() - before.isin(tested).sum()) < 15


@pytest.mark.parametrize("engine", ["native", "xgboost"])
def test_order_of_genes_and_threads_change_nothing(small, engine):
    first = infer(small.expression, engine, trees=8, threads=1)
    second = infer(small.expression.iloc[:, ::-1], engine, trees=8, threads=3)
    pd.testing.assert_frame_equal(first.edges, second.edges, check_exact=True)
    assert not first.edges.equals(infer(small.expression, engine, trees=8, seed=1).edges)


def test_one_target_has_an_answer(small):
    target = small.gold.target.iloc[0]
    edges = infer(small.expression, targets=[target]).edges
    assert set(edges.target) == {target}
    assert np.linalg.norm(edges.score) == pytest.approx(1)


def test_missing_values_and_units_leave_the_ranking(small):
    clean = infer(small.expression).edges.set_index(["regulator", "target"]).score
    table = small.expression.copy()
    table.iloc[:, 2:] *= np.geomspace(1e-3, 1e3, 12)
    table.iloc[[5, 20], 4] = np.nan
    found = infer(table, scale="linear").edges.set_index(["regulator", "target"]).score
    assert np.isfinite(found).all()
    assert found.corr(clean) > 0.97


def test_too_few_rows_are_counted(small):
    with pytest.raises(rg.InputError, match=r"at least 12 samples .* this study has 10"):
        infer(small.expression[:12])


def test_a_long_xgboost_run_mentions_the_native_engine(small, monkeypatch, capsys):
    monkeypatch.setattr("regulode.methods.pfbnet.subproblems.LONG_CPU_SECONDS", 0)
    infer(small.expression, "xgboost", trees=1)
    assert "engine native" in capsys.readouterr().err


def test_dream4_with_knockouts(data):
    folder = data / "dream4" / "size100"
    network = infer(
        folder / "insilico_size100_1_timeseries.tsv",
        knockouts=folder / "insilico_size100_1_knockouts.tsv",
        trees=1000,
    )
    assert rg.score(network, folder / "DREAM4_GoldStandard_InSilico_Size100_1.tsv").aupr > 0.58
