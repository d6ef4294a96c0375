"""What users stored with each release still opens. The folders hold that release's own output."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.io.networks import read_network

FIRST = Path(__file__).parent / "0.1.0"


def infer(folder, **options):
    """The last bits of normalised counts depend on the CPU, so they are those of the release."""
    study = rg.read(FIRST / "expression.tsv", samples=FIRST / "samples.tsv")
    values = np.load(FIRST / "study_values.npy")
    np.testing.assert_allclose(study.values, values, rtol=1e-13)
    study = replace(study, values=values)
    return rg.infer(study, regulators=FIRST / "regulators.txt", checkpoint=folder, **options)


def test_the_checkpoint_of_an_unchanged_method_resumes(tmp_path, capsys):
    folder = shutil.copytree(FIRST / "checkpoint_pfbnet", tmp_path / "blocks")
    infer(folder, method="pfbnet", engine="native").write(tmp_path / "edges.tsv")
    assert "24 of 24 targets are in the checkpoint" in capsys.readouterr().err
    found, expected = (
        pd.read_csv(path, sep="\t") for path in (tmp_path / "edges.tsv", FIRST / "pfbnet_edges.tsv")
    )
    pd.testing.assert_frame_equal(found, expected)


def test_the_checkpoint_of_a_changed_method_starts_afresh_and_spares_other_files(tmp_path, capsys):
    folder = shutil.copytree(FIRST / "checkpoint_fused", tmp_path / "blocks")
    others = [folder / name for name in ("edges.tsv", "round-trip.npz", "round-1-targets-a.npz")]
    for path in others:
        path.write_text("mine")
    expected = infer(None).edges

    assert infer(folder).edges.equals(expected)
    said = capsys.readouterr().err
    assert "starts afresh" in said
    assert "are in the checkpoint" not in said
    assert [path.read_text() for path in others] == ["mine"] * 3

    assert infer(folder).edges.equals(expected)
    said = capsys.readouterr().err
    assert "starts afresh" not in said
    assert "are in the checkpoint" in said


def test_another_method_or_an_earlier_release_does_not_clear_a_checkpoint(tmp_path):
    folder = shutil.copytree(FIRST / "checkpoint_pfbnet", tmp_path / "blocks")
    with pytest.raises(rg.InputError, match="method was infer pfbnet"):
        infer(folder)
    manifest = json.loads((folder / "checkpoint.json").read_text())
    manifest["job"]["revision"] = 99
    (folder / "checkpoint.json").write_text(json.dumps(manifest))
    with pytest.raises(rg.InputError, match="later release"):
        infer(folder, method="pfbnet", engine="native")
    assert len(list(folder.glob("*.npz"))) == 1


def test_an_edge_list_opens_with_its_record(tmp_path):
    network = read_network(FIRST / "edges.tsv")
    assert network.record == json.loads((FIRST / "edges.tsv.run.json").read_text())["run"]
    expected = pd.read_csv(FIRST / "edges.tsv", sep="\t")
    pd.testing.assert_frame_equal(network.edges, expected, check_dtype=False)


def test_a_model_predicts_what_it_did():
    model = rg.SSystem.load(FIRST / "model.json")
    expected = pd.read_csv(FIRST / "knockout_G5_G23.tsv", sep="\t").iloc[0]
    found = model.simulate(knockout=["G5", "G23"], steady_state=True)
    np.testing.assert_allclose(found[expected.index].to_numpy().ravel(), expected, rtol=1e-5)
