"""What `infer` makes of priors of every kind."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import regulode as rg
from regulode.synthetic import hill_network, time_series


def aupr(edges, column="score"):
    return average_precision_score(edges.true, edges[column])


def test_known_regulons_find_the_other_targets(hidden, learned):
    edges = hidden.judged(learned)
    assert aupr(edges) > 0.8 > 0.3 > aupr(hidden.judged(hidden.infer(None)))
    assert not edges.known.any()
    assert learned.edges.known.sum() == len(hidden.known)


@pytest.mark.parametrize(
    ("column", "least"), [("likeness", 0.6), ("activity", 0.3), ("reach", 0.2)]
)
def test_each_source_has_a_column_that_finds_edges(hidden, learned, column, least):
    edges = hidden.judged(learned)
    assert aupr(edges, column) > least > edges.true.mean()


def test_the_run_foretells_its_own_accuracy(hidden, learned):
    validation, edges = learned.record["validation"], hidden.judged(learned)
    assert validation["held_out_aupr"] == pytest.approx(aupr(edges), abs=0.07)
    assert validation["counting_aupr"] == pytest.approx(aupr(edges, "reach"), abs=0.07)
    assert validation["chance_aupr"] == pytest.approx(edges.true.mean(), abs=0.02)
    assert any(f"{validation['held_out_aupr']:.3f}" in line for line in learned.record["notes"])


def test_probabilities_hold_on_unseen_targets(hidden, learned):
    edges = hidden.judged(learned)
    for _, band in edges.groupby(pd.cut(edges.probability, [0, 0.1, 0.5, 1]), observed=True):
        assert -0.3 < band.probability.mean() - band.true.mean() < 0.1
    assert 0.7 < edges.probability.max() < 0.8


def test_signs_follow_the_prior(hidden, learned):
    edges = hidden.judged(learned).query("true and probability > 0.5")
    assert (edges.sign == edges.true_sign).mean() > 0.95
    listed = hidden.judged(learned, hidden.known.target).query("known == 1")
    assert (listed.sign == listed.true_sign).all()


def test_a_shuffled_prior_is_no_better_than_counting(hidden):
    targets = np.random.default_rng(0).permutation(hidden.known.target)
    network = hidden.infer(hidden.known.assign(target=targets))
    assert any("no better than counting" in line for line in network.record["notes"])
    assert network.record["validation"]["prior_precision"] < 0.15
    assert (network.edges.query("known == 1").probability > 0.5).mean() < 0.02


def test_planted_edges_get_little_support(hidden):
    random = np.random.default_rng(1)
    planted = hidden.known.assign(regulator=random.choice(hidden.regulators, len(hidden.known)))
    network = hidden.infer(pd.concat([hidden.known, planted]).drop(columns="sign"))
    listed = hidden.judged(network, hidden.known.target).query("known == 1")
    assert listed.query("true").support.mean() > 2 * listed.query("not true").support.mean()
    assert 0.3 < network.record["validation"]["prior_precision"] < 0.75


def test_a_dense_noisy_prior_does_not_make_hubs(make_study):
    """As with motifs, the regulators with the most listed targets have the fewest real ones."""
    study, random = make_study(genes=600, regulators=30, series=6), np.random.default_rng(2)
    rates = np.linspace(0.02, 0.5, 30)[:, None]
    noise = [(f"R{r}", f"G{t}") for r, t in np.argwhere(random.random((30, 600)) < rates)]
    true = study.gold[["regulator", "target"]].sample(frac=0.6, random_state=0)
    network = study.infer(pd.concat([true, pd.DataFrame(noise, columns=true.columns)]))
    edges = study.judged(network, study.gold.target)
    assert network.record["findings"]["prior_noise"] > 0.5
    assert aupr(edges) > 0.4 > 4 * aupr(edges, "known")


def test_weights_count_on_any_scale(hidden):
    pairs = pd.MultiIndex.from_product([hidden.regulators, hidden.known.target.unique()])
    true = pairs.isin(hidden.known.set_index(["regulator", "target"]).index)
    prior = pairs.to_frame(False, ["regulator", "target"]).assign(weight=np.where(true, 0.99, 0.01))
    shares, percent = hidden.infer(prior), hidden.infer(prior.assign(weight=100 * prior.weight))
    assert aupr(hidden.judged(shares)) > 0.75
    assert aupr(hidden.judged(shares, hidden.known.target)) > 0.98
    assert aupr(hidden.judged(percent)) == pytest.approx(aupr(hidden.judged(shares)), abs=1e-3)


def test_weights_that_mean_nothing_are_levelled(hidden, learned):
    weight = np.random.default_rng(3).lognormal(0, 2, len(hidden.known)) * hidden.known.sign
    network = hidden.infer(hidden.known.drop(columns="sign").assign(weight=weight))
    assert network.record["findings"]["weight_floor"] > 0.5
    assert aupr(hidden.judged(network)) > aupr(hidden.judged(learned)) - 0.04


def test_a_regulator_that_the_table_lacks_is_a_candidate(hidden):
    table = hidden.table.drop(columns="R0")
    for regulators in (hidden.regulators, None):
        network = hidden.infer(hidden.known, table, regulators=regulators)
        assert aupr(hidden.judged(network).query("regulator == 'R0'")) > 0.85
    left_out = hidden.infer(hidden.known, table, regulators=hidden.regulators[1:])
    assert "R0" not in set(left_out.edges.regulator)


def test_with_many_genes_the_priors_regulators_are_the_list(make_study):
    study = make_study(genes=1000, series=2)
    for table in (study.table, study.table.drop(columns=study.regulators)):
        network = study.infer(study.known, table, regulators=None)
        assert set(network.edges.regulator) == set(study.regulators)
        assert aupr(study.judged(network)) > 0.6


def test_a_prior_without_a_candidate_is_refused(hidden):
    with pytest.raises(rg.InputError, match="starts at a listed regulator"):
        hidden.infer(hidden.known, regulators=["G1", "G2"])


def test_one_regulators_peaks_are_learned_against_all_other_genes(hidden):
    network = hidden.infer(hidden.known.query("regulator == 'R1'"))
    edges = hidden.judged(network).query("regulator == 'R1'")
    assert aupr(edges) > 0.7
    assert edges.query("not true").probability.mean() < 0.1


@pytest.mark.parametrize("size", [1, 3, 30])
def test_a_small_prior_stays_modest(hidden, size):
    edges = hidden.judged(hidden.infer(hidden.known.sample(size, random_state=0)))
    assert np.isfinite(edges.select_dtypes("float").drop(columns="true_sign")).all(axis=None)
    assert len(edges.query("probability > 0.5 and not true")) <= 3
    assert size < 30 or aupr(edges) > 2 * edges.true.mean()


def test_a_few_targets_still_learn_from_the_whole_prior(hidden):
    targets = [f"G{n}" for n in range(1, 60, 2)]
    network = hidden.infer(hidden.known, targets=targets)
    assert set(network.edges.target) == set(targets)
    assert aupr(hidden.judged(network)) > 0.75


def test_steady_states_and_three_times(make_study):
    study = make_study(series=10, times=3)
    steady = study.table.drop(columns=["series", "time"]).rename(index="sample{}".format)
    assert aupr(study.judged(study.infer(study.known))) > 0.8
    assert aupr(study.judged(study.infer(study.known, steady, genes_in="columns"))) > 0.8


def test_one_answer_for_any_order_threads_or_checkpoint(hidden, learned, tmp_path):
    table = hidden.table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    prior = hidden.known.sample(frac=1, random_state=0)
    for _ in range(2):
        again = hidden.infer(prior, table, threads=2, checkpoint=tmp_path)
        pd.testing.assert_frame_equal(again.edges, learned.edges, check_exact=True)
        assert again.record["validation"] == learned.record["validation"]


def test_a_study_that_speaks_for_itself_gains_from_a_fair_prior_and_survives_a_wrong_one():
    study, random = time_series(hill_network(50, seed=1), seed=1), np.random.default_rng(5)
    true = study.gold[["regulator", "target"]].sample(frac=0.5, random_state=0)
    names = study.gold.target.unique()
    wrong = pd.DataFrame(random.choice(names, (2 * len(true), 2)), columns=true.columns)
    alone, misled, helped = (
        rg.score(rg.infer(study.expression, prior=prior, effort=0.2), study.gold).aupr
        for prior in (None, wrong, pd.concat([true, wrong]))
    )
    assert misled > alone - 0.02
    assert helped > alone + 0.04
