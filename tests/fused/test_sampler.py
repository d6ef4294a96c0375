"""The sampler against the exact posterior, from dense covariances and every model in turn."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.integrate import quad

from regulode import _core
from regulode.methods.fused.dynamics.chains import Responses, Sampling
from regulode.methods.fused.dynamics.terms import Terms
from regulode.methods.fused.dynamics.variants import Variant

PARENTS = np.array([-1, 0, 1, 2, 3, 4, 0, 6, 7, 8, -1, 10, 11, 12, -1, -1, -1], dtype=np.int32)
STARTS = np.arange(len(PARENTS)) < 14
GROUPS = np.array([0, 0, 1, 2, 3, 4, 4])
N_SMOOTH, EXTRA, POWER = 5, -1.5, 0.8
VARIANTS = [Variant(0.5, 0.3, 0.0, 1.0, 0.0), Variant(2.0, 0.7, 3.0, 2.0, 0.5)]


def respond(column, gaps, lifetime, held):
    """The solution of dx/dt = (drive - x) / lifetime, by quadrature."""
    state = column.astype(float)
    for row, parent in enumerate(PARENTS):
        if parent >= 0:
            gap, start = gaps[row], column[row if held else parent]
            area = quad(
                lambda t, gap=gap, ends=(start, column[row]): (
                    np.interp(t, (0, gap), ends) * np.exp((t - gap) / lifetime)
                ),
                0,
                gap,
            )[0]
            state[row] = np.exp(-gap / lifetime) * state[parent] + area / lifetime
    return state


def state_covariance(gaps, lifetime, process, start):
    loadings = np.zeros((len(PARENTS), len(PARENTS)))
    for row, parent in enumerate(PARENTS):
        if parent < 0:
            loadings[row, row] = np.sqrt(process + start * STARTS[row])
        else:
            keep = np.exp(-gaps[row] / lifetime)
            loadings[row] = keep * loadings[parent]
            loadings[row, row] = np.sqrt(process * (1 - keep**2))
    return loadings @ loadings.T


def exact(columns, gaps, row_of, y, odds, shares, novelty):
    logs, outcomes = [], []
    for index, (lifetime, process, start, slab, log_prior) in enumerate(VARIANTS):
        x = np.array(
            [respond(c, gaps, lifetime, t >= N_SMOOTH) for t, c in enumerate(columns.T)]
        ).T[row_of]
        noise = state_covariance(gaps, lifetime, process, start)[np.ix_(row_of, row_of)]
        noise += (1 - process) * np.eye(len(y))
        for chosen in map(np.array, itertools.product([False, True], repeat=len(GROUPS))):
            covariance = noise + novelty * slab**2 * x[:, chosen] @ x[:, chosen].T
            precision = np.linalg.inv(covariance)
            solved = precision @ (y - precision.sum(0) @ y / precision.sum())
            cost = (
                np.linalg.slogdet(covariance)[1]
                + np.log(precision.sum())
                - (1 - novelty) * np.linalg.slogdet(noise)[1]
                + (novelty * len(y) - 1) * np.log(y @ solved)
            )
            sizes = np.bincount(GROUPS, chosen)
            prior = (
                odds[sizes > 0].sum()
                + EXTRA * np.maximum(sizes - 1, 0).sum()
                + shares[chosen].sum()
            )
            logs.append(log_prior + prior - 0.5 * POWER * cost)
            effects = np.bincount(GROUPS, chosen * novelty * slab**2 * (x.T @ solved))
            outcomes.append(np.r_[sizes > 0, effects, chosen, np.arange(2) == index])
    weights = np.exp(np.array(logs) - max(logs))
    return weights @ np.array(outcomes) / weights.sum()


def problem(seed):
    """A function that samples a random regression, and one that solves it exactly."""
    random = np.random.default_rng(seed)
    n_rows = len(PARENTS)
    gaps = random.uniform(0.3, 2, n_rows).astype(np.float32)
    columns = random.normal(size=(n_rows, len(GROUPS))).astype(np.float32)
    columns[:, 3] = columns[:, 2] + 0.1 * columns[:, 3]
    counts = random.integers(0, 4, n_rows)
    row_of = np.repeat(np.arange(n_rows), counts)
    y = 0.8 * respond(columns[:, 2], gaps, 1.0, False)[row_of] + 0.6 * random.normal(
        size=len(row_of)
    )
    means = np.bincount(row_of, y, n_rows) / np.maximum(counts, 1)
    odds, shares = random.normal(size=5), -random.random(len(GROUPS))

    places = np.r_[np.arange(N_SMOOTH), 64, 65]
    values, groups = np.zeros((n_rows, 128), np.float32), np.zeros(128, np.uint32)
    log_shares = np.full(128, -np.inf, np.float32)
    values[:, places], groups[places], log_shares[places] = columns, GROUPS, shares
    panels = np.ascontiguousarray(values.reshape(n_rows, 2, 64).transpose(1, 0, 2))
    scatter = ((y - means[row_of]) ** 2).sum()

    def sample(settings, chain_seed=seed, model=()):
        found = _core.sample_sparse(
            timeline=SimpleNamespace(parents=PARENTS, gaps=gaps, timed=STARTS),
            terms=Terms(panels, groups, log_shares, 4, 1, first_stimulus_panel=1, extra_odds=EXTRA),
            variants=VARIANTS,
            targets=Responses(
                means=np.float32([means]),
                counts=np.float32([counts]),
                scatter=[scatter],
                group_odds=np.float32([odds]),
                models=[list(model)],
                seeds=[chain_seed],
            ),
            settings=settings,
            control=_core.Control(1),
        )
        first = {name: table[0] for name, table in found.items()}
        return np.r_[first["groups"], first["effects"], first["terms"][places], first["variants"]]

    return sample, lambda novelty: exact(columns, gaps, row_of, y, odds, shares, novelty)


@pytest.mark.parametrize("seed", range(4))
def test_the_chain_finds_the_exact_posterior(seed):
    sample, solve = problem(seed)
    novelty = 1 if seed < 2 else 0.6
    settings = Sampling(
        240_000, 240_000, POWER, novelty, first_variant=seed % 2, chain_steps=60_000
    )
    np.testing.assert_allclose(sample(settings, model=[2, -1][:seed]), solve(novelty), atol=0.02)


def test_a_target_stops_once_it_has_settled():
    sample = problem(0)[0]
    stopped = sample(Sampling(400, 100_000, POWER, tolerance=10))
    np.testing.assert_array_equal(stopped, sample(Sampling(400, 400, POWER)))
    unsettled = sample(Sampling(400, 1600, POWER, tolerance=0))
    np.testing.assert_array_equal(unsettled, sample(Sampling(1600, 1600, POWER)))


def test_a_first_model_of_unknown_terms_is_refused():
    with pytest.raises(ValueError, match="a first model"):
        problem(0)[0](Sampling(10, 10, POWER), model=[128])
