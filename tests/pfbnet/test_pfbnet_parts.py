"""Each part of PFBNet, on a small study in which the answer depends on it."""

import numpy as np
import pandas as pd
import pytest

import regulode as rg

GENES = [f"G{i}" for i in range(8)]


def noise(rows, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(GENES))), columns=GENES)


def infer(table, **options):
    """The edges into G0, by regulator. ``table`` is one course, unless it has its own times."""
    table = table if "time" in table else table.assign(time=range(len(table)))
    options = {"method": "pfbnet", "engine": "native", "trees": 100, "scale": "log2", **options}
    return rg.infer(table, targets=["G0"], top="all", **options).edges.set_index("regulator")


def test_a_regulator_acts_through_its_earlier_levels():
    table = noise(200)
    table["G0"] = table["G1"].shift(2, fill_value=0) + table["G2"] + 0.1 * table["G0"]
    assert infer(table, decay=1.0).index[0] == "G1"
    assert infer(table, decay=1.0).score["G1"] > 1.5 * infer(table, lags=1).score["G1"]


def test_a_gene_is_not_explained_by_its_own_past():
    table = noise(200)
    table["G0"] = table["G0"].cumsum()
    assert np.linalg.norm(infer(table).score) == pytest.approx(1)


def test_the_sign_is_of_what_the_targets_own_past_leaves():
    """G1 follows the slow G0 and represses it, so the two correlate positively."""
    table = noise(400)
    shocks, levels = table.to_numpy(), table.to_numpy().copy()
    for time in range(1, len(table)):
        levels[time, 0] = 1.25 * levels[time - 1, 0] - 0.3 * levels[time - 1, 1] + shocks[time, 0]
        levels[time, 1] = levels[time, 0] + 2 * shocks[time, 1]
    table[:] = levels
    assert table["G0"].corr(table["G1"].shift(1)) > 0.5
    assert infer(table, lags=1).sign["G1"] == -1


def test_counts_are_compared_as_logarithms():
    table = noise(60)
    table["G0"] += table["G1"].shift(1, fill_value=0)
    counts = np.exp2(2 * table + 8).round()
    study = rg.read(counts.assign(time=range(60)), scale="counts")
    logs = np.log2(study.to_frame() + 1).assign(time=study.times)
    options = {"method": "pfbnet", "engine": "native", "trees": 50}
    pd.testing.assert_frame_equal(
        rg.infer(study, **options).edges, rg.infer(logs, scale="log2", **options).edges
    )


@pytest.mark.parametrize(("change", "sign"), [(-12, 1), (12, -1)])
@pytest.mark.parametrize("kind", ["knockouts", "knockdowns"])
def test_a_clear_response_lifts_an_edge_and_decides_its_sign(kind, change, sign):
    table = noise(60)
    last = infer(table).index[-1]
    experiments = 0.5 * noise(len(GENES), seed=1).set_axis(GENES).rename_axis("perturbed")[1:]
    experiments.loc[last, "G0"] = change
    found = infer(table, **{kind: experiments.reset_index()})
    assert (found.index[0], found.sign[last]) == (last, sign)


@pytest.mark.parametrize(("genotype", "sign"), [("G5:0", -1), ("G5:2", 1)])
def test_a_perturbed_course_is_compared_with_wild_type_at_the_same_time(genotype, sign):
    """G0 climbs in both courses, and so ends above its resting level even when it is held back."""
    table = 0.1 * noise(60)
    table = table.assign(time=np.tile(range(30), 2), series=np.repeat([1, 2], 30))
    table = table.assign(perturbed=np.repeat(["", genotype], 30))
    table["G0"] += 0.3 * table["time"]
    for shift in (2, -2):
        moved = table.assign(G0=table["G0"] + np.repeat([0, shift], 30))
        assert infer(moved).sign["G5"] == sign * np.sign(shift)


def test_a_prior_multiplies_its_strongest_edges_by_the_factor():
    table = noise(60)
    prior = pd.DataFrame({"regulator": ["G1", "G2"], "target": "G0", "weight": [8, 4]})
    factors = infer(table, prior=prior, prior_factor=5).score / infer(table).score
    np.testing.assert_allclose(factors[["G1", "G2", "G3"]], [5, 3, 1], rtol=1e-5)


def test_a_missing_regulator_takes_the_level_between_its_neighbours():
    table = noise(60)
    table.loc[29:31, "G1"] = [2, 3, 4]
    table["G0"] += 2 * table["G1"].shift(1, fill_value=0)
    gapped = table.copy()
    gapped.loc[30, "G1"] = np.nan
    pd.testing.assert_frame_equal(infer(gapped), infer(table))
