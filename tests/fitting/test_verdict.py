"""Cross-validation, and how its verdicts reach the user."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.api.fitting import validation
from regulode.api.fitting.agreement import disagreement
from regulode.cli import main
from regulode.model import Fit, Kinetics
from regulode.synthetic.ssystem import power_law_series


@pytest.fixture(scope="module")
def model(network):
    """The gene `stray` is given a regulator, though it is only noise about a level of its own."""
    table = power_law_series(network, series=9, noise=0.02, seed=1).expression
    table["stray"] = np.random.default_rng(0).lognormal(0, 0.2, len(table))
    given = pd.concat([network.gold, pd.DataFrame({"regulator": ["G1"], "target": ["stray"]})])
    return rg.fit(
        table, edges=given[["regulator", "target"]], scale="linear", resamples=2, saturation=False
    )


def test_genes_that_are_predicted_pass_and_noise_does_not(model, network):
    assert set(model.validation.passed) == set(network.gold["target"])
    assert model.validation.tested_on == "9 courses"
    assert model.validation.genes.loc["stray", "error"] > 0.15
    assert repr(model).startswith(
        "Tested on unseen data (9 courses), the model predicts 6 of its 7"
    )


def test_notes_of_refits_stay_out_of_the_record(network):
    table = power_law_series(network, series=4, noise=0.02).expression
    table.loc[[1, 12, 13, 25], "G1"] = np.nan
    quick = {"generations": 20, "refinement_generations": 10}
    notes = rg.fit(table, method="iregard", resamples=1, scale="linear", **quick).record["notes"]
    assert sum("missing values are skipped" in line for line in notes) == 1


def folds_of(study):
    """The study that each refit is given, and the result of a method that knows no regulation."""
    size, seen = len(study.genes), []
    still = Fit(Kinetics(np.ones(size), np.ones(size), np.eye(size)[::-1] / 9, np.eye(size)), ())

    def refit(reduce):
        seen.append(reduce(study))
        return still

    return seen, validation.validate(study, still, refit)


def test_each_course_and_each_perturbed_gene_is_hidden_from_one_refit(table, network):
    states = pd.DataFrame(np.full((6, 6), 1.1), columns=network.genes)
    states.insert(0, "perturbed", network.genes)
    study = rg.read(table, knockdowns=states, knockouts=states, scale="linear")
    seen, found = folds_of(study)
    assert sum(len(part.courses) for part in seen) == 2 * 8
    perturbed = [{p.gene for each in part.perturbations for p in each} for part in seen]
    assert all(sum(gene in genes for genes in perturbed) == 2 for gene in network.genes)
    assert found.tested_on == "the perturbations of 6 genes and 8 courses" and not found.passed


def test_repeats_of_one_course_are_tested_on_late_times(table, network):
    first = table[table["series"] == 1]
    repeats = pd.concat([first.assign(series=n, G1=first["G1"] * (1 + n / 99)) for n in range(3)])
    (seen,), found = folds_of(rg.read(repeats, scale="linear"))
    late = seen.times > np.unique(seen.times)[-4]
    assert np.isnan(seen.values[late]).all() and np.isfinite(seen.values[~late]).all()
    assert found.tested_on == "late times"


def test_a_study_that_is_too_small_says_so(table):
    assert "too small to test" in repr(rg.fit(table[:5], scale="linear"))


def test_a_gene_fails_if_refits_disagree_on_its_knockouts():
    """A and B are twins, so either predicts C, but their knockouts differ."""
    by_a, by_b = (np.outer([0, 0, 1], np.eye(3)[twin]) for twin in (0, 1))
    first, second = (
        Kinetics(np.ones(3), np.ones(3), g, np.eye(3), floor=0.1) for g in (by_a, by_b)
    )
    times = np.linspace(0, 4, 9)
    runs = np.vstack([first.trajectory([x, x, 1], times) for x in (0.2, 3, 5)])
    study = rg.read(pd.DataFrame(runs).assign(time=np.tile(times, 3)), scale="linear")
    study = replace(study, genes=tuple("ABC"), values=study.to_frame()[list("012")].to_numpy())
    assert disagreement(study, first, [second])[2] == pytest.approx(2)
    for refit, verdict in (first, "passes"), (second, "fails"):
        found = validation.validate(study, Fit(first, ()), lambda _, k=refit: Fit(k, ()))
        assert list(found.genes["verdict"]) == ["unregulated", "unregulated", verdict]


def test_the_verdict_is_stored_and_stands_beside_every_prediction(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    genes = model.validation.genes.copy()
    genes.loc["G2", "verdict"] = "fails"
    model = replace(model, validation=replace(model.validation, genes=genes))
    model.save("model.json")
    pd.testing.assert_frame_equal(rg.SSystem.load("model.json").validation.genes, genes)
    assert model.simulate().attrs["verdict"]["G2"] == "fails"
    assert set(model.bands().query("gene == 'G2'")["verdict"]) == {"fails"}
    for gene, share in ("G2", 0), ("G3", 1):
        assert set(model.screen(gene)["validated"].dropna()) == {share}
    result = CliRunner().invoke(main, ["simulate", "model.json", "-o", "a.tsv", "--knockout", "G1"])
    assert "predicts 5 of its 7 genes" in result.stderr and "relied on: G2" in result.stderr
    rg.report(model.edges, "report.html", model=model)
    page = (tmp_path / "report.html").read_text()
    assert "predicts 5 of its 7 genes" in page and "<figcaption>Passed the test" in page
