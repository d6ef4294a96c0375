"""The decoupled integrator against SciPy."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from regulode import InputError
from regulode._core import Control, DecoupledGene, simd_levels

TIMES = [np.array([0, 0.3, 0.5, 0.8, 1.1, 1.25]), np.array([2, 2.3, 2.6, 2.9])]
STARTS = [0.4, 2.2]
DOSES = [1.0, 0.5]
# alpha, beta, the own h and g, then g and h of the two regulators.
PARAMETERS = [4.0, 3.0, 1.4, 0.2, 0.9, -0.6, 0.0, 0.3]


def regulators(series, time):
    """Base-2 logarithms. They are cubic, so that interpolating them adds no error."""
    t = time - TIMES[series][0]
    return np.array([0.8 - t + 0.3 * t**3, series - 0.5 + t**2 - 0.6 * t**3])


def reference():
    alpha, beta, own_h, own_g, *orders = PARAMETERS

    def slope(t, x, series):
        made, lost = np.prod(2 ** (np.reshape(orders, (2, 2)) * regulators(series, t)), axis=1)
        return DOSES[series] * alpha * made * x**own_g - beta * lost * x**own_h

    solutions = (
        solve_ivp(slope, t[[0, -1]], [STARTS[i]], t_eval=t, args=(i,), rtol=1e-11, atol=1e-12)
        for i, t in enumerate(TIMES)
    )
    return np.concatenate([solution.y[0] for solution in solutions])


def gene(steps):
    logs = np.hstack([regulators(series, times) for series, times in enumerate(TIMES)])
    times = [t.tolist() for t in TIMES]
    return DecoupledGene(
        times=times,
        steps=steps,
        target=np.log2(reference()).tolist(),
        regulators=logs.tolist(),
        dose=DOSES,
        regulated_degradation=True,
    )


def misfit(steps):
    return abs(gene(steps).predict(PARAMETERS, Control(1)) / reference() - 1).max()


@pytest.mark.parametrize("level", simd_levels())
def test_each_level_agrees_with_scipy(level, monkeypatch):
    monkeypatch.setenv("REGULODE_SIMD", level)
    assert misfit(20) < 1e-5
    assert misfit(5) < 2e-4


def test_the_error_falls_with_the_fourth_power_of_the_step():
    assert np.log2(misfit(3) / misfit(6)) == pytest.approx(4, abs=0.6)


def test_fitness_is_the_sum_of_squared_relative_errors():
    problem, control = gene(5), Control(1)
    candidates = np.float32(PARAMETERS + np.random.default_rng(0).uniform(-0.2, 0.2, (20, 8)))
    curves = np.array([problem.predict(row.tolist(), control) for row in candidates])
    expected = ((curves / reference() - 1) ** 2).sum(axis=1)
    assert problem.errors(candidates, control) == pytest.approx(expected, rel=1e-4)


def test_parameters_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="must be 8, but is 7"):
        gene(5).predict(PARAMETERS[1:], Control(1))
