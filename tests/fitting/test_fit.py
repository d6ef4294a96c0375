import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.api.fitting import edge_priors, gene_choice
from regulode.cli import main

fit = partial(rg.fit, validate=False)


def pairs(edges):
    return set(zip(edges["regulator"], edges["target"], strict=True))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("method", ["stepwise", "iregard", "regard"])
def test_every_method_keeps_to_the_given_edges(table, network, method):
    options = {} if method == "stepwise" else {"generations": 100, "refinement_generations": 50}
    model = fit(table, method=method, edges=network.gold[1:], **options)
    assert len(model.edges) > len(network.gold) / 2
    assert pairs(model.edges) <= pairs(network.gold[1:])
    assert model.record["method"] == method and model.quality["r2"].median() > 0.9


def test_a_ranked_list_is_cut_for_each_target(table, network):
    ranked = network.gold.assign(score=np.arange(len(network.gold), 0, -1.0))
    model = fit(table, edges=ranked, candidates=1)
    assert len(model.edges) and pairs(model.edges) <= pairs(ranked.drop_duplicates("target"))


def test_among_many_genes_the_candidates_are_inferred(table, network, monkeypatch):
    monkeypatch.setattr(edge_priors, "ALL_PAIRS_UP_TO", 3)
    model = fit(table, candidates=4)
    assert any("Ranking the edges" in line for line in model.record["notes"])
    assert len(pairs(model.edges) ^ pairs(network.gold)) <= 2


def test_genes_regulators_and_targets_cut_the_model(table, monkeypatch):
    monkeypatch.setattr(gene_choice, "MOST_GENES", 4)
    with pytest.raises(rg.InputError, match=r"would have 6.*--genes"):
        fit(table)
    assert sorted(fit(table, genes="g1, G3,G4").genes) == ["G1", "G3", "G4"]
    model = fit(table, regulators="G1,G2,G3", targets="G4")
    assert len(model.genes) == 4 and set(model.edges["target"]) <= {"G4"}
    with pytest.raises(rg.InputError, match=r"no gene named G11. Did you mean G1"):
        fit(table, genes=["G11", "G2"])


def test_a_held_out_series_is_predicted_and_never_seen(table):
    model = fit(table, hold_out="3")
    error, no_change = model.held_out.loc["3"]
    assert error < 0.1 * no_change and len(model.courses) == 7
    table.loc[table["series"] == 3, "G1"] *= 3
    assert np.array_equal(fit(table, hold_out="3").g, model.g)


def test_a_held_out_perturbation_is_predicted_and_never_seen(table, network):
    states = [network.kinetics.steady_state(1, factors) for factors in 1 - np.eye(6) / 2]
    knockdowns, hub = (
        pd.DataFrame(states, columns=network.genes),
        network.gold["regulator"].mode()[0],
    )
    knockdowns.insert(0, "knockdown", network.genes)
    model = fit(table, knockdowns=knockdowns, hold_out=hub)
    error, no_change = model.held_out.loc[hub]
    assert error < 0.2 * no_change
    others = knockdowns[knockdowns["knockdown"] != hub]
    np.testing.assert_allclose(fit(table, knockdowns=others).g, model.g, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold_out": "heat"}, "not a course, a condition or a perturbed gene"),
        ({"hold_out": "1,2,3,4,5,6,7,8"}, "no time course to fit"),
        ({"edges": pd.DataFrame({"regulator": ["x"], "target": ["y"]})}, "No gene of"),
        ({"generations": 5}, "not an option of the method stepwise"),
        ({"method": "fused"}, "one of stepwise"),
        ({"resamples": -1}, "resamples"),
    ],
)
def test_a_bad_option_is_named(table, options, message):
    with pytest.raises(rg.InputError, match=message):
        fit(table, **options)


def test_log_levels_give_the_linear_model_and_log_ratios_are_refused(table, network):
    genes = list(network.genes)
    logs = table.assign(**np.log2(table[genes] * 256))
    expected = fit(table).simulate(steady_state=True) * 256
    np.testing.assert_allclose(
        fit(logs, scale="log2").simulate(steady_state=True), expected, rtol=0.01
    )
    with pytest.raises(rg.InputError, match="log ratios"):
        fit(table.assign(**np.log2(table[genes])), scale="log2")


def test_bands_hold_the_truth_and_are_narrow(table, network):
    band = fit(table, resamples=12).bands(knockdown="G1", steady_state=True).set_index("gene")
    low, high = band.loc[list(network.genes), ["low", "high"]].to_numpy().T
    truth = network.kinetics.steady_state(1, [0.5, 1, 1, 1, 1, 1])
    assert ((low <= truth) & (truth <= high)).sum() >= 5
    assert (low < high).all() and (high < 1.4 * low).all()


def test_the_commands_fit_simulate_and_export(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.rename(columns={"G6": "=G6"}).to_csv("data.csv", index=False)
    result = run("fit", "data.csv", "-o", "model.json", "--resamples", 3)
    assert "dG1/dt = " in result.stderr and not result.stdout
    fields = json.loads((tmp_path / "model.json").read_text())
    assert fields["format_version"] == 1 and np.shape(fields["g"]) == (6, 6)
    model = rg.SSystem.load("model.json")

    run("simulate", "model.json", "-o", "a.tsv", "--knockout", "G1,G2", "--steady-state")
    found = pd.read_csv("a.tsv", sep="\t")
    assert "'=G6" in found
    np.testing.assert_allclose(found, model.simulate(["G1", "G2"], steady_state=True))

    run(
        "simulate",
        "model.json",
        "-o",
        "b.csv",
        "--start",
        "a.tsv",
        "--until",
        3,
        "--bands",
        "c.tsv",
    )
    trajectory = pd.read_csv("b.csv")
    np.testing.assert_allclose(trajectory.iloc[0], [0, *found.iloc[0]])
    assert trajectory["time"].iloc[-1] == 3 and len(pd.read_csv("c.tsv", sep="\t")) == 6 * 101

    run("simulate", "model.json", "-o", "d.tsv", "--screen", "G3")
    np.testing.assert_allclose(pd.read_csv("d.tsv", sep="\t")["G3"], model.screen("G3")["G3"])
    run("export", "model.json", "-o", "model.xml")
    assert '<species id="G1"' in (tmp_path / "model.xml").read_text()

    for wrong in ["--knockout", "nope"], ["--screen", "all", "--until", 2], ["--bands", "e.tsv"]:
        assert run("simulate", "model.json", "-o", "e.tsv", *wrong).exit_code == 2
    assert run("simulate", "model.json", "-o", "model.json").exit_code == 2
    assert not (tmp_path / "e.tsv").exists()
