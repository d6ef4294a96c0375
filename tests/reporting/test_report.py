import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.cli import main
from regulode.methods import METHODS
from regulode.reporting import figures
from regulode.synthetic import planted_response

MARKUP = ["</script><script>console.log(1)</script>", "<img src=x>", 'a&b"c', "<!--", "{{ 1 }}"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a report, and afterwards checks that it was silent and asked for nothing."""
    page, messages, requests = browser.new_page(offline=True), [], []
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", lambda error: messages.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    assert messages == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.close()


def column(page, name):
    place = page.locator("#edge-table th").all_inner_texts().index(name) + 1
    return page.locator(f"#edge-table td:nth-child({place})").all_text_contents()


def test_a_full_report_from_files(small, tmp_path, visit, monkeypatch):
    data, study, network, model = small
    monkeypatch.chdir(tmp_path)
    data.write(".")
    network.write("edges.tsv")
    model.save("model.json")
    command = "report edges.tsv --model model.json --gold gold.tsv -o report.html"
    assert CliRunner().invoke(main, command).exit_code == 0
    page = visit(tmp_path / "report.html")
    for section in ("network", "regulators", "courses", "accuracy", "model"):
        widths = page.locator(f"#{section} img").evaluate_all("a => a.map(i => i.naturalWidth)")
        assert min(widths) > 100
    assert f"{rg.score(network, data.gold).aupr:.3f}" in page.inner_text("#accuracy")
    assert "probability: that the edge is real" in page.inner_text("#edges")
    assert model.equations()[0] in page.text_content("#model")
    for fact in (*study.notes, "seed = 0", f"regulode {rg.__version__}", "Chowdhury AR"):
        assert fact in page.inner_text("#methods")


def test_search_sort_and_pages(tmp_path, visit):
    targets = [f"G{i}" for i in range(1, 31)]
    edges = pd.DataFrame({"regulator": ["Hub"] * 29 + ["G1"], "target": targets})
    page = visit(rg.report(edges.assign(score=range(30, 0, -1)), tmp_path / "report.html"))
    assert "method are not known" in page.inner_text("#methods")
    assert column(page, "target") == targets[:25]
    page.click("#next")
    assert column(page, "target") == targets[25:]
    page.fill("#search", "g3")
    assert column(page, "target") == ["G3", "G30"]
    page.fill("#search", "")
    page.click("#edge-table th:has-text('target')")
    assert column(page, "target") == targets[:25]
    page.click("#edge-table th:has-text('score')")
    page.click("#edge-table th:has-text('score')")
    assert column(page, "score") == [str(score) for score in range(1, 26)]
    page.click("#regulators th button:text-is('G1')")
    assert column(page, "target") == ["G30", "G1"]
    page.select_option("#role", "regulator")
    assert column(page, "target") == ["G30"]


def test_names_stay_text(tmp_path, visit):
    count = len(MARKUP)
    columns = {"score": np.ones(count), "sign": np.ones(count, np.int8)}
    columns[MARKUP[1]] = np.array(MARKUP)
    record = {"notes": MARKUP, "options": {MARKUP[0]: MARKUP[1]}}
    network = rg.Network(tuple(MARKUP), np.arange(count), np.arange(count) - 1, columns, record)
    network = replace(network, target=network.target % count)
    page = visit(rg.report(network, tmp_path / "report.html"))
    assert column(page, "regulator") == column(page, MARKUP[1]) == MARKUP
    assert page.locator("#regulators tbody th").all_inner_texts() == MARKUP
    assert page.locator("#methods li").all_inner_texts() == MARKUP
    assert page.locator("img").evaluate_all("a => a.map(i => i.naturalWidth > 0)") == [True] * 2


def test_a_genome_is_small_and_every_target_can_be_found(genome, tmp_path, visit):
    path = rg.report(genome, tmp_path / "report.html")
    assert path.stat().st_size < 5_000_000
    page = visit(path)
    gene = genome.edges.target.drop_duplicates().iloc[-1]
    page.fill("#search", gene)
    assert column(page, "regulator") == list(genome.edges.query("target == @gene").regulator[:2])


def test_weak_and_empty_lists_say_so(small, tmp_path):
    network = small[2]
    weak = network.select(network.columns["probability"] < 0.5)
    for edges in (weak, network.top(0)):
        path = rg.report(replace(edges, record={}), tmp_path / "report.html")
        assert "No edge is more likely than not" in path.read_text(encoding="utf-8")


def test_the_same_input_gives_the_same_file_and_is_never_replaced(tmp_path):
    (edges := tmp_path / "edges.tsv").write_text("A\tB\t1\nB\tC\t0.5\nC\tA\t0.2\n")
    first, second = (rg.report(edges, tmp_path / name).read_bytes() for name in "12")
    assert first == second
    with pytest.raises(rg.InputError, match="is an input"):
        rg.report(edges, edges)


@pytest.fixture(scope="module")
def with_prior():
    truth = planted_response(300, regulators=8, responding=3, lost=1, times=(0, 2, 4, 8))
    data = truth.data
    return truth, rg.infer(data.expression, samples=data.samples, prior=data.prior, threads=1)


def test_it_opens_with_the_verdict_and_then_the_regulators(with_prior, tmp_path, visit):
    truth, network = with_prior
    page = visit(rg.report(network, tmp_path / "report.html"))
    sections = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    assert sections[:3] == ["verdict", "activity", "network"]
    record = network.record
    sentences = list(METHODS["fused"]().notes(record["findings"], record["validation"]))
    assert sentences and all(each in page.inner_text("#verdict") for each in sentences)
    rows = [row.split("\t") for row in page.locator("#activity tbody tr").all_inner_texts()]
    sure = [row[0] for row in rows if row[1] == "wildtype" and float(row[-1]) < 0.05]
    assert sure == list(truth.onsets.sort_values().index)
    page.click("#edge-table th:has-text('known')")
    assert set(column(page, "known")) == {"known"}
    page.click("#edge-table th:has-text('known')")
    assert page.locator("#edge-table .new").all_inner_texts() == ["new"] * 25
    assert page.locator("#regulators td .new").count() > 0


def test_a_model_of_other_genes_is_refused(small, tmp_path):
    edges = pd.DataFrame({"regulator": ["A"], "target": ["B"], "score": [1]})
    with pytest.raises(rg.InputError, match="shares no gene"):
        rg.report(edges, tmp_path / "report.html", model=small[3])
    assert not list(tmp_path.iterdir())


def edits(value):
    """Copies of some JSON, each with one part taken out or replaced by another kind of value."""
    yield from (None, "\ud800", [[]], {"a": 1}, float("nan"), -(10**400))
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            if key not in ("options", "findings", "courses"):
                yield from ({**value, key: edited} for edited in edits(part))
    elif isinstance(value, list) and value:
        yield from ([edited, *value[1:]] for edited in edits(value[0]))


def test_a_record_edited_by_hand_gives_no_traceback(with_prior, tmp_path, monkeypatch):
    network, rng = with_prior[1].top(3), np.random.default_rng(0)
    record = json.loads(json.dumps(network.record))
    record["profiles"] = record["profiles"][:1]
    edited = [each for each in edits(record) if isinstance(each, dict)]
    for limit in ("HEAT_MAPS", "ACTIVITIES"):
        monkeypatch.setattr(figures, limit, 1)
    pages = [
        rg.report(replace(network, record=edited[at]), tmp_path / "report.html").read_text("utf-8")
        for at in rng.choice(len(edited), 10, replace=False)
    ]
    assert any("record is damaged" in page for page in pages)


def test_a_record_of_the_first_release_gives_a_report(small, tmp_path):
    kept = ("version", "method", "seed", "options", "notes")
    record = {key: small[2].record[key] for key in kept}
    record["profiles"] = [
        {key: value for key, value in each.items() if key != "conditions"}
        for each in small[2].record["profiles"][:1]
    ]
    page = rg.report(replace(small[2], record=record), tmp_path / "report.html").read_text("utf-8")
    assert "no test of their reliability" in page and "and its regulators" in page
    assert "damaged" not in page
