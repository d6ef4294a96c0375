"""Each part of the evidence of expression, on a simulated study that needs it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import regulode as rg
from regulode.api import reading
from regulode.methods.fused import Options
from regulode.methods.fused.coexpression import Coexpression, whiten
from regulode.methods.fused.components import principal_components
from regulode.methods.fused.dynamics.learning import Learner
from regulode.methods.fused.dynamics.terms import delayed, steadied_starts
from regulode.methods.fused.rows import POOLS, build_rows, count_rows
from regulode.synthetic import hill_network, time_series


def infer(expression, **options):
    return rg.infer(expression, **{"effort": 0.05, "threads": 1, "top": "all", **options})


def aupr(network, gold):
    return rg.score(network, gold=gold, all_pairs=True).aupr


def named(values):
    return pd.DataFrame(values, columns=[f"G{n}" for n in range(values.shape[1])])


def edges(regulators, targets):
    return pd.DataFrame({"regulator": regulators, "target": targets}).map("G{}".format)


@pytest.fixture(scope="module")
def courses():
    network = hill_network(100, regulators=30, delay=1.5, seed=4)
    network = replace(network, hill=5 * np.sign(network.hill))
    data = time_series(network, series=8, times=15, seed=4)
    return data, aupr(infer(data.expression), data.gold)


@pytest.mark.parametrize("part", ["stimuli", "curves", "lag", "hubs"])
def test_time_courses_need_each_part_of_the_regression(courses, part):
    data, whole = courses
    assert whole > aupr(infer(data.expression, **{part: False}), data.gold) + 0.02


def test_a_few_delayed_copies_come_first_among_many_silent_targets():
    random = np.random.default_rng(0)
    values = random.normal(size=(6, 9, 400))
    for step in range(1, 9):
        values[:, step] = 0.8 * values[:, step - 1] + 0.6 * values[:, step]
    values[:, 1:, -10:] = values[:, :-1, :10] + 0.05 * random.normal(size=(6, 8, 10))
    design = {"series": np.repeat(range(6), 8), "time": np.tile(range(8), 6)}
    table = named(values[:, 1:].reshape(48, -1)).assign(**design)
    found = infer(table, regulators=list(table.columns[:300]), scale="log", effort=0.5).edges
    best = found.drop_duplicates("target").merge(edges(range(10), range(390, 400)))
    assert len(best) == 10
    assert best.regression.min() > 0.9


def test_a_delay_is_one_median_gap_on_the_clock():
    times = np.array([0, 1, 2, 5, 5.5, 6.5])
    table = named(np.random.default_rng(0).normal(size=(6, 2))).assign(time=times)
    rows = build_rows(rg.read(table, scale="log"))
    wanted = np.interp(times - 1, times, rows.means[:, 0])
    np.testing.assert_allclose(delayed(rows, rows.means)[:, 0], wanted, atol=1e-6)


def test_starts_are_drawn_together_only_if_they_differ_by_noise():
    table = named(np.random.default_rng(0).normal(size=(30, 2)))
    design = {"series": np.repeat(range(6), 5), "time": np.tile(range(5), 6)}
    rows = build_rows(rg.read(table.assign(**design), scale="log"))
    starts = rows.parents < 0
    steadied = steadied_starts(rows, rows.means, noise=np.array([100, 0]))
    np.testing.assert_allclose(steadied[starts, 0], rows.means[starts, 0].mean(), atol=1e-6)
    np.testing.assert_array_equal(steadied[~starts], rows.means[~starts])
    np.testing.assert_array_equal(steadied[:, 1], rows.means[:, 1])


def test_a_knockout_has_a_term_of_its_own_and_a_noisy_regulator_is_shrunk():
    data = time_series(hill_network(8, seed=1), series=4, knockouts=["G2"], seed=1)
    noisy = data.expression.assign(G1=np.random.default_rng(0).uniform(1, 2, len(data.expression)))
    question = reading.ask(noisy, knockouts=data.knockouts)
    rows, place = build_rows(question.study), question.study.genes.index
    learner = Learner(rows, question.regulators, Options())
    shapes = learner.regulators.shapes(rows, 0.5, learner.curves)[0]
    assert np.argwhere(shapes[-1] < 0).tolist() == [[len(rows.parents) - 1, place("G2")]]
    assert shapes[0][:, place("G1")].std() < 0.7 * np.median(shapes[0].std(0))
    starts = [course[0] for course in rows.courses]
    assert learner.regulators.profiles[starts].var(0).sum() < 0.8 * rows.means[starts].var(0).sum()


def compendium(samples, genes, signs=(1, -1), noise=1.0, programmes=12):
    """Thirty regulators act through hidden activities, under programmes that move every gene."""
    random = np.random.default_rng(0)
    activity, sources = random.normal(size=(samples, 30)), random.integers(30, size=genes - 30)
    effects = random.choice(signs, len(sources))
    values = np.hstack([activity, effects * activity[:, sources]])
    values += noise * random.normal(size=values.shape)
    values += random.normal(size=(samples, programmes)) @ random.normal(0, 0.7, (programmes, genes))
    return named(values), edges(sources, range(30, genes)).assign(sign=effects)


STEADY = {"regulators": [f"G{n}" for n in range(30)], "scale": "log", "genes_in": "columns"}


def test_coexpression_takes_over_where_hidden_causes_rule():
    table, gold = compendium(60, 300)
    network = infer(table, **STEADY)
    assert network.record["validation"]["dynamics_weight"] < 0.1
    assert aupr(network, gold) > aupr(infer(table, coexpression=False, **STEADY), gold) + 0.05
    true = network.edges.head(100).merge(gold, on=["regulator", "target"])
    assert len(true) > 50
    assert (true.sign_x == true.sign_y).all()


def coexpression_aupr(table, gold):
    question = reading.ask(table, **STEADY)
    model = Coexpression(question.study, build_rows(question.study), question.regulators)
    genes, pairs = question.study.genes, set(zip(gold.regulator, gold.target, strict=True))
    true = [(genes[r], genes[t]) in pairs for t in question.targets for r in question.regulators]
    return average_precision_score(true, model.weigh(question.targets)[0].ravel())


@pytest.mark.parametrize(
    ("constant", "without"),
    [("NEIGHBOURLY", 0), ("POSITIVE", 0), ("RESPONSIVE", 0), ("WHITENING_FLOOR", 1e6)],
)
def test_coexpression_needs_each_of_its_parts(monkeypatch, constant, without):
    table, gold = compendium(60, 600, signs=[1] * 9 + [-1], noise=0.8, programmes=6)
    quiet = named(0.3 * np.random.default_rng(1).normal(size=(60, 300))).add_prefix("quiet")
    table = table.join(quiet)
    whole = coexpression_aupr(table, gold)
    monkeypatch.setattr(f"regulode.methods.fused.coexpression.{constant}", without)
    assert whole > coexpression_aupr(table, gold) + 0.005


def test_coexpression_discounts_a_noisy_regulator_and_one_inside_a_module():
    random = np.random.default_rng(0)
    states = random.normal(size=(40, 200))
    states[:, 100:] += states[:, :1] * (np.arange(100) < 10) * 3
    noise = random.normal(size=(120, 200)) * np.where(np.arange(200) == 1, 5, 0.1)
    table = named(states.repeat(3, axis=0) + noise).assign(time=np.repeat(range(40), 3))
    question = reading.ask(table, regulators=STEADY["regulators"], scale="log")
    model = Coexpression(question.study, build_rows(question.study), question.regulators)
    unrelated = np.array([question.study.genes.index(f"G{n}") for n in range(110, 200)])
    typical = model.weigh(unrelated)[0].mean(0)
    lowest = question.regulators[np.argsort(typical)[:2]]
    assert {question.study.genes[gene] for gene in lowest} == {"G0", "G1"}


def test_a_knockout_counts_even_where_the_regression_is_not_trusted():
    table, gold = compendium(60, 300)
    knocked = table.iloc[:1] * 0 + table.median()
    targets = gold.target[gold.regulator == "G0"]
    knocked[["G0", *targets]] -= 12
    chances = [
        infer(table, knockouts=knocked.assign(perturbed="G0"), perturbation_odds=on, **STEADY)
        .edges.merge(gold.query("regulator == 'G0'"), on=["regulator", "target"])
        .probability.mean()
        for on in (True, False)
    ]
    assert chances[0] > 1.3 * chances[1]


def test_many_samples_are_pooled_for_the_regression_but_all_count():
    table, gold = compendium(3000, 100, noise=2.5, programmes=3)
    study = reading.ask(table, **STEADY).study
    rows = build_rows(study)
    assert len(rows.parents) == count_rows(study) == POOLS
    # Pools of similar samples keep the programmes, where random ones would average them away.
    assert np.linalg.svd(rows.means, compute_uv=False)[0] ** 2 > 0.15 * rows.means.size
    pools_alone = aupr(infer(table, coexpression=False, **STEADY), gold)
    assert aupr(infer(table, **STEADY), gold) > max(0.8, pools_alone + 0.2)


def test_a_trusted_regression_on_pools_gives_way_to_all_the_samples():
    random = np.random.default_rng(0)
    values, sources = random.normal(size=(3000, 130)), random.integers(30, size=100)
    values[:, 30:] += np.geomspace(0.1, 1, 100) * values[:, sources]
    network = infer(named(values), **STEADY)
    assert network.record["validation"]["dynamics_trust"] > 0.9
    assert network.record["validation"]["dynamics_weight"] < 0.1
    assert aupr(network, edges(sources, range(30, 130))) > 0.9


def test_leading_components_are_those_of_the_svd():
    values = compendium(1200, 100)[0].to_numpy()
    found = np.linalg.norm(principal_components(values, 40)[1], axis=1)
    np.testing.assert_allclose(found[:12], np.linalg.svd(values, compute_uv=False)[:12], rtol=1e-3)


def test_whitening_is_the_inverse_root_of_the_samples_covariance():
    values = compendium(20, 100)[0].to_numpy()
    gram = values.T @ np.linalg.solve(values @ values.T / 100 + 0.3 * np.eye(20), values)
    whitened, sizes = whiten(values)[0], np.sqrt(np.diag(gram))
    np.testing.assert_allclose(whitened.T @ whitened, gram / np.outer(sizes, sizes), atol=1e-8)


@pytest.mark.parametrize("times", [2, 3])
def test_a_few_time_points_give_a_list_with_low_probabilities(times):
    random = np.random.default_rng(0)
    values = random.normal(size=(times, 1, 12)) + 0.2 * random.normal(size=(times, 7, 12))
    table = named(values.reshape(-1, 12)).assign(time=np.repeat(range(times), 7))
    probability = infer(table, scale="log").edges.probability
    assert probability.nunique() > 100
    assert probability.max() < 0.3
