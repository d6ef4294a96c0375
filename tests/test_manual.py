"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from regulode.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def regulode(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def run_examples(page):
    """Run a page's Python and its ``regulode`` commands, in order."""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for words in (shlex.split(line, comments=True) for line in code.splitlines()):
            if words[:1] == ["regulode"]:
                regulode(*words[1:])
    return names


def test_the_tutorial_finds_the_network_and_predicts_a_knockout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples(ROOT / "docs" / "tutorial.md")
    scores = names["rg"].score("edges.tsv", "gold.tsv")
    assert scores.aupr > 2 * scores.chance
    for written in (
        "regulators.png",
        "sure.graphml",
        "knockout.tsv",
        "bands.tsv",
        "report.html",
        "knockout.png",
    ):
        assert (tmp_path / written).stat().st_size > 500


def test_the_readme_runs_in_the_demo_folder(tmp_path, monkeypatch):
    regulode("demo", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert len(run_examples(ROOT / "README.md")["network"]) > 0


def test_the_example_for_users_of_other_tools():
    assert set(run_examples(ROOT / "docs" / "migrating.md")["edges"].target) == {"A", "B", "C"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    written = set(re.findall(r"--[\w-]+", manual))
    options = [p for c in main.commands.values() for p in c.params if isinstance(p, click.Option)]
    assert [p.name for p in options if written.isdisjoint(p.opts + p.secondary_opts)] == []
