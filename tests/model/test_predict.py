from dataclasses import replace

import numpy as np
import pytest

from regulode import InputError, SSystem
from regulode.model import Kinetics, Observed, Refit, SimulationError, Stimulus


@pytest.fixture
def chain():
    """At rest A = 2, B = A^2, C = 8 / B and D = 1."""
    g = np.zeros((4, 4))
    g[1, 0], g[2, 1] = 2, -1
    kinetics = Kinetics([2, 1, 8, 1], np.ones(4), g, np.eye(4), floor=[0.5, 0.125, 0, 0])
    return SSystem(("A", "B", "C", "D"), kinetics, start=np.ones(4), duration=4.0)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [2, 4, 2, 1]),
        ({"knockout": "A"}, [0, 0.25, 32, 1]),
        ({"knockout": ["B", "D"]}, [2, 0, 64, 0]),
        ({"knockdown": "A"}, [1, 1, 8, 1]),
        ({"knockdown": "B=0.25, D"}, [2, 1, 8, 0.5]),
        ({"overexpress": {"A": 3}, "knockout": "D"}, [6, 36, 8 / 36, 0]),
    ],
)
def test_steady_states_are_those_of_the_closed_form(chain, changes, expected):
    table = chain.simulate(**changes, steady_state=True)
    assert list(table) == ["A", "B", "C", "D"]
    np.testing.assert_allclose(table, [expected], rtol=1e-6)


def test_a_trajectory_starts_where_asked_and_runs_as_long_as_the_data(chain):
    table = chain.simulate(start={"A": 5})
    assert table.iloc[0].tolist() == pytest.approx([0, 5, 1, 1, 1])
    assert table["time"].iloc[-1] == 4
    np.testing.assert_allclose(table["A"], 2 + 3 * np.exp(-table["time"]), rtol=1e-6)
    settled = chain.simulate(knockdown="D", start="steady", until=1, points=2)
    np.testing.assert_allclose(settled.iloc[1], [1, 2, 4, 2, 0.5 + 0.5 / np.e], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knockout": "Z"}, "no gene named Z"),
        ({"knockout": "A", "overexpress": "A"}, "two ways"),
        ({"knockdown": "A=2"}, "from 0 to 1"),
        ({"overexpress": "A=lots"}, "write a number"),
        ({"start": "nowhere"}, "levels by gene"),
        ({"start": {"A": -1}}, "at least 0"),
        ({"until": float("nan")}, "until"),
        ({"until": 3, "steady_state": True}, "no end time"),
    ],
)
def test_a_bad_request_is_named(chain, options, message):
    with pytest.raises(InputError, match=message):
        chain.simulate(**options)


def test_the_screen_ranks_knockouts_by_their_effect_on_the_chosen_genes(chain):
    table = chain.screen("C")
    assert table["knockout"].tolist()[:2] == ["B", "A"]
    np.testing.assert_allclose(table["effect"], [5, 4, 0, 0], atol=1e-5)
    assert table.set_index("knockout")["C"].to_dict() == {"B": 5, "A": 4, "C": -10, "D": 0}
    assert chain.screen()["knockout"].tolist()[:2] == ["A", "B"]


def test_divergence_names_the_gene_and_the_screen_goes_on(chain):
    plain = replace(chain, kinetics=Kinetics(chain.alpha, chain.beta, chain.g, chain.h))
    with pytest.raises(SimulationError, match="C grows without bound"):
        plain.simulate("B")
    outcomes = plain.screen().set_index("knockout")["outcome"]
    assert outcomes.to_dict() == {"A": "diverges", "B": "diverges", "C": "steady", "D": "steady"}


def test_bands_are_quantiles_of_the_refits_mirrored_about_the_fit(chain):
    with pytest.raises(InputError, match="resamples"):
        chain.bands()
    rates = np.linspace(1.1, 2.9, 19)
    refits = tuple(Refit(Kinetics([a, 1, 8, 1], chain.beta, chain.g, chain.h)) for a in rates)
    table = replace(chain, resamples=refits).bands(steady_state=True, level=0.8).set_index("gene")
    np.testing.assert_allclose(table.loc["A"], [2, 1.2, 2.8], rtol=1e-6)
    np.testing.assert_allclose(table.loc["B"], [4, 8 - 2.8**2, 2.8**2], rtol=1e-5)


def test_equations_show_every_term(circuit):
    assert circuit.equations()[:3] == [
        "dA/dt = 2 - 1 * A^1 * C^0.3",
        "dB/dt = 0.1 + 1.5 * A^0.8 - 1 * B^0.6",
        "dC/dt = saturate(3 * B^-1.2, 8) - 2 * C^1.4",
    ]
    assert circuit.edges.to_numpy().tolist() == [
        ["B", "C", 1.2, -1],
        ["A", "B", 0.8, 1],
        ["C", "A", 0.3, -1],
    ]


def test_stimuli_act_in_their_course_and_by_default_if_all_courses_have_them(chain):
    pulse, lasting = Stimulus(3, 3.0, until=1.0), Stimulus(0, 2.0)
    data = np.array([0.0, 4]), np.ones((2, 4)), np.ones(4)
    control = Observed("control", *data, stimuli=(pulse,))
    treated = Observed("drug 1", *data, condition="drug", stimuli=(lasting, pulse))
    model = replace(chain, courses=(control, treated))
    table = model.simulate(until=2, points=4)
    peak = 3 - 2 / np.e
    rising, falling = 3 - 2 * np.exp(-2 / 3), 1 + (peak - 1) * np.exp([-1 / 3, -1])
    np.testing.assert_allclose(table["D"], [1, rising, *falling], rtol=1e-6)
    np.testing.assert_allclose(model.simulate(start="steady")["D"], 1, rtol=1e-6)
    np.testing.assert_allclose(model.simulate(steady_state=True), [[2, 4, 2, 1]], rtol=1e-6)
    at_rest = model.simulate(course="drug", steady_state=True)
    np.testing.assert_allclose(at_rest, [[4, 16, 0.5, 1]], rtol=1e-6)
    assert "Stimuli in drug 1: A x2\nStimuli in every course: D x3 until 1" in repr(model)
    with pytest.raises(InputError, match=r"no course named 'heat'. It has control, drug 1"):
        model.simulate(course="heat")
