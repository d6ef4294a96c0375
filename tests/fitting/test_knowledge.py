"""What the user knows: signs, a prior, and perturbations of genes that the model lacks."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.model import Kinetics
from regulode.synthetic.ssystem import power_law_series

fit = partial(rg.fit, validate=False, scale="linear")


def signed(edges):
    return set(zip(edges["regulator"], edges["target"], edges["sign"], strict=True))


@pytest.fixture
def mistaken(network):
    """The true edges, the first of them with the wrong sign."""
    edges = network.gold.assign(sign=np.where(network.gold["sign"] == "+", 1, -1))
    edges.loc[0, "sign"] *= -1
    return edges


@pytest.mark.parametrize("method", ["stepwise", "iregard"])
def test_a_given_sign_is_never_reversed_and_the_conflict_is_named(table, mistaken, method):
    options = {} if method == "stepwise" else {"generations": 100, "refinement_generations": 50}
    model = fit(table, edges=mistaken, method=method, **options)
    assert signed(model.edges) <= signed(mistaken) and len(model.edges) > len(mistaken) / 2
    regulator, target, _ = mistaken.iloc[0]
    assert (regulator, target) in model.contradicted
    assert any(f"{regulator} -> {target}" in line for line in model.record["notes"])


def test_right_signs_raise_no_conflict_and_doubtful_ones_do_not_bind(table, mistaken):
    doubtful = mistaken.assign(probability=np.linspace(0.5, 0.8, len(mistaken)))
    mistaken.loc[0, "sign"] *= -1
    for edges in mistaken, doubtful:
        model = fit(table, edges=edges)
        assert signed(model.edges) == signed(mistaken) and not model.contradicted


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("source", ["expression", "prior", "user"])
def test_a_sign_that_infer_estimated_does_not_bind(table, mistaken, source, saved, tmp_path):
    wrong = regulator, target, sign = tuple(mistaken.iloc[0])
    prior = mistaken if source == "prior" else None
    inferred = rg.infer(table, scale="linear", prior=prior).edges
    edges = mistaken.merge(inferred.drop(columns="sign")).assign(probability=0.95)
    if source == "user":
        edges = edges.drop(columns="coexpression")
    if saved:
        edges.to_csv(tmp_path / "edges.tsv", sep="\t", index=False)
    model = fit(table, edges=tmp_path / "edges.tsv" if saved else edges)
    if source == "expression":
        assert signed(model.edges) == signed(mistaken) - {wrong} | {(regulator, target, -sign)}
        assert not model.contradicted
    else:
        assert signed(model.edges) <= signed(mistaken)
        assert (regulator, target) in model.contradicted


def twins():
    """A and B have all but the same profile, and C follows them."""
    times, random = np.tile(np.arange(8.0), 4), np.random.default_rng(0)
    level = 1 + np.repeat([3, -0.8, 1.5, -0.5], 8) * np.exp(-times / 2)
    follower = 1 + np.repeat([3, -0.8, 1.5, -0.5], 8) * 2 * (np.exp(-times / 2) - np.exp(-times))
    values = np.column_stack([level, level, follower]) * random.lognormal(0, 0.03, (32, 3))
    return pd.DataFrame(values, columns=list("ABC")).assign(time=times)


@pytest.mark.parametrize("believed", ["A", "B"])
def test_a_prior_decides_between_regulators_that_the_data_cannot_tell_apart(believed):
    others = dict.fromkeys("DEFGHIJKLMN", 0)
    noise = np.random.default_rng(1).lognormal(0, 0.03, (32, len(others)))
    table = twins().assign(**dict(zip(others, noise.T, strict=True)))
    prior = pd.DataFrame({"regulator": [believed], "target": ["C"]})
    assert list(fit(table, targets="C", prior=prior).edges["regulator"]) == [believed]


def test_the_data_overrules_the_sign_of_a_prior(table, mistaken):
    model = fit(table, prior=mistaken)
    mistaken.loc[0, "sign"] *= -1
    assert signed(mistaken) <= signed(model.edges)


def test_a_method_that_cannot_use_a_prior_refuses_it(table, mistaken):
    with pytest.raises(rg.InputError, match="iregard cannot use a prior"):
        fit(table, prior=mistaken, method="iregard")


def test_knockouts_of_genes_outside_the_model_are_not_taken_for_wild_type(network):
    table = power_law_series(network, series=3, noise=0.02, seed=1).expression
    knockouts = pd.DataFrame(np.full((4, 6), 5.0), columns=network.genes).assign(X=1.0)
    knockouts.insert(0, "knockout", "X")
    table = table.assign(X=np.linspace(1, 2, len(table)))
    model = fit(table, knockouts=knockouts, genes=network.genes)
    alone = fit(table, genes=network.genes)
    np.testing.assert_allclose(model.g, alone.g, atol=1e-3)
    assert any("left out 4 steady states" in line for line in model.record["notes"])


def test_a_mutant_course_outside_the_model_is_a_treatment_even_if_it_is_the_calmer():
    times = np.repeat(np.arange(8.0), 2)
    levels = [Kinetics([a], [1], [[0]], [[1]]).trajectory([1], times)[:, 0] for a in (4, 1.2)]
    noise = np.random.default_rng(0).lognormal(0, 0.02, (3, 32))
    table = pd.DataFrame({"A": np.concatenate(levels) * noise[0], "B": noise[1], "X": noise[2]})
    table = table.assign(time=np.tile(times, 2), knockout=np.repeat(["", "X"], 16))
    model = fit(table, genes="A,B")
    assert model.simulate(steady_state=True)["A"][0] == pytest.approx(4, rel=0.1)


def test_known_edges_stay_though_the_data_could_do_with_one_of_them():
    known = pd.DataFrame({"regulator": ["A", "B"], "target": "C", "sign": "+"})
    model = fit(twins(), edges=known)
    assert signed(model.edges) == {("A", "C", 1), ("B", "C", 1)}
    assert model.edges["score"].min() > 0.2
    assert len(fit(twins(), edges=known.drop(columns="sign"), penalty=9).edges) == 1
