from functools import partial

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode._core import Control
from regulode.methods.stepwise import Options
from regulode.methods.stepwise.joint.coupled import linearise, simulate
from regulode.methods.stepwise.search_space import Search
from regulode.methods.stepwise.selection import run_round
from regulode.model import Candidates, Kinetics, Stimulus
from regulode.parallel import Runner
from regulode.synthetic.ssystem import power_law_network, power_law_series

fit = partial(rg.fit, validate=False)

GENES = list("ABCDE")


def saturating():
    """A and B activate C, C represses D, and D activates E. All three saturate."""
    g = np.zeros((5, 5))
    g[2, 0], g[2, 1], g[3, 2], g[4, 3] = 2, 1.5, -2, 2
    ceiling, basal = [np.inf, np.inf, 2, 2, 2], [0, 0, 0.2, 0.1, 0.2]
    return Kinetics([1, 1, 2, 2, 2], np.ones(5), g, np.eye(5), basal, ceiling)


def measured(levels, noise=0.03):
    errors = np.random.default_rng(levels.size).lognormal(0, noise, levels.shape)
    return pd.DataFrame(levels * errors, columns=GENES)


def courses(kinetics, series=8):
    times, starts = np.linspace(0, 4, 9), 5 ** np.random.default_rng(0).uniform(-1, 1, (series, 5))
    table = measured(np.vstack([kinetics.trajectory(start, times) for start in starts]))
    return table.assign(time=np.tile(times, series))


def knockouts(kinetics):
    table = measured(np.array([kinetics.steady_state(1, factors) for factors in 1 - np.eye(5)]))
    table.insert(0, "knockout", GENES)
    return table


def test_exact_data_gives_the_plain_system_back(orders):
    network = power_law_network(12, seed=40)
    model = fit(power_law_series(network).expression)
    truth, at = network.kinetics, [network.genes.index(gene) for gene in model.genes]
    assert ((orders(model, network.genes) != 0) == (truth.g != 0)).all()
    np.testing.assert_allclose(orders(model, network.genes), truth.g, atol=0.01)
    np.testing.assert_allclose(np.diag(model.h), np.diag(truth.h)[at], atol=0.01)
    np.testing.assert_allclose([model.alpha, model.beta], [truth.alpha[at]] * 2, rtol=0.02)
    assert not model.kinetics.basal.any() and np.isinf(model.kinetics.ceiling).all()
    assert model.coupled_error < 1e-3 and not any(course.stimuli for course in model.courses)


def test_noisy_data_gives_nearly_every_edge():
    network = power_law_network(12, seed=42)
    model = fit(power_law_series(network, series=20, noise=0.1).expression)
    assert rg.score(model.edges, network.gold, all_pairs=True, cutoff=1e-9).f_score > 0.93
    assert model.coupled_error < 0.12


def test_unrelated_genes_get_next_to_no_edges():
    values = np.random.default_rng(0).lognormal(0, 0.2, (110, 10))
    table = pd.DataFrame(values, columns=list("ABCDEFGHIJ")).assign(time=np.tile(range(11), 10))
    assert len(fit(table).edges) <= 1


def test_the_order_of_genes_and_the_threads_change_nothing(table):
    first, second = fit(table, threads=1), fit(table.iloc[:, ::-1], threads=2)
    assert np.array_equal(first.g, second.g) and np.array_equal(first.alpha, second.alpha)


def test_a_model_is_in_the_users_units(table, network):
    genes, units = list(network.genes), np.array([1e-3, 1, 5e4, 20, 0.1, 300])
    other = table.assign(time=table["time"] * 60)
    other[genes] *= units
    first, second = (fit(each, scale="linear").simulate("G2") for each in (table, other))
    np.testing.assert_allclose(second["time"], first["time"] * 60)
    np.testing.assert_allclose(second[genes], first[genes] * units, rtol=0.01)


