"""What `infer` does around any method: options, ranking, limits, and the command."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.api.ranking import rank, within_fdr
from regulode.api.reading import ask
from regulode.cli import main
from regulode.synthetic import hill_network, time_series

QUICK = ["--method", "pfbnet", "--engine", "native", "--trees", "20"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    study = time_series(hill_network(20, seed=1), series=3)
    return study.write(tmp_path_factory.mktemp("study"))["expression"]


@pytest.mark.parametrize("top", [None, 1, 57, 10**6, "all"])
def test_ranking_is_a_stable_sort_without_self_edges(table, top):
    question = ask(table)
    scores = np.random.default_rng(0).integers(0, 6, (20, 20)).astype(np.float32)
    pairs = [(t, r) for t in range(20) for r in range(20) if t != r]
    pairs = sorted((p for p in pairs if top == "all" or scores[p]), key=lambda p: -scores[p])
    network = rank(question, {"score": scores.copy()}, top, None)
    expected = pairs[: None if top == "all" else top]
    assert list(zip(network.target, network.regulator, strict=True)) == expected


def test_fdr_keeps_the_longest_head():
    assert within_fdr(np.array([1, 0.95, 0.8, 0.5]), 0.1) == 3
    assert within_fdr(np.array([0.5]), 0.1) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "genie"}, "method must be one of"),
        ({"regulators": ["G1"], "targets": ["G1"]}, "G1 is the only regulator"),
        ({"method": "pfbnet", "regulators": ["G1"]}, "needs at least 2, and has 1"),
        ({"top": 0}, "top must be"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"weighting": "authors"}, "weighting is not an option of the method fused"),
        ({"regulator": ["G1"]}, "Did you mean regulators"),
        ({"thread": 1}, "Did you mean threads"),
        ({"hubs": "no"}, "hubs must be True or False"),
        ({"effort": True}, "effort must be a number"),
        ({"fdr": "0.1"}, "fdr must be a number"),
        ({"method": "iregard", "population": 7.5}, "population must be a whole number"),
        ({"method": "iregard", "prior": "known.tsv"}, "iregard cannot use a prior"),
        ({"method": "pfbnet", "fdr": 0.1}, "needs probabilities"),
        ({"method": "pfbnet", "trees": 2.5}, "trees must be a whole number"),
        ({"method": "pfbnet", "decay": float("nan")}, "decay must be from 0 to 1"),
    ],
)
def test_bad_options_are_named(table, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.infer(table, **options)


def test_findings_are_numbers_in_the_record_and_then_notes():
    study = time_series(hill_network(12, seed=1), series=3, knockouts=4)
    record = rg.infer(study.expression, knockouts=study.knockouts, method="pfbnet", trees=2).record
    expected = {"kind": "knockout", "regulators": 4, "against": "wild type"}
    assert record["findings"] == {"perturbations": [expected]}
    assert any("knockout of 4 regulators" in note for note in record["notes"])
    assert record["knocked_out"] == sorted(study.knockouts.iloc[:, 0])


def test_a_job_that_cannot_fit_is_refused(table, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(rg.InputError, match=r"of memory.*--regulators"):
        rg.infer(table)


def test_the_command_writes_what_python_returns(table, tmp_path):
    output = tmp_path / "edges.tsv"
    result = CliRunner().invoke(
        main, ["infer", str(table), "-o", str(output), "--top", "30", *QUICK]
    )
    assert "cut to the best 30" in result.stderr
    expected = rg.infer(table, method="pfbnet", engine="native", trees=20, top=30).edges
    pd.testing.assert_frame_equal(pd.read_csv(output, sep="\t"), expected, check_dtype=False)


def test_a_bad_output_is_refused_before_the_work(table, tmp_path):
    before = table.read_bytes()
    for output, message in [(tmp_path / "no" / "edges.tsv", "Cannot write"), (table, "an input")]:
        result = CliRunner().invoke(main, ["infer", str(table), "-o", str(output)])
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
        assert message in result.stderr
    assert table.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("engine", ["native", "xgboost"])
def test_ctrl_c_stops_a_run_and_keeps_the_old_output(table, tmp_path, engine):
    output = tmp_path / "edges.tsv"
    output.write_text("old")
    endless = ["--method", "pfbnet", "--engine", engine, "--trees", "1000000"]
    command = [sys.executable, "-m", "regulode", "infer", table, "-o", output, *endless]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any(line.startswith("Boosting:") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == 130
        assert "Traceback" not in process.stderr.read()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "regulode", "infer", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "click" in names
    assert not names & {"numpy", "pandas", "scipy", "xgboost", "matplotlib", "rich"}
