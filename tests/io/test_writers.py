import csv
import gzip
import os
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from regulode import InputError, Network
from regulode.io.records import read_record

AWKWARD = ("<script>", "=SUM(A1)", 'a&b"c', "x,y\tz", "'5", "-é")


def network_of(genes=("A", "B", "C", "unused"), **columns):
    columns = {"score": np.float32([0.9, 0.25, 0]), "sign": np.int8([1, -1, 0]), **columns}
    return Network(genes, np.array([0, 1, 0]), np.array([1, 2, 2]), columns, {"seed": 7})


def chain(genes):
    count = len(genes) - 1
    columns = {"score": np.ones(count), "sign": np.ones(count, np.int8)}
    return Network(genes, np.arange(count), np.arange(count) + 1, columns)


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("e.txt", None, "regulator\ttarget\tscore\tsign\nA\tB\t0.9\t1\nB\tC\t0.25\t-1\n"),
        ("e.CSV", None, "regulator,target,score,sign\nA,B,0.9,1\nB,C,0.25,-1\n"),
        ("e.txt", "dream", "A\tB\t0.9\nB\tC\t0.25\n"),
        ("rankedEdges.csv", "beeline", "Gene1\tGene2\tEdgeWeight\nA\tB\t0.9\nB\tC\t0.25\n"),
        ("adj.tsv", "scenic", "TF\ttarget\timportance\nA\tB\t0.9\nB\tC\t0.25\n"),
        ("adj.csv", "scenic", "TF,target,importance\nA,B,0.9\nB,C,0.25\n"),
        ("e.sif", None, "A\tactivates\tB\nB\trepresses\tC\n"),
    ],
)
def test_formats(tmp_path, name, format, expected):
    network_of().top(2).write(tmp_path / name, format)
    assert (tmp_path / name).read_text() == expected
    network_of().top(2).write(tmp_path / f"{name}.gz", format)
    assert gzip.decompress((tmp_path / f"{name}.gz").read_bytes()).decode() == expected


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scores_read_back_exactly(tmp_path, dtype):
    scores = np.random.default_rng(0).lognormal(0, 15, 5000).astype(dtype)
    scores = np.sort(np.concatenate([scores, np.nextafter(scores, 0)]))[::-1]
    zeros = np.zeros(len(scores), np.int8)
    Network(("A", "B"), zeros, zeros + 1, {"score": scores, "sign": zeros}).write(tmp_path / "e")
    back = np.loadtxt(tmp_path / "e", skiprows=1, usecols=2)
    np.testing.assert_array_equal(back.astype(dtype), scores)


@pytest.mark.parametrize(("name", "separator"), [("e.tsv", "\t"), ("e.csv", ",")])
def test_names_stay_text_in_tables(tmp_path, name, separator):
    chain(AWKWARD).write(tmp_path / name)
    with open(tmp_path / name, newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter=separator))
    assert [row[1] for row in rows[1:]] == ["'=SUM(A1)", 'a&b"c', "x,y\tz", "''5", "'-é"]


def test_networkx_reads_graphml_with_its_names_and_types(tmp_path):
    chain(AWKWARD).write(tmp_path / "names.graphml")
    graph = nx.read_graphml(tmp_path / "names.graphml")
    assert set(graph.edges) == set(pairwise(AWKWARD))
    assert all(name == gene for gene, name in graph.nodes(data="name"))
    network_of(group=np.array([None, "B|<C>", ""])).write(tmp_path / "e.graphml")
    graph = nx.read_graphml(tmp_path / "e.graphml")
    assert set(graph) == {"A", "B", "C"}
    expected = {"score": 0.25, "sign": -1, "group": "B|<C>", "interaction": "represses"}
    assert graph.edges["B", "C"] == expected


@pytest.mark.parametrize("name", ["e.sif", "e.graphml", "e.xlsx"])
def test_a_refused_write_keeps_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="tsv"):
        chain(("a\t\x01", "b")).write(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_record_belongs_to_one_file(tmp_path, capsys):
    path = tmp_path / "e.tsv"
    network_of().write(path)
    assert read_record(path) == {"seed": 7, "edges": 3}
    replace(network_of(("X", "Y", "Z")), record={}).write(path)
    assert read_record(path) == {}
    assert "as it is now" in capsys.readouterr().err
    for damaged in ("{", "[]", '{"format_version": 2}'):
        (tmp_path / "e.tsv.run.json").write_text(damaged)
        assert read_record(path) == {}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_gets_no_record(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        network_of().top(1).write(pipe, "dream")
        assert reader.read() == "A\tB\t0.9\n"
    assert list(tmp_path.iterdir()) == [pipe]


def test_graph_and_regulons():
    network = network_of(score=np.array([4.0, 2.0, 1.0]))
    assert network.to_networkx().edges["B", "C"] == {"score": 2.0, "sign": -1}
    assert list(network.regulons()) == ["source", "target", "weight"]
    assert network.regulons().weight.tolist() == [1, -0.5, 0.25]
    assert network.regulons(1).to_numpy().tolist() == [["A", "B", 1], ["B", "C", -0.5]]
    assert len(network_of().regulons()) == 2


@pytest.mark.parametrize("name", ["e.tsv", "e.csv.gz", "e.sif", "e.graphml"])
def test_a_long_list_is_the_same_from_any_number_of_threads(tmp_path, name):
    random, count = np.random.default_rng(0), 150_000
    columns = {"score": random.random(count), "sign": random.choice(np.int8([-1, 1]), count)}
    network = Network(AWKWARD[:3], *random.integers(3, size=(2, count)), columns, {"seed": 7})
    written = []
    for threads in (1, 3):
        network.write(tmp_path / name, threads=threads)
        written.append((tmp_path / name).read_bytes())
        assert read_record(tmp_path / name)["edges"] == count
    assert written[0] == written[1]
    with pytest.raises(InputError, match="threads must be"):
        network.write(tmp_path / name, threads=0)
