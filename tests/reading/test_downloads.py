"""Priors as their makers publish them, and files that must not be overwritten or swallowed."""

import gzip
import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

import regulode as rg
from regulode.api.reading import ask, read_prior
from regulode.io.atomic import check_output
from regulode.io.networks import read_network
from regulode.io.tables import text

GENES = ["araC", "crp", "araA", "lacZ", "flhC", "flhD"]
SIGNED = {("araC", "araA"): (1, 1), ("crp", "lacZ"): (1, -1), ("crp", "araA"): (1, 0)}
UNSIGNED = {edge: (1, 0) for edge in SIGNED}


def edges_of(prior, genes=GENES):
    ends = zip(
        prior.regulator, prior.target, prior.weight.tolist(), prior.sign.tolist(), strict=True
    )
    return {(prior.regulators[r], genes[t]): (weight, sign) for r, t, weight, sign in ends}


DOWNLOADS = {
    "OmniPath": (
        "source|target|source_genesymbol|target_genesymbol|is_directed|is_stimulation|is_inhibition|"
        "consensus_direction|consensus_stimulation|consensus_inhibition|curation_effort|n_sources\n"
        "P1|P3|araC|araA|True|True|True|True|True|False|9|3\n"
        "P2|P4|crp|lacZ|True|False|True|False|False|False|0|1\n"
        "P2|P3|crp|araA|True|True|True|True|True|True|2|1\n", SIGNED),
    "RegulonDB": (
        "# Columns:\n# (1) regulatorId\n1)regulatorId|2)regulatorName|3)RegulatorGeneName|"
        "4)regulatedId|5)regulatedName|6)function|7)confidenceLevel \n"
        "R1|AraC|araC|G1|araA|+|S \nR2|CRP|crp|G2|lacZ|-|C \nR2|CRP|crp|G1|araA|-+|? \n"
        "R3|ppGpp||G2|lacZ|-|W \nR4|FlhDC|flhD, flhC|G2|lacZ||W \n",
        {**SIGNED, ("ppGpp", "lacZ"): (1, -1), ("flhC", "lacZ"): (1, 0), ("flhD", "lacZ"): (1, 0)}),
    "RegulonDB with no header": (
        "ECK1|AraC|ECK5|araA|activator|[BPP]|Strong\nECK2|CRP|ECK6|lacZ|repressor|[GEA]|Weak\n"
        "ECK2|CRP|ECK5|araA|dual|[GEA]|Weak\n", SIGNED),
    "DoRothEA": (
        "tf|confidence|target|mor\naraC|A|araA|1\ncrp|C|lacZ|-1\n",
        {("araC", "araA"): (1, 1), ("crp", "lacZ"): (1, -1)}),
    "CollecTRI": (
        "source|target|weight|TF.category|resources|PMID|sign.decision\n"
        "araC|araA|1|DbTF|ExTRI|1002|PMID\ncrp|lacZ|-1|coTF|TRRUST|907|regulon\n",
        {("araC", "araA"): (1, 1), ("crp", "lacZ"): (1, -1)}),
    "ids beside names": (
        "tf_id|tf_name|target_id|target_name|n_references|distance\n"
        "7|araC|3|araA|4|0.5\n8|crp|4|lacZ|0|0.25\n8|crp|3|araA|1|0.75\n", UNSIGNED),
    "signs in words": (
        "TF|Target|Effect|Year\naraC|araA|up-regulates activity|1999\ncrp|lacZ|Inhibitory|2004\n"
        "crp|araA|binding|2011\n", SIGNED),
    "CellOracle": (
        "|peak_id|gene_short_name|araC|crp\n0|chr1_1_9|araA|1.0|0.0\n1|chr1_20_29|araA|1.0|1.0\n"
        "2|chr2_1_9|lacZ|0.0|1.0\n", UNSIGNED),
    "GMT": ("araC ChIP-seq 2019||araA,1.0|\ncrp_TARGET_GENES|http://a.org|lacZ|araA\n", UNSIGNED),
    "GMT of SCENIC": (
        "araC(+)|na|araA\ncrp(-)|na|lacZ|flhC\n",
        {("araC", "araA"): (1, 1), ("crp", "lacZ"): (1, -1), ("crp", "flhC"): (1, -1)}),
    "percentages": (
        "TF|target|confidence\naraC|araA|50%\ncrp|lacZ|25 %\n",
        {("araC", "araA"): (0.5, 0), ("crp", "lacZ"): (0.25, 0)}),
}  # fmt: skip


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_priors_as_they_are_downloaded(kind, write):
    content, expected = DOWNLOADS[kind]
    assert edges_of(read_prior(write(content.replace("|", "\t"), "prior.txt"), GENES)) == expected


def test_the_study_decides_between_ids_and_names(write):
    prior, ids = write(DOWNLOADS["OmniPath"][0]), ["P1", "P2", "P3"]
    assert edges_of(read_prior(prior, ids), ids) == {("P1", "P3"): (1, 1), ("P2", "P3"): (1, 0)}


