"""A run that is killed continues, and a folder is never mixed with another job's."""

import json
import subprocess
import sys
import time

import pandas as pd
import pytest

import regulode as rg

PFBNET = {"method": "pfbnet", "engine": "native", "trees": 10}


def test_every_method_resumes_and_redoes_torn_blocks(tiny, each_method, tmp_path):
    expected = rg.infer(tiny, **each_method).edges
    assert rg.infer(tiny, checkpoint=tmp_path, **each_method).edges.equals(expected)
    torn, flipped, *whole = sorted(tmp_path.glob("*.npz"))
    torn.write_bytes(torn.read_bytes()[:-40])
    content = bytearray(flipped.read_bytes())
    content[190] ^= 0xFF
    flipped.write_bytes(content)
    written = [path.stat().st_mtime_ns for path in whole]

    assert rg.infer(tiny, checkpoint=tmp_path, **each_method).edges.equals(expected)
    assert flipped.read_bytes() != content
    assert [path.stat().st_mtime_ns for path in whole] == written


def test_a_killed_command_gives_the_same_file(many_blocks, tmp_path):
    table, options = many_blocks
    folder, output, expected = tmp_path / "blocks", tmp_path / "edges.tsv", tmp_path / "whole.tsv"
    command = [sys.executable, "-m", "regulode", "infer", table, "-o", output, "--threads", "1"]
    command += ["--checkpoint", folder, *(f"--{name}={value}" for name, value in options.items())]
    for stored in (1, 4):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while len(list(folder.glob("*.npz"))) < stored and process.poll() is None:
                time.sleep(0.002)
            process.kill()
    assert not output.exists()
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "targets are in the checkpoint" in resumed.stderr
    rg.infer(table, **options).write(expected)
    assert output.read_bytes() == expected.read_bytes()


def test_other_data_options_or_versions_are_refused(tiny, tmp_path):
    rg.infer(tiny, checkpoint=tmp_path, **PFBNET)
    rg.infer(tiny.iloc[:, ::-1], checkpoint=tmp_path, top=5, threads=1, **PFBNET)
    changed = tiny.copy()
    changed.iloc[3, 4] *= 1 + 1e-15  # As another kind of CPU might round it.
    rg.infer(changed, checkpoint=tmp_path, **PFBNET)
    changed.iloc[3, 4] *= 1 + 1e-6
    for expression, options, reason in [
        (changed, {}, "other data"),
        (tiny, {"targets": list(tiny.columns[2:5])}, "other data"),
        (tiny, {"decay": 0.5}, "decay was 0.45, and is now 0.5"),
        (tiny, {"seed": 7}, "seed was 0, and is now 7"),
    ]:
        with pytest.raises(rg.InputError, match=reason):
            rg.infer(expression, checkpoint=tmp_path, **PFBNET, **options)

    manifest = tmp_path / "checkpoint.json"
    for content, reason in [(json.dumps({"format_version": 99}), "version 99"), ("[", "damaged")]:
        manifest.write_text(content)
        with pytest.raises(rg.InputError, match=reason):
            rg.infer(tiny, checkpoint=tmp_path, **PFBNET)
    manifest.unlink()
    with pytest.raises(rg.InputError, match=r"no checkpoint\.json"):
        rg.infer(tiny, checkpoint=tmp_path, **PFBNET)


def test_a_prior_that_differs_only_in_an_unmeasured_regulator_is_refused(tiny, tmp_path):
    def prior(*targets):
        return pd.DataFrame({"regulator": ["G1", "AP1"], "target": targets})

    rg.infer(tiny, prior=prior("G2", "G3"), checkpoint=tmp_path, **PFBNET)
    rg.infer(tiny, prior=prior("G2", "G3")[::-1], checkpoint=tmp_path, **PFBNET)
    with pytest.raises(rg.InputError, match="other data"):
        rg.infer(tiny, prior=prior("G2", "G4"), checkpoint=tmp_path, **PFBNET)


def test_a_fit_resumes(tiny, tmp_path):
    expected = rg.fit(tiny, resamples=2, checkpoint=tmp_path).equations()
    *kept, lost = sorted(tmp_path.glob("*.npz"))
    lost.unlink()
    written = [path.stat().st_mtime_ns for path in kept]
    assert rg.fit(tiny, resamples=2, checkpoint=tmp_path).equations() == expected
    assert [path.stat().st_mtime_ns for path in kept] == written
    with pytest.raises(rg.InputError, match="checkpoint folder"):
        rg.infer(tiny, checkpoint=tmp_path)
