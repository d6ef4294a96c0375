"""How the coupled system behaves: it stays near the data, and keeps rhythms and fates."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.methods.stepwise.ceilings import REACH
from regulode.model import Kinetics

fit = partial(rg.fit, validate=False, scale="linear")
FATES = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]])


def measured(runs, times, noise, seed=0):
    levels = np.vstack(runs)
    levels = levels * np.random.default_rng(seed).lognormal(0, noise, levels.shape)
    table = pd.DataFrame(levels, columns=list("ABCDEFGH"[: levels.shape[1]]))
    return table.assign(time=np.tile(times, len(runs)))


@pytest.fixture(scope="module")
def repressed():
    """A stays between 1 and 2, and represses B steeply."""
    truth, times = Kinetics([1, 1], [1, 3], [[0, 0], [-3, 0]], np.eye(2)), np.linspace(0, 3, 7)
    table = measured([truth.trajectory([2, 0.04], times)] * 2, times, 0.05)
    return table, fit(table, edges=pd.DataFrame([["A", "B", -1]], columns=["from", "to", "sign"]))


def test_no_state_of_its_regulators_lifts_a_gene_far_beyond_its_data(repressed):
    table, model = repressed
    kinetics, gene = model.kinetics, model.genes.index("B")
    most = ((kinetics.basal + kinetics.ceiling) / kinetics.beta)[gene] ** (1 / model.h[gene, gene])
    assert len(model.edges) == 1 and most <= REACH * table["B"].max()


def test_a_regulator_that_was_never_absent_counts_as_just_below_its_data(repressed):
    table, model = repressed
    assert 0.5 < model.kinetics.floor[model.genes.index("A")] / table["A"].min() < 1


def test_exact_power_laws_that_diverge_together_get_ceilings():
    truth, times = (
        Kinetics([1, 1], [1, 1], [[0, 1.3], [1.3, 0]], np.eye(2)),
        np.linspace(0, 1.5, 11),
    )
    starts = np.random.default_rng(0).uniform(1, 4, (6, 2))
    model = fit(measured([truth.trajectory(start, times) for start in starts], times, 0))
    assert len(model.edges) == 2 and (model.simulate(steady_state=True) < 100).all(axis=None)


def test_a_regulator_that_no_equation_explains_still_drives_its_target():
    times = np.arange(0, 30, 0.5)
    wave, lagged = np.sin(times), (np.sin(times) - np.cos(times) + np.exp(-times)) / 2
    table = measured([np.column_stack([1 + 0.7 * wave, 1 + 0.7 * lagged])], times, 0.03)
    model = fit(table, regulators="A", targets="B", refine=False)
    assert model.quality.loc["B", "r2"] > 0.9


def test_a_gene_regulates_itself_only_where_the_data_needs_it(table):
    switch, times = Kinetics([2], [1], [[3]], [[1]], 0.1, 3), np.linspace(0, 6, 13)
    runs = [switch.trajectory([start], times) for start in (0.3, 0.5, 0.6, 0.9, 1.2, 5)]
    data = measured([np.hstack([run, np.ones_like(run)]) for run in runs], times, 0.03)
    model = fit(data, stimuli=False)
    low, high = (model.simulate(start={"A": a}, steady_state=True)["A"][0] for a in (0.3, 1.5))
    assert low < 0.2 and high > 2 and np.count_nonzero(model.g) == 1
    assert not fit(data, self_regulation=False).g.any() and not np.diag(fit(table).g).any()


def waves():
    """Three cycles of sharp waves, most of them nearly in step."""
    times, phases = np.arange(36.0), np.array([0, 0.2, 0.4, 0.6, 1.5, 1.7])
    return measured([np.exp(2 * np.cos(2 * np.pi * times[:, None] / 12 - phases))], times, 0.1, 2)


def test_a_rhythm_goes_on_as_it_was_seen():
    model = fit(waves())
    late = model.simulate(until=120, points=241).to_numpy()[-24:, 1:]
    assert model.coupled_error < 0.16 and np.median(np.ptp(late, axis=0)) > 5


def branching(seed):
    """Cells with E on wait, and then take one of four fates, each with two other genes on."""
    random, times = np.random.default_rng(seed), np.linspace(0, 10, 60)
    rise = 1 / (1 + np.exp(-2 * (times - 5)))
    runs = [np.column_stack([np.outer(rise, fate), 1 - rise]) for fate in FATES]
    cells = pd.DataFrame((0.03 + 2 * np.vstack(runs)) * random.lognormal(0, 0.3, (240, 5)))
    cells.columns, cells.index = list("ABCDE"), [f"cell{i}" for i in range(240)]
    order = pd.DataFrame(np.nan, cells.index, [f"fate {number}" for number in range(4)])
    for fate in range(4):
        order.iloc[60 * fate : 60 * (fate + 1), fate] = times
    return fit(cells, pseudotime=order, bins=12)


@pytest.mark.parametrize("seed", [2, 3])
def test_each_branch_comes_to_rest_at_its_own_fate_without_a_treatment(seed):
    model = branching(seed)
    assert not any(course.stimuli for course in model.courses)
    for number, fate in enumerate(FATES):
        rest = model.simulate(course=f"fate {number}", steady_state=True)[list("ABCDE")]
        assert list(rest.iloc[0] > 1) == [*fate, 0]
    assert model.record["findings"]["lost_fates"] == 0


def test_multiple_shooting_keeps_to_the_most_regulators():
    model = fit(waves(), max_regulators=3)
    assert model.record["findings"]["multiple_shooting"]
    assert np.count_nonzero(model.g, axis=1).max() <= 3