def test_a_column_that_may_be_a_weight_is_asked_about(write):
    prior = write("b,c,a,d\naraA,araC,0.5,A\nlacZ,crp,0.25,B\n")
    for columns, weights in [("c,b", [1, 1]), ("2,1,3", [0.5, 0.25]), ("c,b,d", [1, 0.5])]:
        found = edges_of(read_prior(prior, GENES, prior_columns=columns))
        assert [found["araC", "araA"][0], found["crp", "lacZ"][0]] == weights
    with pytest.raises(rg.InputError, match=r"'overlap' may be the weight.*--prior-columns"):
        read_prior(write("tf,target,overlap\naraC,araA,0.5\ncrp,lacZ,0.25\n"), GENES)
    with pytest.raises(rg.InputError, match="no column 'x'"):
        read_prior(write("tf,target\naraC,araA\n"), GENES, prior_columns="tf,x")


def test_listed_regulators_turn_a_matrix_and_a_prior_must_use_some(write):
    matrix = write(",araA,lacZ\naraC,1,0\ncrp,1,1\n")
    assert edges_of(read_prior(matrix, GENES, regulators=["araC", "crp"])) == UNSIGNED
    with pytest.raises(rg.InputError, match="--prior-regulators-in"):
        read_prior(matrix, GENES, regulators=["araC", "crp"], prior_regulators_in="columns")
    with pytest.raises(rg.InputError, match="--prior-columns"):
        read_prior(write("araA,araC\nlacZ,crp\n"), GENES, regulators=["araC", "crp"])


def test_a_header_is_no_edge_even_if_genes_share_its_words(write):
    edges = read_network(write("Gene1,Gene2,Type\nGene3,Gene1,+\nGene3,Gene2,-\n")).edges
    assert edges["regulator"].tolist() == ["Gene3", "Gene3"]


def test_cytoscapes_ids_are_no_weights():
    table = pd.DataFrame(
        {"source": ["A", "B"], "target": ["C", "D"], "SUID": [7, 900], "selected": [False, True]}
    )
    assert read_network(table).edges["regulator"].tolist() == ["A", "B"]


def test_early_precision_of_all_pairs_is_beelines():
    gold = pd.DataFrame({"regulator": list("AABC"), "target": list("BCDD")})
    short = pd.DataFrame({"regulator": list("ADB"), "target": list("BAD"), "score": [2, 1, 0]})
    assert rg.score(short, gold, all_pairs=True).early_precision == 1 / 2
    tied = pd.DataFrame(
        {"regulator": list("AABDD"), "target": list("BCDAB"), "score": [3, 2, 1, 1, 1]}
    )
    assert rg.score(tied, gold, all_pairs=True).early_precision == 3 / 5


def test_dreams_confidences_end_at_one(tmp_path):
    table = pd.DataFrame({"regulator": ["A", "B"], "target": ["C", "D"], "score": [8.0, 2]})
    read_network(table).write(tmp_path / "edges.txt", "dream")
    assert (tmp_path / "edges.txt").read_text().split() == ["A", "C", "1.0", "B", "D", "0.25"]


@pytest.mark.parametrize("place", [lambda model: model, lambda model: model["courses"][0]])
def test_an_unknown_field_of_a_model_is_refused(place, write):
    fields = json.loads(next(Path(__file__).parents[1].glob("released/**/model*.json")).read_text())
    place(fields)["alhpa"] = [1]
    with pytest.raises(rg.InputError, match="unknown field 'alhpa'"):
        rg.SSystem.load(write(json.dumps(fields), "model.json"))


def test_inputs_and_protected_files_are_not_replaced(write):
    book = write("kept", "Book.XLSX")
    with pytest.raises(rg.InputError, match="is an input"):
        check_output(book, None, f"{book}#counts")
    book.chmod(0o444)
    with pytest.raises(rg.InputError, match="write-protected"):
        ask(
            pd.DataFrame({"time": [0, 1], "A": [1.5, 2]}),
            draft=book.rename(book.with_suffix(".tsv")),
        )
    assert book.with_suffix(".tsv").read_text() == "kept"


def test_a_gzip_past_the_limit_is_refused_without_being_held(write, monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES", 20_000_000)
    monkeypatch.setattr(text, "_UNCOUNTED_BYTES", 100_000)
    large = write(gzip.compress(bytes(10**6)) * 21, "large.gz")
    tracemalloc.start()
    with pytest.raises(rg.InputError, match="the limit"):
        text.read_text(large)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    assert text.read_text(write(gzip.compress(b"a\n" * 10**5), "fits.gz")) == "a\n" * 10**5


def test_inspect_on_a_console_that_lacks_a_letter(write):
    table = write("strain,time,A\nxΔ,0,1.5\nxΔ,1,2\nwt,0,1\nwt,1,3\n")
    command = [sys.executable, "-m", "regulode", "inspect", table]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert (
        b"wt, x\\u0394"
        in subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    )
