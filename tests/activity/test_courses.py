"""What is planted is found, at its time, and nothing else is."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regulode as rg
from regulode.methods.activity.significance import moderated, q_values
from regulode.methods.activity.timing import onsets, smoothed
from regulode.synthetic import bulk_study, hill_network, planted_response


def called(summary):
    return set(summary["regulator"][summary["q"] < 0.05])


def flat_study(samples, seed=0):
    """Noise in 600 genes, with 30 regulons of 10 genes each."""
    rng, genes = np.random.default_rng(seed), [f"G{number}" for number in range(600)]
    values = pd.DataFrame(rng.normal(8, 0.3, (600, samples)), genes).add_prefix("s")
    prior = pd.DataFrame({"regulator": np.repeat(range(30), 10), "target": genes[:300]})
    return values, prior.assign(regulator="R" + prior["regulator"].astype(str)), rng


def test_responses_are_found_in_the_order_of_their_onsets(truth, result):
    wild = result.summary[result.summary["condition"] == "wildtype"]
    assert set(wild["regulator"][:6]) == set(truth.onsets.index) <= called(wild)
    assert len(called(wild)) <= 7
    found = wild.set_index("regulator")["onset"][truth.onsets.index]
    assert list(found.argsort()) == list(truth.onsets.argsort())
    np.testing.assert_allclose(found, truth.onsets, atol=0.7)
    assert result.summary["strength"].is_monotonic_decreasing


@pytest.mark.parametrize("followed", [False, True])
def test_planted_differences_are_found_with_their_time_and_sign(followed):
    truth = planted_response(1000, regulators=30, responding=6, lost=2, followed=followed)
    study = rg.read(truth.data.expression, samples=truth.data.samples)
    found = rg.activity(study, truth.data.prior, between="wildtype,mutant").summary
    assert called(found) == set(truth.lost) and set(found["condition"]) == {"mutant vs wildtype"}
    lost = found.set_index("regulator").loc[list(truth.lost)]
    np.testing.assert_allclose(lost["onset"], truth.onsets[lost.index], atol=1)
    result = rg.activity(study, truth.data.prior)
    last = result.scores.filter(like="_t12_", axis=0)[lost.index]
    gap = last.filter(like="mutant", axis=0).mean() - last.filter(like="wild", axis=0).mean()
    np.testing.assert_allclose(lost["peak"], gap, rtol=0.25)
    back = rg.activity(study, truth.data.prior, between=("mutant", "wildtype")).summary
    np.testing.assert_allclose(back[["peak", "q"]], found[["peak", "q"]] * [-1, 1], atol=1e-6)


def test_conditions_that_were_sampled_at_one_time_keep_their_names(truth):
    sheet = truth.data.samples.query("time == 12")
    study = rg.read(truth.data.expression[sheet["sample"]], samples=sheet)
    found = rg.activity(study, truth.data.prior, between="wildtype,mutant").summary
    assert set(found["regulator"][:2]) == set(truth.lost)
    with pytest.raises(rg.InputError, match="does not name two"):
        rg.activity(study, truth.data.prior, between="wildtype at 3,mutant at 3")


def test_the_sign_follows_the_prior(truth, study, result):
    turned = truth.data.prior.assign(sign=truth.data.prior["sign"].map({"+": "-", "-": "+"}))
    np.testing.assert_allclose(rg.activity(study, turned).scores, -result.scores, atol=1e-8)
    unsigned = rg.activity(study, truth.data.prior[["regulator", "target"]])
    assert "targets go up" in " ".join(unsigned.record["notes"])
    assert "targets go up" not in " ".join(result.record["notes"])


def test_a_regulator_that_is_switched_as_a_protein_is_seen_only_in_its_targets():
    network = hill_network(400, regulators=10, in_degree=1, signalled=1, seed=1)
    data = bulk_study(network, conditions=4, times=(0, 2, 4, 8), stimulated=0.2)
    assert network.signalled.sum() == 10
    study = rg.read(data.expression, samples=data.samples)
    assert len(called(rg.activity(study, data.gold).summary)) >= 3
    still = hill_network(50, regulators=1, in_degree=1, signalled=1)
    state = np.ones((2, 50, 1), np.float32)
    after = still.advance(state, state[0], 9, 0, None, 1 + still.signalled[:, None])
    np.testing.assert_allclose(after[:, still.signalled].ravel(), [1, 2], rtol=0.01)


def test_overlapping_regulons_are_told_apart():
    values, prior, _ = flat_study(8)
    values.iloc[:20, 4:] += 2
    prior.loc[:19, "regulator"] = "acts"
    bystander = pd.DataFrame(
        {"regulator": "bystander", "target": values.index[np.r_[:10, 300:310]]}
    )
    sheet = pd.DataFrame({"sample": values.columns, "condition": ["control"] * 4 + ["drug"] * 4})
    found = rg.activity(values, pd.concat([prior, bystander]), samples=sheet).summary
    found = found[found["condition"] == "drug"].set_index("regulator")
    assert found["against"].iloc[0] == "control" and found["onset"].isna().all()
    assert abs(found["peak"]["bystander"]) < found["peak"]["acts"] / 4
    assert list(found.index[found["q"] < 0.05]) == ["acts"]


def test_a_change_in_all_genes_is_no_regulators():
    values, prior, rng = flat_study(8)
    values.iloc[:, 4:] += rng.normal(1, 1, (600, 1))
    sheet = pd.DataFrame({"sample": values.columns, "condition": list("aaaabbbb")})
    assert not called(rg.activity(values, prior, samples=sheet, between="a,b").summary)


def test_genes_that_move_together_are_one_witness():
    values, prior, rng = flat_study(16)
    values.iloc[20:, 8:] += rng.normal(0, 1, (580, 1))
    values.iloc[:20, 8:] += 1.7
    values.iloc[1:10] = values.iloc[0].to_numpy() + rng.normal(0, 0.02, (9, 16))
    sheet = pd.DataFrame({"sample": values.columns, "condition": ["a"] * 8 + ["b"] * 8})
    found = rg.activity(values, prior, samples=sheet, between="a,b").summary
    assert set(found["regulator"][:2]) == {"R0", "R1"} and called(found) == {"R1"}


def test_donors_are_paired_in_steady_states():
    values, prior, rng = flat_study(12)
    values.iloc[:10] += np.tile(rng.normal(0, 3, 6), 2) + np.repeat([0, 1], 6)
    sheet = pd.DataFrame({"sample": values.columns, "condition": ["a"] * 6 + ["b"] * 6})
    paired = sheet.assign(donor=list("uvwxyz") * 2)
    assert called(rg.activity(values, prior, samples=paired, between="a,b").summary) == {"R0"}
    assert not called(rg.activity(values, prior, samples=sheet, between="a,b").summary)


def test_the_samples_of_a_series_are_not_replicates():
    values, prior, _ = flat_study(48)
    values.iloc[:10] += np.repeat([0, 2, -1, 3, 0.5, 2], 8)
    sheet = pd.DataFrame({"sample": values.columns, "condition": np.repeat(["a", "b"], 24)})
    sheet = sheet.assign(time=list(range(8)) * 6)
    followed = sheet.assign(series=np.repeat(list("uvwxyz"), 8))
    assert not called(rg.activity(values, prior, samples=followed, between="a,b").summary)
    assert "R0" in called(rg.activity(values, prior, samples=sheet, between="a,b").summary)


def test_halves_and_shuffled_regulons_give_nothing(truth, study):

    data = planted_response(1000, regulators=30, replicates=4).data
    sheet = data.samples.query("condition == 'wildtype'")
    sheet = sheet.assign(condition=np.where(sheet["replicate"] < 3, "a", "b"))
    halves = rg.activity(data.expression[sheet["sample"]], data.prior, samples=sheet, between="a,b")
    assert not called(halves.summary)
    prior, rng = truth.data.prior, np.random.default_rng(0)
    shuffled = [prior.assign(target=rng.permutation(prior["target"])) for _ in range(5)]
    q = pd.concat(rg.activity(study, each).summary["q"] for each in shuffled)
    assert q.notna().all() and (q < 0.05).mean() <= 0.02


def test_log_ratios_start_from_their_reference():
    values, prior, rng = flat_study(6)
    values = values - 8 + np.outer(rng.normal(0, 0.5, 600), np.linspace(0.3, 1, 6))
    values.iloc[:10] += 2
    sheet = pd.DataFrame({"sample": values.columns, "time": [5, 10, 20, 30, 45, 60]})
    first = rg.activity(values, prior, samples=sheet).summary.iloc[0]
    assert (first["regulator"], first["against"]) == ("R0", "time 0") and first["onset"] < 5
    for other in (values + 8, values.sub(values.mean(axis=1), axis=0)):
        assert set(rg.activity(other, prior, samples=sheet).summary["against"]) == {"time 5"}


def test_learned_weights_find_unknown_signs_and_invent_nothing(truth, study):
    rng, prior = np.random.default_rng(0), truth.data.gold[["regulator", "target"]]
    signed, unsigned = (rg.activity(study, each).scores for each in (truth.data.gold, prior))
    acting = truth.onsets.index
    # With a third of the targets repressed, their plain mean is a third of the signed one.
    assert (unsigned[acting].std() / signed[acting].std()).mean() > 0.6
    large = pd.DataFrame(
        {"regulator": "any", "target": rng.choice(study.genes, 400, replace=False)}
    )
    large["sign"] = rng.choice([1, -1], 400)
    assert rg.activity(study, large).scores["any"].std() < 2


def test_a_compendium_plays_down_what_many_conditions_share():
    values, prior, rng = flat_study(30)
    growth = np.r_[np.full(10, 2), np.zeros(290), rng.normal(0, 1, 300)]
    values += np.outer(growth, np.tile([1, -1], 15))
    values.iloc[10:20, 0] += 1
    found = rg.activity(values, prior, genes_in="rows")
    assert found.scores.loc["s0"].abs().idxmax() == "R1" and found.summary["q"].isna().all()


def test_bands_cover_the_truth_and_smoothing_beats_the_raw_means():
    rng, course = np.random.default_rng(0), np.sin(np.linspace(0, 3, 16))[:, None] * 3
    change = np.eye(16) - np.eye(16)[0]
    scores = course + rng.normal(size=(16, 400))
    found = smoothed(change, scores, np.ones(400))
    assert np.mean((found.change - course) ** 2) < np.mean((change @ scores - course) ** 2) * 0.6
    assert 0.95 < np.mean(abs(found.change - course)[1:] < 1.96 * found.error[1:]) < 0.999


def test_an_onset_is_half_of_the_way_to_the_peak():
    change = np.array([[0, 1, 4, 3], [0, 1, -1, -3], [5, 5, 4, 4]], float).T
    np.testing.assert_allclose(onsets(np.array([0.0, 1, 4, 8]), change), [2, 5, 0])


def test_q_values_and_moderated_variances_against_their_definitions():
    rng = np.random.default_rng(0)
    p = rng.random(50) ** 3
    np.testing.assert_allclose(q_values(p), stats.false_discovery_control(p))
    sizes = rng.integers(5, 200, 20_000)
    true = np.sqrt(sizes) * 3 / rng.chisquare(3, 20_000)
    seen = true * rng.chisquare(4, 20_000) / 4
    found = moderated(seen, 4, sizes)
    assert found.freedom == pytest.approx(7, abs=0.3)
    np.testing.assert_allclose(found.variance, (4 * seen + 3 * np.sqrt(sizes)) / 7, rtol=0.06)


def test_few_of_the_regulators_called_in_steady_states_are_false():
    right = []
    for seed in range(200, 240):
        planted = planted_response(seed=seed)
        sheet = planted.data.samples.query("condition == 'wildtype' and time in (0, 12)")
        sheet = sheet.assign(condition=np.where(sheet["time"], "treated", "control"))
        table = planted.data.expression[sheet["sample"]]
        study = rg.read(table, samples=sheet.drop(columns="time"), time_column="none")
        called = rg.activity(study, planted.data.prior, between="control,treated").summary
        right += called.query("q < 0.05")["regulator"].isin(planted.onsets.index).tolist()
    assert sum(right) > 300
    assert np.mean(right) > 0.94


def test_the_order_of_the_input_leaves_no_trace(truth, result):
    data = truth.data
    table = data.expression.sample(frac=1, random_state=0).sample(frac=1, random_state=1, axis=1)
    again = rg.activity(table, data.prior[::-1], samples=data.samples[::-1])
    pd.testing.assert_frame_equal(again.summary, result.summary, check_exact=True)
    pd.testing.assert_frame_equal(again.scores, result.scores, check_exact=True)