def test_gaps_uneven_times_and_zeros_are_fitted(network, orders):
    times = np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 8])
    table = power_law_series(network, series=12, times=times, noise=0.02).expression
    table.loc[[3, 9, 40], "G1"], table.loc[18:26, "G3"] = np.nan, np.nan
    table["rare"] = np.where(np.arange(len(table)) % 3, 0.5, 0)
    model = fit(table.drop(index=[52, 53]), scale="linear")
    np.testing.assert_allclose(orders(model, network.genes), network.kinetics.g, atol=0.25)
    assert np.isfinite(model.simulate("rare", steady_state=True)).all(axis=None)


def test_single_knockouts_predict_the_doubles_of_a_saturating_system():
    truth = saturating()
    model = fit(courses(truth), knockouts=knockouts(truth), scale="linear")
    assert np.isfinite(model.kinetics.ceiling).sum() == 3
    for pair in "AB", "AC", "BD":
        expected = truth.steady_state(1, [gene not in pair for gene in GENES])
        found = model.simulate(list(pair), steady_state=True)[GENES].iloc[0]
        np.testing.assert_allclose(found, expected, atol=0.12)
    plain = fit(courses(truth), scale="linear", saturation=False).kinetics
    assert not plain.basal.any() and np.isinf(plain.ceiling).all()


def test_a_treatment_is_found_and_kept_out_of_the_untreated_model():
    truth, times = saturating(), np.array([0, 0.25, 0.5, 1, 2, 3, 5, 8])
    rest = truth.steady_state(1)
    runs = [truth.trajectory(rest, times, 1, pushes) for pushes in ([], [Stimulus(0, 0.25)])]
    table = measured(np.repeat(np.vstack(runs), 3, axis=0), noise=0.02)
    table["time"], table["condition"] = np.repeat([*times] * 2, 3), np.repeat(["z", "drug"], 24)
    edges = pd.DataFrame({"regulator": list("ABCD"), "target": list("CCDE")})
    model = fit(table, edges=edges, scale="linear")
    for course, run in (None, runs[0]), ("drug", runs[1]):
        found = model.simulate(course=course, until=8)[GENES].iloc[-1]
        np.testing.assert_allclose(found, run[-1], rtol=0.1)


def test_refining_lowers_the_coupled_error():
    table = power_law_series(power_law_network(10, mirnas=2, seed=3), noise=0.05).expression
    assert fit(table).coupled_error < 0.98 * fit(table, refine=False).coupled_error


def test_the_linearisation_agrees_with_differences_of_the_simulation():
    truth = saturating()
    study = rg.read(courses(truth, series=3), knockouts=knockouts(truth), scale="linear")
    search, control = (
        Search.of(study, Candidates(*[(1 - np.eye(5)) / 4] * 2), Options()),
        Control(1),
    )
    with Runner(1) as runner:
        found = run_round(search, None, runner)
    run = simulate(search, found, None, control)
    linear = linearise(search, found, run, np.ones_like(run.levels))
    used = np.isfinite(found.values)
    change = 1e-4 * np.random.default_rng(0).random(used.sum())
    found.values[used] += change
    moved = simulate(search, found, run, control).levels - run.levels
    response = linear.response(np.append(change, 0 * found.starts)).T
    np.testing.assert_allclose(response, moved, atol=0.03 * abs(moved).max())


def test_genes_that_explain_each_other_still_give_a_sound_system():
    """All rise and fall together, so that alone each is best fitted by the others."""
    times = np.tile(np.repeat([0, 1, 2, 4, 8, 12], 3), 2)
    peaks = np.array([1.5, 1.8, 2.1, 2.4, 2.7])
    wave = times[:, None] / peaks * np.exp(1 - times[:, None] / peaks)
    table = measured(1 + 30 * wave**2, noise=0.1)
    model = fit(table.assign(time=times, condition=np.repeat(["a", "b"], 18)), scale="linear")
    assert model.coupled_error < 0.3
    assert (model.simulate(steady_state=True) < 30).all(axis=None)


def test_too_few_times_are_refused(table):
    with pytest.raises(rg.InputError, match=r"3 intervals.*needs 4"):
        fit(table[:4])
