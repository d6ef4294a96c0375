import numpy as np
import pandas as pd
import pytest

from regulode import InputError, Network
from regulode.io.networks import read_network

GENES = ("#1", "<script>", "=SUM(A1)", 'a&b"c', "x,y;z", "'5", "NA", "007", "1-Mar", "é b")


@pytest.fixture
def network():
    count = len(GENES) - 1
    columns = {
        "score": np.geomspace(1, 1e-9, count, dtype=np.float32),
        "sign": np.resize(np.int8([1, -1, 1, 0]), count),
        "probability": np.linspace(1, 0, count),
        "group": np.resize(np.array(["", "=SUM(A1)|NA"]), count),
    }
    return Network(GENES, np.arange(count), np.arange(count) + 1, columns, {"seed": 7})


@pytest.mark.parametrize(
    ("name", "format", "kept"),
    [
        ("e.tsv", None, ["score", "sign", "probability", "group"]),
        ("e.csv.gz", None, ["score", "sign", "probability", "group"]),
        ("e.graphml", None, ["score", "sign", "probability", "group"]),
        ("e.txt", "dream", ["score"]),
        ("e.csv", "beeline", ["score"]),
        ("e.csv", "scenic", ["score"]),
        ("e.sif", None, ["sign"]),
        ("e.sif.gz", None, ["sign"]),
    ],
)
def test_every_format_reads_back(network, tmp_path, name, format, kept):
    network.write(tmp_path / name, format)
    back = read_network(tmp_path / name)
    columns = ["regulator", "target", *kept]
    pd.testing.assert_frame_equal(back.edges[columns], network.edges[columns], check_dtype=False)
    assert back.record == {"seed": 7, "edges": 9}


def test_a_signed_sif_keeps_its_ranking(network, tmp_path):
    network.top(3).write(tmp_path / "e.sif")
    assert (np.diff(read_network(tmp_path / "e.sif").columns["score"]) < 0).all()


@pytest.mark.parametrize("name", ["e.tsv", "e.graphml"])
def test_a_list_that_was_cut_to_nothing_reads_back(network, tmp_path, name):
    network.top(0).write(tmp_path / name)
    assert len(read_network(tmp_path / name)) == 0


def test_broken_graphml_is_refused(tmp_path):
    (tmp_path / "e.graphml").write_text("<graphml><graph>")
    with pytest.raises(InputError, match=r"e\.graphml"):
        read_network(tmp_path / "e.graphml")


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        *((name, (1, 0, 0.04)) for name in ("pvalue", "adj.P.Val", "p_val_adj", "p.adjust", "FDR")),
        ("rank", (3, 1, 2)),
        ("-log10 p", (0.1, 9, 2)),
    ],
)
def test_the_best_p_value_or_rank_comes_first(heading, cells, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("TF,target,{}\nA,worst,{}\nA,best,{}\nA,second,{}\n".format(heading, *cells))
    edges = read_network(path).edges
    assert edges["target"].tolist() == ["best", "second", "worst"]
    assert (edges["score"] > 0).all()


def test_repression_is_not_ranked_last_where_signs_are_all_there_is(tmp_path):
    (tmp_path / "edges.csv").write_text("tf,target,mor\nA,B,1\nA,C,-1\n")
    edges = read_network(tmp_path / "edges.csv").edges
    assert edges[["score", "sign"]].to_numpy().tolist() == [[1, 1], [1, -1]]


@pytest.mark.parametrize("format", ["sif", "graphml"])
def test_a_format_is_known_under_any_name(format, network, tmp_path):
    network.write(tmp_path / "edges.txt", format)
    columns = ["regulator", "target", "sign"]
    found = read_network(tmp_path / "edges.txt").edges
    assert found[columns].to_numpy().tolist() == network.edges[columns].to_numpy().tolist()


def test_a_spare_column_called_target_does_not_replace_the_targets(tmp_path):
    path = tmp_path / "omnipath.csv"
    path.write_text("source,target,source_genesymbol,target_genesymbol\nP1,P2,MYC,TERT\n")
    assert read_network(path).edges.loc[0, ["regulator", "target"]].tolist() == ["MYC", "TERT"]
