"""Writes edges in the formats that other tools read, and other results as tables."""

import gzip
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np
import pandas as pd

from regulode._core import write_rows
from regulode.errors import InputError
from regulode.io.atomic import FilePath, atomic_write
from regulode.io.formats import choose_format, extension
from regulode.io.records import Fingerprint, write_record
from regulode.types import Array, Indices

Spell = Callable[[str], str]


class Coded(NamedTuple):
    """A column of text: its distinct ``texts``, and for each row a uint32 position among them."""

    texts: list[str]
    codes: Array


Column = Array | Coded


class _Output(NamedTuple):
    """Where text goes, and how many threads format it."""

    write: Callable[[bytes], object]
    threads: int = 1

    def rows(self, prefixes: list[str], columns: Sequence[Column], end: str, count: int) -> None:
        write_rows(
            write=self.write,
            prefixes=prefixes,
            columns=columns,
            end=end,
            count=count,
            threads=self.threads,
        )

    def separated(self, columns: Sequence[Column], separator: str, count: int) -> None:
        self.rows([separator if i else "" for i in range(len(columns))], columns, "\n", count)


class Edges(Protocol):
    """What is written of a `Network`."""

    @property
    def genes(self) -> tuple[str, ...]: ...
    @property
    def regulator(self) -> Indices: ...
    @property
    def target(self) -> Indices: ...
    @property
    def columns(self) -> Mapping[str, Array]: ...
    @property
    def record(self) -> Mapping[str, Any]: ...
    @property
    def connected(self) -> Indices: ...
    def __len__(self) -> int: ...


INTERACTIONS = ("represses", "regulates", "activates")
"""The words for the signs -1, 0 and 1."""

THREE_COLUMNS = {
    "dream": (),
    "beeline": ("Gene1", "Gene2", "EdgeWeight"),
    "scenic": ("TF", "target", "importance"),
}
_GRAPHML_TYPES = {"f": "double", "i": "int"}
_NEEDS_QUOTES = re.compile('[\t\r\n",;]')
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_network(network: Edges, path: FilePath, format: str | None, threads: int) -> None:
    """Write the edges to ``path``, whole or not at all, and the record of their run beside them.

    Without ``format``, the end of the name decides. A name that ends in ``.gz`` is compressed.
    """
    format = choose_format(path, format)
    with atomic_write(path) as file:
        sink = Fingerprint(file)
        with _packed(path, sink) as out:
            output = _Output(out.write, threads)
            if format == "graphml":
                _write_graphml(network, output)
            elif format == "sif":
                _write_sif(network, output)
            else:
                # pySCENIC takes the separator from the name. BEELINE wants tabs in a .csv file.
                commas = format == "csv" or (format == "scenic" and extension(path) == "csv")
                _write_edge_table(network, output, format, "," if commas else "\t")
    if network.record:
        write_record(path, {**network.record, "edges": len(network)}, sink.value)


def write_table(table: pd.DataFrame, path: FilePath, digits: int | None = None) -> None:
    """Write TSV, or CSV if the name says so. A figure that does not exist leaves its cell empty.

    Figures are written in full, unless a number of significant ``digits`` is given.
    """
    separator = "," if extension(path) == "csv" else "\t"
    columns = [_frame_column(values, digits) for _, values in table.items()]
    with atomic_write(path) as file, _packed(path, file) as out:
        out.write((separator.join(map(table_cell, map(str, table.columns))) + "\n").encode())
        _Output(out.write).separated(columns, separator, len(table))


def _frame_column(values: pd.Series, digits: int | None) -> Column:
    figures = values.dtype.kind == "f"
    if figures and not digits and not values.isna().any():
        return _column(values.to_numpy(), table_cell)
    codes, distinct = pd.factorize(values)
    style = f".{digits}g" if figures and digits else ""
    texts = [table_cell(c) if isinstance(c, str) else format(c, style) for c in distinct.tolist()]
    return Coded(["", *texts], (codes + 1).astype(np.uint32))


