import json
from dataclasses import replace

import libsbml
import numpy as np
import pandas as pd
import pytest
import roadrunner

from regulode import InputError, SSystem
from regulode.model import Observed, Refit, Stimulus

MINIMAL = {"format_version": 1, "genes": ["A"], "alpha": [2], "beta": [1], "g": [[0]], "h": [[1]]}


def test_a_saved_model_loads_whole(circuit, tmp_path):
    levels = np.array([[1, 2, np.nan, 4], [1, 1, 1, 1]])
    quality = {"error": 0.1, "r2": 0.9, "coupled_error": np.nan}
    stimuli = Stimulus(0, 3.0, 1.0), Stimulus(3, 0.5)
    model = replace(
        circuit,
        time_unit="min",
        quality=pd.DataFrame(quality, index=list(circuit.genes)),
        held_out=pd.DataFrame({"error": 0.1, "no_change_error": 0.4}, index=["heat"]),
        courses=(
            Observed("cold", np.array([1.0, 3]), levels, np.ones(4), {"B": 0.0}, "", stimuli),
        ),
        resamples=(Refit(circuit.kinetics, (stimuli,)),),
        record={"seed": 3},
    )
    model.save(tmp_path / "model.json")
    loaded = SSystem.load(tmp_path / "model.json")
    assert repr(loaded) == repr(model)
    assert loaded.record == {"seed": 3}
    np.testing.assert_array_equal(loaded.courses[0].levels, levels)
    assert loaded.bands(course="cold").equals(model.bands(course="cold"))
    replay = loaded.replay(loaded.courses[0])
    assert replay.iloc[0].tolist() == [1, 1, 0, 1, 1]
    assert replay.equals(model.replay(model.courses[0]))


def test_a_model_can_be_written_by_hand(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(MINIMAL), encoding="utf-8-sig")
    assert SSystem.load(tmp_path / "m.json").simulate(steady_state=True)["A"][0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("regulator\ttarget", "not JSON"),
        ("[1]", "no format_version"),
        ('{"format_version": 1}', "lacks the field 'genes'"),
        (MINIMAL | {"format_version": 2}, "Upgrade"),
        (MINIMAL | {"g": [[0, 1]]}, "g must have the shape"),
        (MINIMAL | {"alpha": [None]}, "alpha must be finite"),
        (MINIMAL | {"beta": [-1]}, "beta must be finite and at least 0"),
        (MINIMAL | {"genes": ["A", "A"]}, "listed twice"),
        (MINIMAL | {"start": [1, 2]}, "start must hold 1"),
    ],
)
def test_a_bad_model_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "m.json").write_text(text if isinstance(text, str) else json.dumps(text))
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        SSystem.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("genes", "ids"),
    [
        (("A", "cell", "alpha_A", "regulode_model"), ["A", "cell", "alpha_A", "regulode_model"]),
        (("a-b", "a_b", '<b>&"\x01', "1é"), ["a_b_", "a_b", "_b____", "_1_"]),
    ],
)
def test_sbml_is_valid_and_runs_to_the_same_trajectory(circuit, tmp_path, genes, ids):
    stimuli = Stimulus(0, 4.0, 2.25), Stimulus(2, 0.5)
    course = Observed("heat", np.arange(2.0), np.ones((2, 4)), circuit.start, stimuli=stimuli)
    model = replace(circuit, genes=genes, time_unit="wk", courses=(course,))
    model.export(tmp_path / "model.xml")
    document = libsbml.readSBMLFromFile(str(tmp_path / "model.xml"))
    document.checkConsistency()
    found = [document.getError(i) for i in range(document.getNumErrors())]
    assert [
        e.getMessage()
        for e in found
        if (
            e.getCategory() != libsbml.LIBSBML_CAT_UNITS_CONSISTENCY
            and e.getCategory() != libsbml.LIBSBML_CAT_MODELING_PRACTICE
        )
        or e.isError()
    ] == []
    assert document.getModel().getUnitDefinition(0).getUnit(0).getMultiplier() == 7 * 24 * 3600
    species = document.getModel().getListOfSpecies()
    assert [s.getId() for s in species] == ids
    assert [s.getName() for s in species] == [gene.replace("\x01", "\ufffd") for gene in genes]

    runner = roadrunner.RoadRunner(str(tmp_path / "model.xml"))
    np.testing.assert_allclose(runner.simulate(0, 10, 101), model.simulate(), rtol=1e-3)
    runner.reset()
    runner[f"factor_{ids[1]}"], runner[ids[1]] = 0, 0
    np.testing.assert_allclose(runner.simulate(0, 10, 101), model.simulate([genes[1]]), 1e-3, 1e-9)
