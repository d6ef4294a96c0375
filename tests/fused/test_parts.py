"""The Python parts of the default method, against closed forms and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import solve_ivp
from scipy.special import expit

import regulode as rg
from regulode.api import reading
from regulode.methods.fused.coexpression import PENALTY, Ridge
from regulode.methods.fused.dynamics.rates import SHAPES, learn_rates
from regulode.methods.fused.dynamics.terms import lagged
from regulode.methods.fused.perturbations import equation_counts, find_baseline, regulator_profiles
from regulode.methods.fused.rows import build_rows
from regulode.synthetic import hill_network, time_series


def table(times, values):
    return pd.DataFrame(values, columns=list("ABCDEF")[: values.shape[1]]).assign(time=times)


def test_replicates_become_one_row_with_their_scatter():
    values = np.random.default_rng(1).normal(size=(12, 3))
    values[4, 0] = np.nan
    frame = table(np.repeat([0, 1, 3, 9], 3), values)
    study = rg.read(frame, scale="log")
    rows, groups = build_rows(study), frame.groupby("time")[list(study.genes)]
    means = groups.mean()
    np.testing.assert_allclose(rows.means, (means - means.mean()) / means.std(ddof=0), atol=1e-5)
    np.testing.assert_array_equal(rows.counts, groups.count())
    scatter = (groups.var(ddof=0) * groups.count()).sum() / means.var(ddof=0)
    np.testing.assert_allclose(rows.scatter, scatter, rtol=1e-4)
    assert (rows.parents.tolist(), rows.gaps.tolist()) == ([-1, 0, 1, 2], [0, 0.5, 1, 3])


@pytest.mark.parametrize("growth", [0.0, 0.45])
def test_the_transform_evens_out_the_noise(growth):
    level = np.repeat(np.linspace(2, 40, 40), 6)[:, None] * np.ones(6)
    values = level + 0.2 * level**growth * np.random.default_rng(2).normal(size=level.shape)
    study = rg.read(table(np.repeat(np.arange(40), 6), values), scale="linear")
    wanted = stats.zscore(level[::6] ** (1 - growth))
    np.testing.assert_allclose(build_rows(study).means, wanted, atol=0.1)


def test_the_lag_solves_the_proteins_equation():
    times = np.array([0, 1, 2, 5, 5.5, 6.5, 12])
    rows = build_rows(
        rg.read(table(times, np.random.default_rng(3).normal(size=(7, 2))), scale="log")
    )
    profile = rows.means[:, 0]
    solved = solve_ivp(
        lambda t, p: (np.interp(t, times, profile) - p) / 1.7,
        (0, 12),
        profile[:1],
        t_eval=times,
        rtol=1e-8,
        atol=1e-9,
    )
    np.testing.assert_allclose(lagged(rows, rows.means, 1.7)[:, 0], solved.y[0], atol=1e-4)


def test_a_knocked_out_gene_is_no_target_and_counts_as_zero():
    data = time_series(hill_network(8, seed=1), series=2, knockouts=["G2"])
    knockouts = data.knockouts.assign(G2=data.expression.G2.mean())
    question = reading.ask(data.expression, knockouts=knockouts)
    rows, gene = build_rows(question.study), question.study.genes.index("G2")
    assert np.argwhere(equation_counts(rows, question.targets) == 0).tolist() == [[gene, 42]]
    profile = regulator_profiles(rows, find_baseline(rows), question.regulators)[:, gene]
    assert profile[42] == rows.zero[gene] < rows.means[:, gene].min()


def test_sure_evidence_gives_the_beta_binomial_prior():
    present = np.arange(60)[:, None] < np.array([3, 12, 24])
    rates = learn_rates(np.where(present, 1e6, 1e-6), 0.1, (1.5,), power=1.0)
    hits = 1.5 + present.sum(0)
    np.testing.assert_allclose(expit(rates.common), hits / (15 + 60), rtol=0.08)
    np.testing.assert_allclose(expit(rates.first), (hits - present) / (15 + 59), rtol=0.08)


def test_hubs_are_believed_only_where_there_are_some():
    def contrast(degrees):
        present = np.arange(100)[:, None] < degrees
        return np.ptp(learn_rates(np.where(present, 1e4, 1e-3), 0.02, SHAPES, power=1.0).common)

    assert contrast(np.tile([1, 2, 3], 30)) < 0.5 < 4 < contrast(np.repeat([30, 0], [6, 84]))
    assert np.ptp(learn_rates(np.ones((100, 90)), 0.02, SHAPES, power=1.0).common) < 1e-6


def test_coexpression_is_the_t_statistic_of_a_ridge_regression():
    values = stats.zscore(np.random.default_rng(4).normal(size=(30, 6)))
    x, y = values[:, :5], values[:, 5]
    solve = np.linalg.solve(x.T @ x + PENALTY * 30 * np.eye(5), x.T)
    t = solve @ y / np.sqrt(np.diag(solve @ solve.T))
    found = Ridge(x).statistics(y[:, None], np.zeros((1, 5), dtype=bool))[0]
    np.testing.assert_allclose(found, t / np.sqrt(np.mean(t**2)), atol=1e-4)
