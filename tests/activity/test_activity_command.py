"""The command, its files and its refusals, single cells, and the manual's page."""

import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.cli import main
from regulode.methods.activity import per_cell

STUDY = "activity expression.tsv --samples samples.tsv --prior prior.tsv"


@pytest.fixture
def run(truth, tmp_path, monkeypatch):
    truth.data.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield lambda line: CliRunner().invoke(main, line, catch_exceptions=False)
    plt.close("all")


def test_the_files_hold_the_result(run, truth, result):
    assert run(f"{STUDY} -o r.tsv --scores s.csv.gz --courses c.tsv").exit_code == 0
    pd.testing.assert_frame_equal(
        pd.read_csv("r.tsv", sep="\t"), result.summary, atol=0.01, check_dtype=False
    )
    scores = pd.read_csv("s.csv.gz", index_col=0)
    assert set(scores.columns) == set(truth.data.expression.columns)
    np.testing.assert_allclose(scores, result.scores.T, atol=0.01)
    courses = pd.read_csv("c.tsv", sep="\t")
    assert len(courses) == 8 * len(result.summary) and (courses["low"] <= courses["change"]).all()
    assert (result.errors > 0).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("activity expression.tsv --samples samples.tsv -o r.tsv", "Give --prior"),
        (f"{STUDY} -o r.tsv --between wildtype", "two of these, with a comma between them: mutant"),
        (f"{STUDY} -o r.tsv --between mutant,mutant", "two different conditions"),
        (f"{STUDY} -o r.tsv --min-targets 999", "No regulator of the prior has 999"),
        (f"{STUDY} -o r.tsv --regulators A,B", "None of the regulators"),
        (f"{STUDY} -o r.tsv --scores r.tsv", "two outputs"),
        (f"{STUDY} -o r.tsv --scores expression.tsv", "is an input"),
        (f"{STUDY} -o r.tsv --plot r.gif", "Cannot draw"),
        (f"{STUDY} -o r.h5ad", "only if the input is one"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(run, line, message):
    refused = run(line)
    assert refused.exit_code == 2 and message in refused.output and not list(Path().glob("r.*"))


def test_names_are_no_formulas_and_a_list_changes_no_score(run, truth, study, result):
    first = truth.onsets.index[0]
    truth.data.prior.replace({"regulator": {first: "=1+1"}}).to_csv(
        "prior.tsv", sep="\t", index=False
    )
    run(f"{STUDY} -o r.tsv")
    assert "\n'=1+1\t" in Path("r.tsv").read_text()
    alone = rg.activity(study, truth.data.prior, regulators=[first])
    pd.testing.assert_frame_equal(alone.scores, result.scores[[first]])


def test_inferred_regulons_are_tested_only_on_other_samples(run, truth):
    sheet = truth.data.samples
    first, second = (
        rg.read(truth.data.expression[part["sample"]], samples=part)
        for _, part in sheet.groupby("condition")
    )
    lists = {"regulators": truth.onsets.index[:3], "targets": first.genes[:40]}
    network = rg.infer(first, method="pfbnet", trees=5, threads=1, **lists)
    network.write("edges.tsv")
    bare = network.edges.assign(probability=network.edges["score"])
    for study, prior in [(first, network), (first, "edges.tsv"), (second, bare)]:
        summary = rg.activity(study, prior).summary
        assert summary["q"].isna().all() and summary["peak"].notna().all()
    assert rg.activity(second, "edges.tsv").summary["q"].notna().all()


def test_the_heat_map_is_in_order_of_onset_and_courses_are_overlaid(truth, result):
    ax = rg.plot.activity_heatmap(result, "wildtype", top=6)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels == [f"{name} *" for name in truth.onsets.sort_values().index]
    ax = rg.plot.activity_course(result, truth.lost[0])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["mutant", "wildtype"]
    mutant, wild = (np.ptp(line.get_ydata()) for line in ax.lines[1:])
    assert wild > 4 * mutant and len(ax.collections) == 2
    with pytest.raises(rg.InputError, match="no condition named heat"):
        rg.plot.activity_heatmap(result, "heat")
    plt.close("all")


def test_cells_get_activities_and_each_branch_a_course(truth, cells):
    before, rising = cells.X.copy(), truth.onsets.index[0]
    view = rg.annotate(cells, truth.data.gold)
    scores, left = cells.obsm["regulode_activity"], cells.obs["branch"] == "left"
    assert (before != cells.X).nnz == 0 and list(view.var_names) == list(scores.columns)
    assert scores[rising][left].corr(cells.obs["dpt_pseudotime"][left]) > 0.7
    summary = cells.uns["regulode"]["summary"].query("q < 0.05")
    assert summary[["regulator", "condition"]].to_numpy().tolist() == [
        [rising, "dpt_pseudotime left"]
    ]


def test_depth_is_no_activity(cells):
    common = cells.var_names[np.argsort(cells.X.sum(axis=0).A1)[300:400]]
    rg.annotate(cells, pd.DataFrame({"regulator": "R", "target": common}))
    depth = np.log(cells.obs["depth"])
    assert abs(cells.obsm["regulode_activity"]["R"].corr(depth)) < 0.3


def test_every_layout_and_size_of_chunk_gives_the_same_activities(truth, cells, monkeypatch):
    del cells.obs["dpt_pseudotime"]
    expected = rg.annotate(cells, truth.data.prior).X
    monkeypatch.setattr(per_cell, "_CELLS_AT_ONCE", 77)
    counts = cells.X.toarray()
    logs = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4)
    for matrix in (cells.X.astype(int), cells.X.tocsc(), counts, logs):
        cells.layers["other"] = matrix
        found = rg.annotate(cells[:, ::-1].copy(), truth.data.prior, layer="other").X
        np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.filterwarnings("ignore")
def test_the_manual_runs_with_scanpy(run, cells, truth):
    scanpy = pytest.importorskip("scanpy")
    cells.write_h5ad("cells.h5ad")
    page = (Path(__file__).parents[2] / "docs" / "activity.md").read_text()
    names = {}
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            assert all(run(shlex.split(line)[1:]).exit_code == 0 for line in code.splitlines())
    assert names["strongest"] == truth.onsets.index[0] == plt.gcf().axes[0].get_title()
    assert Path("regulators.png").stat().st_size > 10_000
    copy, annotated = scanpy.read_h5ad("annotated.h5ad"), names["cells"]
    assert (copy.X != cells.X).nnz == 0
    pd.testing.assert_frame_equal(*(each.obsm["regulode_activity"] for each in (copy, annotated)))
    assert len(copy.uns["regulode"]["courses"]) == len(annotated.uns["regulode"]["courses"]) > 0
    annotated.write_h5ad("again.h5ad")