def _packed(path: FilePath, file: BinaryIO | Fingerprint) -> AbstractContextManager[Any]:
    """``file`` itself, or what compresses into it if the name ends in ``.gz``."""
    packed = Path(path).suffix.lower() == ".gz"
    return gzip.GzipFile("", "wb", 1, file, mtime=0) if packed else nullcontext(file)


def table_cell(text: str) -> str:
    """``text`` as a CSV or TSV cell that is taken for neither a formula nor a comment."""
    if text.startswith(("=", "+", "-", "@", "\t", "\r", "'", "#")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _write_edge_table(network: Edges, output: _Output, format: str, separator: str) -> None:
    names = ["score"] if format in THREE_COLUMNS else list(network.columns)
    if header := THREE_COLUMNS.get(format, ("regulator", "target", *names)):
        output.write((separator.join(map(table_cell, header)) + "\n").encode())
    columns = dict(network.columns)
    if format == "dream":  # DREAM's confidences end at 1.
        columns["score"] = columns["score"] / max(columns["score"].max(initial=0), 1)
    values = [_column(columns[name], table_cell) for name in names]
    output.separated([*_ends(network, table_cell), *values], separator, len(network))


def _write_sif(network: Edges, output: _Output) -> None:
    regulator, target = _ends(network, partial(_permitted, re.compile("[\t\r\n]"), "SIF"))
    output.separated([regulator, _interaction(network), target], "\t", len(network))


def _write_graphml(network: Edges, output: _Output) -> None:
    """Cytoscape labels nodes by their ``name``, and styles edges by their ``interaction``."""
    columns = {name: _column(values, _xml) for name, values in network.columns.items()}
    columns["interaction"] = _interaction(network)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="name" for="node" attr.name="name" attr.type="string"/>',
    ]
    prefixes = ['<edge source="', '" target="']
    for i, (name, column) in enumerate(columns.items()):
        kind = "string" if isinstance(column, Coded) else _GRAPHML_TYPES[column.dtype.kind]
        lines.append(f'<key id="e{i}" for="edge" attr.name="{_xml(name)}" attr.type="{kind}"/>')
        prefixes.append(("</data>" if i else '">') + f'<data key="e{i}">')
    lines.append('<graph edgedefault="directed">')
    for name in sorted(_xml(network.genes[gene]) for gene in network.connected):
        lines.append(f'<node id="{name}"><data key="name">{name}</data></node>')
    output.write("\n".join([*lines, ""]).encode())
    values = [*_ends(network, _xml), *columns.values()]
    output.rows(prefixes, values, "</data></edge>\n", len(network))
    output.write(b"</graph>\n</graphml>\n")


def _xml(text: str) -> str:
    # A parser would turn literal tabs and line ends in an attribute into spaces.
    text = escape(_permitted(NOT_XML, "GraphML", text))
    return text.replace("\t", "&#9;").replace("\n", "&#10;").replace("\r", "&#13;")


def _permitted(forbidden: re.Pattern[str], format: str, text: str) -> str:
    if found := forbidden.search(text):
        raise InputError(
            f"The name {text!r} has the character {found[0]!r}, which {format} cannot hold. "
            "Rename the gene, or choose the format tsv."
        )
    return text


def _ends(network: Edges, spell: Spell) -> tuple[Column, Column]:
    names = [spell(gene) for gene in network.genes]
    regulator, target = network.regulator.astype(np.uint32), network.target.astype(np.uint32)
    return Coded(names, regulator), Coded(names, target)


def _interaction(network: Edges) -> Column:
    return Coded(list(INTERACTIONS), (network.columns["sign"] + 1).astype(np.uint32))


def _column(values: Array, spell: Spell) -> Column:
    if values.dtype.kind == "f":
        return np.ascontiguousarray(values, np.float32 if values.itemsize <= 4 else np.float64)
    if values.dtype.kind in "biu":
        return values.astype(np.int64)
    texts: Iterable[object]
    codes, texts = pd.factorize(values)
    return Coded(["", *(spell(str(text)) for text in texts)], (codes + 1).astype(np.uint32))
