"""The default method from end to end, on small simulated studies."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.methods.fused.rows import build_rows
from regulode.synthetic import Noise, bulk_study, hill_network, time_series

NETWORK = hill_network(20, seed=3)
DATA = time_series(NETWORK, series=10, times=21, knockouts=20, knockdowns=20, seed=3)
GENES = list(NETWORK.genes)


def infer(expression=DATA.expression, **options):
    return rg.infer(expression, **{"effort": 0.25, "threads": 1, **options})


def aupr(network, gold=DATA.gold):
    return rg.score(network, gold=gold, all_pairs=True).aupr


def notes(network):
    return "\n".join(network.record["notes"])


def by_pair(network):
    return network.edges.set_index(["regulator", "target"]).sort_index()


@pytest.fixture(scope="module")
def plain():
    return infer()


def test_it_is_the_default_and_beats_pfbnet(plain):
    assert plain.record["method"] == "fused"
    pfbnet = rg.infer(DATA.expression, method="pfbnet", engine="native")
    assert aupr(plain) > max(0.55, aupr(pfbnet) + 0.1)


def test_likely_edges_are_true_and_have_the_right_sign(plain):
    likely = plain.edges.query("probability > 0.6")
    true = likely.merge(DATA.gold, on=["regulator", "target"], suffixes=("", "_true"))
    assert len(true) >= max(8, 0.8 * len(likely))
    assert (true.sign == true.sign_true.map({"+": 1, "-": -1})).all()
    assert plain.edges.probability.between(0, 1).all()


def test_order_and_threads_change_nothing(plain):
    shuffled = DATA.expression[["series", "time", *GENES[::-1]]]
    pd.testing.assert_frame_equal(infer(shuffled, threads=3).edges, plain.edges)


def test_blocks_of_genes_and_threads_change_nothing(monkeypatch):
    bulk = bulk_study(hill_network(2300, regulators=12, seed=1), conditions=2)
    study = rg.read(bulk.expression, samples=bulk.samples)
    one, three = (infer(study, regulators=study.genes[:12], threads=count) for count in (1, 3))
    pd.testing.assert_frame_equal(one.edges, three.edges, check_exact=True)
    assert one.record == three.record
    blocked = build_rows(study, threads=2)
    monkeypatch.setattr("regulode.methods.fused.rows.BLOCK", len(study.genes))
    for name in ("means", "counts", "scatter", "noise", "zero"):
        np.testing.assert_allclose(getattr(blocked, name), getattr(build_rows(study), name), 1e-6)


def test_units_of_time_and_of_genes_change_little(plain):
    scaled = DATA.expression.assign(time=DATA.expression.time * 60)
    scaled[GENES] *= np.geomspace(1e-3, 1e3, len(GENES))
    change = by_pair(infer(scaled, scale="linear")).probability - by_pair(plain).probability
    assert change.abs().mean() < 0.01


def test_knockouts_help_and_show_their_evidence(plain):
    network = infer(knockouts=DATA.knockouts, knockdowns=DATA.knockdowns)
    assert aupr(network) > aupr(plain) + 0.05
    evidence = by_pair(network).perturbation
    true = evidence.index.isin(DATA.gold.set_index(["regulator", "target"]).index)
    assert evidence[true].mean() > 0.5 + evidence[~true].mean()
    assert "perturbation" not in plain.edges


def test_unrelated_genes_give_no_edges_and_the_run_says_so():
    values = np.random.default_rng(0).normal(size=(4, 15, 30))
    for step in range(1, 15):
        values[:, step] += 0.8 * values[:, step - 1]
    network = infer(values)
    assert (network.edges.probability > 0.5).sum() <= 1
    assert "support no single edge" in notes(network)


def test_slowly_wandering_genes_are_not_taken_to_regulate_each_other():
    values = np.random.default_rng(0).normal(size=(10, 21, 40))
    for step in range(1, 21):
        values[:, step] = 0.95 * values[:, step - 1] + 0.31 * values[:, step]
    assert (infer(values).edges.probability > 0.5).sum() <= 2


def test_twins_share_their_probability_and_are_named(plain):
    best = plain.edges.iloc[0]
    network = infer(DATA.expression.assign(twin=2 * DATA.expression[best.regulator]), effort=1)
    twins = by_pair(network).loc[[(best.regulator, best.target), ("twin", best.target)]]
    assert twins.probability.between(0.2, 0.8).all()
    assert np.ptp(twins.probability) < 0.15
    assert twins.group.tolist() == [1, 1]
    assert f"1: {best.regulator}, twin" in notes(network)


def test_one_target_gets_its_regulator(plain):
    best = plain.edges.iloc[0]
    first = infer(targets=[best.target]).edges.iloc[0]
    assert first.probability > 0.6
    assert ((DATA.gold.regulator == first.regulator) & (DATA.gold.target == best.target)).any()


def test_missing_values_are_left_out(plain):
    holed = DATA.expression.copy()
    holed[GENES] = holed[GENES].mask(
        np.random.default_rng(0).random((len(holed), len(GENES))) < 0.05
    )
    network = infer(holed)
    assert np.isfinite(network.edges.select_dtypes("number")).all(axis=None)
    assert aupr(network) > aupr(plain) - 0.12


def test_real_gaps_beat_counted_steps():
    times = [0, 0.3, 0.6, 3, 3.3, 3.6, 7, 7.3, 7.6, 8, 12, 12.3, 15]
    uneven = time_series(NETWORK, series=8, times=times, stimulus="step", seed=1).expression
    counted = uneven.assign(time=uneven.time.rank(method="dense"))
    assert aupr(infer(uneven)) > aupr(infer(counted)) + 0.05


def test_the_lag_is_learned():
    def lag(delay):
        network = hill_network(20, seed=3, delay=delay)
        slow = replace(network, decay=np.full_like(network.decay, 1 / delay))
        text = notes(infer(time_series(slow, series=6, noise=Noise(0.03, 0.03)).expression))
        return float(text.split("lag of about ")[1].split()[0])

    assert 3 * lag(0.5) < lag(4.0)


def test_steady_states_alone_give_a_network_and_a_warning():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 26)), columns=list(ascii_uppercase))
    table[list("VWXYZ")] = 0.3 * table[list("VWXYZ")] - table[list("ABCDE")].to_numpy()
    network = infer(table, genes_in="columns")
    first = network.edges.iloc[0]
    assert abs(ord(first.regulator) - ord(first.target)) == 21
    assert first.sign == -1
    assert 0.4 < first.probability <= 0.5
    listed = infer(table, genes_in="columns", regulators=list("ABCDEFGH"))
    assert listed.edges.probability[4] > 0.8
    assert "directions are weakly supported" in notes(network)


def test_replicate_labels_mean_nothing():
    study = bulk_study(hill_network(30, regulators=5, seed=1), seed=1)
    sheets = study.samples, study.samples.assign(replicate=4 - study.samples.replicate)
    first, second = (infer(study.expression, samples=sheet, effort=0.1) for sheet in sheets)
    pd.testing.assert_frame_equal(first.edges, second.edges)


def test_too_few_samples_are_refused():
    with pytest.raises(rg.InputError, match=r"has 3 samples.*at least 4"):
        infer(DATA.expression.iloc[:3])


def test_effort_is_checked():
    with pytest.raises(rg.InputError, match="effort must be above 0"):
        infer(effort=0)


def test_dream4_reaches_the_documented_level(data):
    stem = data / "dream4/size10/insilico_size10_1"
    network = infer(f"{stem}_timeseries.tsv", knockouts=f"{stem}_knockouts.tsv")
    assert aupr(network, f"{stem}_goldstandard_signed.tsv") > 0.8
