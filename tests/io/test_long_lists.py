"""The quick reader of long lists gives what the general one does, or leaves the file to it."""

import csv
import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regulode import InputError
from regulode.io.networks import long_lists, read_network

ROWS = 600


@pytest.fixture(scope="module")
def edges():
    random = np.random.default_rng(0)
    names = np.array([*(f"G{i}" for i in range(56)), "NA", "Δ1", "'=x", "007"])
    regulator, target = np.divmod(random.integers(60 * 60, size=ROWS), 60)
    columns = {"regulator": names[regulator], "target": names[target]}
    columns |= {"score": random.random(ROWS).round(3), "sign": random.choice(["+", "-"], ROWS)}
    return pd.DataFrame(columns | {"effect": random.normal(size=ROWS).round(4)})


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Reads some text both ways, and says whether the quick reader took it."""

    def outcome(path):
        try:
            return read_network(path).edges.to_csv()
        except InputError as error:
            return str(error)

    def run(text, name="edges.txt"):
        path = tmp_path / name
        path.write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
        expected, tables, read = outcome(path), [], long_lists._read
        for constant in ("LONG_BYTES", "_HEAD_BYTES", "_PIECE_BYTES"):
            monkeypatch.setattr(long_lists, constant, 2000)
        monkeypatch.setattr(long_lists, "_read", lambda *a: tables.append(read(*a)) or tables[0])
        assert outcome(path) == expected
        return any(tables)

    return run


@pytest.mark.parametrize(
    "options",
    [
        {"sep": "\t"},
        {"sep": "\t", "header": False},
        {"lineterminator": "\r\n"},
        {"quoting": csv.QUOTE_NONNUMERIC},
        {"index": True},
    ],
)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_usual_files_are_read_quickly(edges, compare, options, mark):
    assert compare(mark + edges.to_csv(**{"index": False, **options}) + "\n")


def test_a_compressed_file_is_read_quickly(edges, compare):
    assert compare(edges.to_csv(index=False), "edges.csv.gz")


@pytest.mark.parametrize(
    "line",
    [
        "# a remark,x,1,+,1",
        "Total,x,1,+,1",
        ",G1,1,+,1",
        "G1,G2,1,+",
        "G1,G2,1,+,1,1",
        "G1,G2,high,+,1",
        "G1,G2,1,+,NA",
        '"G1,a",1,+,1',
        '"G1",G2,1,+,1',
        "G1,G2\rG3,1,+,1",
        "\nG1,G2,1,+,1",
        "regulator,target,score,sign,effect",
    ],
)
def test_an_odd_last_line_is_left_to_the_general_reader(edges, compare, line):
    assert not compare(f"{edges.to_csv(index=False)}{line}\n")


@pytest.mark.parametrize("line", ["G1,G2,inf,+,1", "G1,,1,+,1"])
def test_a_fault_keeps_its_line_number(edges, compare, line):
    assert compare(f"{edges.to_csv(index=False)}{line}\n")


def test_titles_and_decimal_commas_are_left_to_the_general_reader(edges, compare):
    assert not compare("# Made today\n" + edges.to_csv(index=False, sep=";", decimal=","))


@pytest.mark.parametrize("format", ["tsv", "csv", "dream", "beeline", "scenic"])
def test_a_list_of_our_own_can_be_read_without_its_extras(edges, tmp_path, monkeypatch, format):
    path = tmp_path / "edges.txt"
    replace(read_network(edges.assign(known=1)), record={"seed": 0}).write(path, format)
    expected = read_network(path).edges.drop(columns="effect", errors="ignore")
    monkeypatch.setattr(long_lists, "LONG_BYTES", 0)
    assert read_network(path, extras=["known"]).edges.equals(expected)
