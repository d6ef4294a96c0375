"""iREGARD and REGARD as users call them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.cli import main
from regulode.model import Kinetics
from regulode.synthetic import PowerLawNetwork, power_law_network, power_law_series

QUICK = {"generations": 40, "refinement_generations": 10}


def signed(edges):
    signs = edges["sign"].map({"+": 1, "-": -1, 1: 1, -1: -1})
    return set(zip(edges["regulator"], edges["target"], signs, strict=True))


def in_order(model, genes):
    order = [model.genes.index(gene) for gene in genes]
    block = np.ix_(order, order)
    return model.alpha[order], model.beta[order], model.g[block], model.h[block]


@pytest.mark.parametrize("method", ["iregard", "regard"])
def test_signed_edges_are_recovered(method, network, table):
    assert signed(rg.infer(table, method=method).edges) == signed(network.gold)


@pytest.mark.parametrize(("genes", "mirnas", "least"), [(20, 0, 0.95), (10, 2, 0.85)])
def test_random_networks_are_recovered(genes, mirnas, least):
    data = power_law_series(power_law_network(genes, mirnas=mirnas, seed=1), seed=1)
    found, true = signed(rg.infer(data.expression, method="iregard").edges), signed(data.gold)
    assert 2 * len(found & true) / (len(found) + len(true)) >= least


def test_parameters_come_back_in_the_users_units(network, table):
    genes, truth = list(network.genes), network.kinetics
    units = np.logspace(-3, 4, len(genes))
    table[genes] *= units
    table["time"] = 60 * table["time"] + 15
    model = rg.fit(table, method="iregard", scale="linear")
    alpha, beta, g, h = in_order(model, genes)
    assert g == pytest.approx(truth.g, abs=0.06)
    assert h == pytest.approx(truth.h, abs=0.1)
    for rate, orders, true in (alpha, g, truth.alpha), (beta, h, truth.beta):
        at_rest = rate * np.prod(units**orders, axis=1)
        assert at_rest == pytest.approx(true * units / 60, rel=0.1)
    assert model.quality["error"].max() < 0.02
    assert model.coupled_error < 0.02


def test_only_regard_puts_a_regulator_on_degradation():
    g, h = [[0, 0, 0], [0, 0, 0], [0.8, 0, 0]], [[1, 0, 0], [0, 1.5, 0], [0, 0.9, 1]]
    network = PowerLawNetwork(("A", "B", "C"), Kinetics([1, 1, 2], [1, 1, 2], g, h))
    table = power_law_series(network).expression
    _, _, found_g, found_h = in_order(rg.fit(table, method="regard"), "ABC")
    assert np.hstack([found_g, found_h]) == pytest.approx(np.hstack([g, h]), abs=0.05)
    assert signed(rg.infer(table, method="regard").edges) == {("A", "C", 1), ("B", "C", -1)}
    assert np.count_nonzero(rg.fit(table, method="iregard").h) == 3


def test_gene_order_threads_and_other_targets_change_nothing(network, table):
    expected = rg.infer(table, method="iregard", threads=1, **QUICK).edges
    shuffled = table[["series", "time", *network.genes[::-1]]]
    assert rg.infer(shuffled, method="iregard", threads=3, **QUICK).edges.equals(expected)
    one = rg.infer(table, method="iregard", targets=["G2"], **QUICK).edges
    assert one.equals(expected[expected["target"] == "G2"].reset_index(drop=True))
    assert not rg.infer(table, method="iregard", seed=1, **QUICK).edges.equals(expected)


def test_runs_give_each_edge_a_frequency(network, table):
    edges = rg.infer(
        table, method="iregard", runs=4, generations=12, refinement_generations=0
    ).edges
    assert set(edges["frequency"]) <= {0.25, 0.5, 0.75, 1}
    assert edges["frequency"].min() < 1
    assert signed(edges[edges["frequency"] == 1]) <= signed(network.gold)
    assert "frequency" not in rg.infer(table, method="iregard", **QUICK).edges


def test_regulators_and_edges_limit_the_candidates(network, table):
    edges = rg.infer(table, method="iregard", regulators=["G1", "G4"], **QUICK).edges
    assert set(edges["regulator"]) == {"G1", "G4"}
    allowed = network.gold[1:]
    found = signed(rg.fit(table, method="iregard", edges=allowed).edges)
    assert found <= signed(allowed)
    assert len(found) >= len(allowed) - 1


def test_the_cap_on_the_in_degree_holds(table):
    edges = rg.infer(table, method="iregard", max_in_degree=1, **QUICK).edges
    assert edges["target"].is_unique


def test_uneven_times_unequal_series_and_gaps_are_used(network):
    times = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.8, 1.2, 2, 4])
    table = power_law_series(network, times=times, series=12).expression
    table.loc[[0, 12, 30, 31], "G1"] = np.nan
    table.loc[[9, 10, 50], "G3"] = np.nan
    found = rg.infer(table[:-3], method="iregard")
    assert signed(found.edges) == signed(network.gold)
    assert any("7 missing values are skipped" in note for note in found.record["notes"])
    assert rg.fit(table[:-3], method="iregard").quality["error"].max() < 0.1


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (5, {}, "has 4 time points to fit .* at least 5"),
        (None, {"population": 3}, "population must be a whole number from 4"),
        (None, {"crossover": 1.5}, "crossover must be above 0 and at most 1"),
        (None, {"threshold": float("nan")}, "threshold must be above 0"),
    ],
)
def test_what_cannot_work_is_refused(table, rows, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.infer(table[:rows], method="iregard", **options)


def test_too_many_regulators_are_refused_with_the_limit():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(8, 300))).add_prefix("G")
    with pytest.raises(rg.InputError, match=r"at most 200 candidate regulators .* 299"):
        rg.infer(table.assign(time=range(8)), method="iregard")


def test_the_commands_fit_save_and_infer(network, table, tmp_path):
    source, model, edges = (str(tmp_path / name) for name in ("x.csv", "model.json", "edges.tsv"))
    table.to_csv(source, index=False)
    for command, output in ("fit", model), ("infer", edges):
        flags = ["--method", "iregard", "--runs", "2", "--no-restarts", "-o", output]
        result = CliRunner().invoke(main, [command, source, *flags])
        assert result.exit_code == 0, result.output
    assert signed(rg.SSystem.load(model).edges) == signed(network.gold)
    assert pd.read_csv(edges, sep="\t")["frequency"].max() == 1
