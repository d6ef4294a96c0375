import pickle
import signal
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from regulode.model import Kinetics, SimulationError
from regulode.model.kinetics import Nudging


def scipy_trajectory(k, start, times, factors):
    def slope(_, x):
        seen = np.maximum(x, k.floor)
        power = k.alpha * np.prod(seen**k.g, axis=1)
        own = np.diag(k.h)
        lost = k.beta * np.maximum(x, 0) ** own * np.prod(seen ** (k.h - np.diag(own)), axis=1)
        return factors * (k.basal + power / (1 + power / k.ceiling)) - lost

    first = np.where(factors == 0, 0, start)
    return solve_ivp(slope, times[[0, -1]], first, "LSODA", times, rtol=1e-10, atol=1e-13).y.T


@given(st.integers(0, 10_000))
def test_trajectories_and_steady_states_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    g = random.uniform(-0.4, 0.4, (5, 5)) * (random.random((5, 5)) < 0.3)
    h = np.diag(random.uniform(0.8, 2, 5))
    h[0, 1] = 0.2
    rates = random.uniform(0.5, 3, (2, 5))
    kinetics = Kinetics(*rates, g, h, [0, 0.2, 0, 0.1, 0], [2, np.inf, 5, np.inf, 9], floor=0.05)
    start, factors = random.uniform(0.1, 3, 5), random.choice([0, 0.5, 1, 1, 2], 5)
    times = np.array([1, 1.1, 2, 5, 500.0])
    expected = scipy_trajectory(kinetics, start, times, factors)
    found = kinetics.trajectory(start, times, factors)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose(kinetics.steady_state(start, factors), expected[-1], 1e-5, 1e-9)


def test_a_stiff_gene_follows_its_slow_regulator():
    kinetics = Kinetics([1, 1e7], [1, 1e7], [[0, 0], [1, 0]], np.eye(2))
    levels = kinetics.trajectory([3, 1], [0, 1, 2])
    np.testing.assert_allclose(levels[1:, 1], 1 + 2 * np.exp([-1, -2]), rtol=1e-5)


@pytest.mark.parametrize("order", [0, 0.3, 1, 2])
def test_a_gene_that_nothing_produces_vanishes(order):
    kinetics = Kinetics([1, 1], [1, 1], [[0, 0], [1, 0]], np.diag([1, order]))
    assert kinetics.steady_state([1, 1], [0, 1]).tolist() == [0, 0]
    assert 0 <= kinetics.trajectory([1, 1], [0, 1000], [0, 1])[-1, 1] < 1e-3


def test_a_gene_can_start_at_zero():
    levels = Kinetics([2], [1], [[0]], [[1]]).trajectory([0], [0, 1])
    np.testing.assert_allclose(levels[:, 0], [0, 2 * (1 - np.exp(-1))], rtol=1e-5)


def test_the_start_chooses_between_two_stable_states():
    switch = Kinetics([1, 1], [1, 1], [[0, -3], [-3, 0]], np.eye(2), ceiling=4)
    first, second = switch.steady_state([2, 1]), switch.steady_state([1, 2])
    assert first[0] > 100 * first[1]
    np.testing.assert_allclose(second, first[::-1], rtol=1e-6)


def ring(order):
    return Kinetics(np.ones(3), np.ones(3), order * np.roll(np.eye(3), 1, 1), np.eye(3), ceiling=50)


@pytest.mark.parametrize(
    ("kinetics", "factors", "kind"),
    [
        (Kinetics([1, 1], [1, 1], [[0, 2], [2, 0]], np.eye(2)), 1, "diverges"),
        (Kinetics([1, 1], [1, 1], [[0, 0], [-1, 0]], np.eye(2)), [0, 1], "diverges"),
        (ring(-3), 1, "oscillates"),
    ],
)
def test_a_system_with_no_steady_state_says_why(kinetics, factors, kind):
    with pytest.raises(SimulationError) as error:
        kinetics.steady_state(np.arange(2, 2 + len(kinetics)), factors)
    assert pickle.loads(pickle.dumps(error.value)).kind == kind


def test_a_weakly_damped_oscillation_comes_to_rest():
    levels = ring(-2).steady_state([2, 3, 4])
    np.testing.assert_allclose(levels**3 + levels / 50, 1, rtol=1e-6)


def test_nudges_move_levels_towards_their_anchors_in_logs():
    still, anchors = Kinetics([0], [0], [[0]], [[1]]), np.full((3, 1), 16.0)
    nudged = still.trajectory([1], [0, 1, 2], nudging=Nudging(anchors, np.full((3, 1), 0.5)))
    np.testing.assert_allclose(nudged[:, 0], [1, 4, 8])


def test_ctrl_c_stops_a_simulation_that_would_take_hours():
    g = -3 * np.roll(np.eye(3), 1, axis=0)
    clock = Kinetics([9, 9, 9], np.ones(3), g, np.eye(3), ceiling=20)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        clock.trajectory([1, 2, 3], np.linspace(0, 1e9, 10**6))
