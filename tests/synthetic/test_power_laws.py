import numpy as np
import pytest
from scipy.integrate import solve_ivp

from regulode import InputError
from regulode.synthetic import power_law_network, power_law_series


def test_mirnas_act_only_on_degradation_and_stay_hidden():
    network = power_law_network(10, mirnas=3)
    g, h = network.kinetics.g, network.kinetics.h
    assert not g[:, 10:].any()
    assert (h[:10, 10:] >= 0.4).sum(axis=0).tolist() == [2, 2, 2]
    assert np.count_nonzero(h[:, :10]) == 10
    assert abs(g[g != 0]).min() >= 0.4
    data = power_law_series(network)
    assert list(data.expression) == ["series", "time", *network.genes]
    assert len(data.gold) == np.count_nonzero(g[:10])


def test_series_solve_the_equations():
    network = power_law_network(8, seed=3)
    k, table = network.kinetics, power_law_series(network, series=1).expression
    levels, times = table[list(network.genes)].to_numpy(), table["time"].to_numpy()

    def slope(_, x):
        return k.alpha * np.prod(x**k.g, axis=1) - k.beta * np.prod(x**k.h, axis=1)

    solution = solve_ivp(slope, (0, 2), levels[0], t_eval=times, rtol=1e-9, atol=1e-12)
    assert levels == pytest.approx(solution.y.T, rel=1e-4)


def test_noise_is_log_normal_with_the_deviation_asked_for():
    network = power_law_network(20)
    clean, noisy = (power_law_series(network, noise=n).expression.iloc[:, 2:] for n in (0, 0.1))
    assert np.log(noisy / clean).to_numpy().std() == pytest.approx(0.1, rel=0.1)


def test_orders_too_strong_for_stability_are_refused():
    with pytest.raises(InputError, match="stable"):
        power_law_network(20, orders=(5, 6))
