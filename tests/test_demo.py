import pandas as pd
from click.testing import CliRunner

import regulode as rg
from regulode.cli import main


def demo(folder):
    return CliRunner().invoke(main, ["demo", str(folder)])


def test_the_demo_runs_every_step_and_replaces_only_its_own_files(tmp_path):
    folder = tmp_path / "my demo"
    for _ in range(2):
        result = demo(folder)
        assert result.exit_code == 0, result.output
    scores = rg.score(folder / "edges.tsv", gold=folder / "gold.tsv")
    assert scores.aupr > 2 * scores.chance
    assert (pd.read_csv(folder / "differences.tsv", sep="\t")["q"] < 0.05).any()
    genes = rg.SSystem.load(folder / "model.json").genes
    assert set(pd.read_csv(folder / "double.tsv", sep="\t")) == {"time", *genes}
    assert "<sbml" in (folder / "model.xml").read_text()
    assert "Predicted knockouts" in (folder / "report.html").read_text(encoding="utf-8")

    (folder / "samples.tsv").write_text("mine")
    result = demo(folder)
    assert (result.exit_code, (folder / "samples.tsv").read_text()) == (2, "mine")


def test_the_demo_keeps_out_of_a_folder_of_real_data(tmp_path):
    (tmp_path / "expression.tsv").write_text("mine")
    assert "would replace" in demo(tmp_path).output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert demo(tmp_path / "expression.tsv").exit_code == 2
