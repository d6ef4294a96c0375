"""The default method on studies with no regulation, where only its self-test can save it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import regulode as rg
from regulode.methods.fused.dynamics.decoys import swap_courses
from regulode.methods.fused.dynamics.self_test import shared_variation
from regulode.methods.fused.rows import Rows, build_rows
from regulode.methods.fused.weighing import Weighing
from regulode.synthetic import (
    bulk_study,
    hill_network,
    power_law_network,
    power_law_series,
    time_series,
)

TIMES = np.linspace(0, 1, 10)[:, None]


def pulses(random, genes):
    """Each gene has its own pulse, at one time in all six conditions."""
    peak, width = random.uniform(0.05, 0.7, genes), random.uniform(0.08, 0.3, genes)
    height = random.normal(size=genes) + 0.5 * random.normal(size=(6, 1, genes))
    return height * np.exp(-(((TIMES - peak) / width) ** 2))


def factors(random, genes):
    """Four hidden walks move every gene."""
    return np.cumsum(random.normal(0, 0.3, (6, 10, 4)), axis=1) @ random.normal(size=(4, genes))


def twins(random, genes):
    """Each gene takes one walk, which all six conditions repeat."""
    return np.cumsum(random.normal(0, 0.3, (1, 10, genes)), axis=1).repeat(6, axis=0)


def table(values):
    series, times, genes = values.shape
    frame = pd.DataFrame(values.reshape(-1, genes), columns=[f"G{n}" for n in range(genes)])
    return frame.assign(series=np.repeat(range(series), times), time=np.tile(range(times), series))


def null_study(shape, genes=80):
    random = np.random.default_rng(1)
    values = shape(random, genes)
    return table(values + 0.05 * random.normal(size=values.shape))


def infer(expression, **options):
    return rg.infer(expression, **{"scale": "log", "effort": 0.1, "threads": 1, **options})


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("shape", [pulses, factors, twins])
def test_genes_that_only_share_time_give_no_edge(shape, listed):
    regulators = [f"G{n}" for n in range(20)] if listed else None
    network = infer(null_study(shape), regulators=regulators)
    assert network.record["validation"]["dynamics_trust"] < 0.5
    assert network.edges.probability.max() < 0.5


@pytest.mark.parametrize(("shape", "listed"), [(pulses, False), (factors, True)])
def test_decoys_win_about_as_much_as_regulators_that_regulate_nothing(shape, listed):
    """Only swapped courses imitate the pulses, and only real genes imitate the factors."""
    regulators = [f"G{n}" for n in range(50)] if listed else None
    tested = infer(null_study(shape, 110), regulators=regulators).record["validation"]
    assert 0.65 < tested["decoy_wins"] / tested["regulator_wins"] < 1.6


def test_no_evidence_lifts_a_probability_past_the_trust():
    odds = np.array([[-6.0, 0, 3, 12]])
    for trust, ceiling in ((0.8, 0.8), (0, 0.4)):
        bent = expit(Weighing(trust, weight=1).bounded(odds, np.ones((1, 1))))[0]
        np.testing.assert_allclose(bent[[0, -1]], [expit(-6), ceiling], rtol=0.01)
        assert (np.diff(bent) > 0).all()


def test_the_regression_alone_would_have_been_sure():
    assert (infer(null_study(pulses)).edges.regression > 0.9).sum() > 10


def test_a_failed_test_lets_no_regulator_become_a_hub():
    study = null_study(pulses)
    plain, hubless = (infer(study, hubs=hubs).edges for hubs in (True, False))
    pd.testing.assert_frame_equal(plain, hubless)


def test_the_run_says_first_that_a_prior_would_help_unless_it_has_one():
    study = null_study(factors)
    notes = infer(study).record["notes"]
    verdict = next(n for n, note in enumerate(notes) if "support no single edge" in note)
    assert "A prior network" in notes[verdict]
    assert "did not pass its self-test" in notes[verdict + 1]
    prior = pd.DataFrame({"regulator": "G0", "target": [f"G{n}" for n in range(1, 30)]})
    assert "A prior network" not in "".join(infer(study, prior=prior).record["notes"])


def test_a_real_network_passes_whichever_targets_are_asked_for():
    expression = time_series(hill_network(30, seed=2), series=10, times=21, seed=2).expression
    tested = [
        infer(expression, scale="linear", targets=targets).record["validation"]
        for targets in (None, ["G1"])
    ]
    assert tested[0]["dynamics_trust"] == tested[1]["dynamics_trust"] > 0.9
    assert tested[0]["regulator_wins"] > 5 * tested[0]["decoy_wins"]


def test_a_model_that_fits_still_ranks_where_it_cannot_be_sure():
    study = bulk_study(hill_network(200, regulators=20, seed=101), seed=101)
    inputs = {"samples": study.samples, "regulators": list(study.regulators), "scale": "counts"}
    tested = infer(study.expression, **inputs).record["validation"]
    assert tested["dynamics_trust"] < 0.1 < 0.5 < tested["dynamics_weight"]
    misled = infer(null_study(pulses), regulators=[f"G{n}" for n in range(20)])
    assert misled.record["validation"]["dynamics_weight"] < 0.25


def test_hidden_causes_show_in_the_residuals():
    random = np.random.default_rng(0)
    independent = random.normal(size=(200, 50))
    shared = independent + random.normal(size=(200, 1)) * random.normal(size=50)
    assert shared_variation(independent) == pytest.approx(1, abs=0.05)
    assert shared_variation(shared) > 5


def test_a_swapped_profile_has_every_course_in_another_place():
    rows = build_rows(rg.read(null_study(factors, 5), scale="log"))
    swapped = swap_courses(rows, rows.means, np.random.default_rng(0))
    assert (swapped != rows.means).all()
    np.testing.assert_array_equal(np.sort(swapped, axis=0), np.sort(rows.means, axis=0))


def test_courses_that_repeat_each_other_count_once():
    walks = np.cumsum(np.random.default_rng(0).normal(size=(4, 12, 300)), axis=1)
    novelties = [
        build_rows(rg.read(table(values), scale="log")).novelty()
        for values in (walks, walks[[0, 0, 1, 1]] + 1e-3 * walks)
    ]
    assert novelties == pytest.approx([1, 0.5], abs=0.02)


def test_repeating_one_course_would_otherwise_make_the_regression_sure(monkeypatch):
    def sure():
        return (infer(null_study(twins)).edges.regression > 0.9).sum()

    tempered = sure()
    monkeypatch.setattr(Rows, "novelty", lambda _: 1.0)
    assert 3 * tempered < sure()


def test_a_clear_lead_over_the_decoys_ranks_the_edges_despite_hidden_causes():
    """Precise power laws leave smooth residuals, which look like hidden causes."""
    study = power_law_series(power_law_network(80, seed=1), noise=0.02, seed=1)
    network = rg.infer(study.expression, effort=0.3, threads=1)
    assert network.record["validation"]["dynamics_trust"] < 0.1
    assert rg.score(network, study.gold).aupr > 0.6
