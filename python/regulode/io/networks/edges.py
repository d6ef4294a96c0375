"""Edges from a list or a matrix: priors, gold standards, and the ranked lists of any tool."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.io.atomic import FilePath
from regulode.io.formats import extension
from regulode.io.networks.ends import REGULATOR, TARGET, end_columns, one_regulator_a_row, read_ends
from regulode.io.networks.gmt import gmt_table, is_gmt
from regulode.io.networks.graphml import graphml_table
from regulode.io.networks.long_lists import read_long_list
from regulode.io.networks.sif import is_sif, sif_table
from regulode.io.networks.weights import (
    SIGN_HEADINGS,
    WEIGHT_HEADINGS,
    column_key,
    first_headed,
    is_value,
    read_weights,
    signs_of,
)
from regulode.io.tables.dialect import MISSING, is_number
from regulode.io.tables.headings import GENE_HEADINGS, heading_key
from regulode.io.tables.parsing import NoRowsError, TableSource, parse_table, read_table
from regulode.io.tables.read_options import Axis as Axis
from regulode.io.tables.read_options import listed_headings
from regulode.io.tables.table import Table
from regulode.io.tables.text import read_text
from regulode.network import Network
from regulode.notes import note
from regulode.study.names import match_names, some
from regulode.types import Array, Floats, Indices

EdgeSource = TableSource | Network

_ABOUT_ENDS = re.compile(
    r"regul|target|source|factor|(gene|tf)(\b|[ _.]?[a-z]{2})|[ _.]node|stream$"
    r"|^(tg|src|de?st|parent|child|head|tail|cause|effect)$",
    re.IGNORECASE,
)
_REGIONS = {"peakid", "peak", "region", "index", "unnamed0"}
"""Headings that may stand beside the genes of a matrix, as in CellOracle's base network."""


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Edges as the source has them: in its order, with any self-edges, repeats and zeros."""

    source: str
    """The file's path, for messages."""
    genes: tuple[str, ...]
    regulator: Indices
    """For each edge, its regulator's position in `genes`."""
    target: Indices
    weight: Floats | None
    """The score or weight as written, which may be negative. A bare ``-`` counts as -1. A p-value
    or a rank is turned, so that larger is better."""
    sign: Array
    """int8: 1, -1, or 0 when the source does not say."""
    columns: Mapping[str, Array] = field(default_factory=dict)
    """The other columns, by heading."""
    weight_name: str = ""
    """The heading above the weights."""
    axes: tuple[Indices, Indices] | None = None
    """A matrix gives only its cells that are not 0. These are all its regulators and targets."""

    def __len__(self) -> int:
        return len(self.regulator)


def read_edges(
    source: EdgeSource,
    regulators_in: Axis | None = None,
    *,
    genes: Sequence[str] = (),
    regulators: Sequence[str] = (),
    columns: str | Sequence[str] | None = None,
    needed: Collection[str] | None = None,
) -> EdgeList:
    """Read an edge list, with or without a header, a matrix, or a SIF, GMT or GraphML file.

    Args:
        regulators_in: ``"rows"`` or ``"columns"``, for a matrix; columns unless the file tells.
        genes: The study's genes, if the edges are its prior. They decide between ids and names.
        regulators: The listed regulators, which tell the axes of a matrix apart.
        columns: The headings or the numbers of a list's regulator, target and, optionally, weight.
        needed: The only headings that matter, if they are known. A long list reads faster for it.
    """
    require(
        regulators_in in (None, "rows", "columns"), "the axis", "rows or columns", regulators_in
    )
    if isinstance(source, Network):
        rest = dict(source.columns)
        weight, sign = rest.pop("score"), rest.pop("sign", np.zeros(len(source), np.int8))
        ends = source.regulator, source.target
        weight = weight.astype(np.float64)
        return EdgeList("the network", source.genes, *ends, weight, sign, rest, "score")
    try:
        if not isinstance(source, str | os.PathLike):
            table = read_table(source, "the edge table")
        elif extension(source) == "parquet":
            table = read_table(_read_parquet(source), os.fspath(source))
        elif columns is None and (
            long := read_long_list(
                source,
                partial(_plain_list, os.fspath(source)),
                lambda heading: needed is None or heading in needed,
            )
        ):
            table = long
        else:
            content, name = read_text(source), os.fspath(source)
            if _is_graphml(content, name):
                return _from_list(read_table(graphml_table(content, name), name), genes, columns)
            if extension(name) == "gmt" or is_gmt(content):
                return replace(_from_list(gmt_table(content, name, genes)), weight=None)
            if extension(name) == "sif" or is_sif(content):
                return replace(_from_list(sif_table(content, name)), weight=None)
            named = {x for x in listed_headings(columns, []) if not x.isdigit()}
            headed = (
                (lambda rows: named <= set(rows[0]) or _has_header(rows)) if named else _has_header
            )
            table = parse_table(content, name, headed, _holds_values)
    except NoRowsError:
        none = np.zeros(0, np.int8)
        name = "the edge table" if isinstance(source, pd.DataFrame) else os.fspath(source)
        return EdgeList(name, (), none, none, np.zeros(0), none)
    if columns is None and _is_matrix(table):
        return _from_matrix(table, regulators_in, genes, regulators)
    return _from_list(table, genes, columns)


def _read_parquet(path: FilePath) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except ImportError as error:
        raise InputError(f"Reading {path} needs pyarrow. Run: pip install pyarrow") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as Parquet ({error}). Check the file.") from error


def _is_graphml(content: str, name: str) -> bool:
    return extension(name) == "graphml" or "<graphml" in content[:1000]


def _plain_list(name: str, content: str) -> Table | None:
    """The table of this text, unless it is in another form than a delimited list of edges."""
    if (
        _is_graphml(content, name)
        or extension(name) in ("sif", "gmt")
        or is_sif(content)
        or is_gmt(content)
    ):
        return None
    table = parse_table(content, name, _has_header, _holds_values)
    return None if _is_matrix(table) else table


def _holds_values(heading: str) -> bool:
    return bool(heading) and column_key(heading) not in (*REGULATOR, *TARGET)


def _has_header(rows: list[list[str]]) -> bool:
    first, below = rows[0], [row for row in rows[1:] if row != rows[0]]
    second = below[0] if below else []
    if not first[0]:
        return True
    if len(first) > 4 and all(map(is_number, first[1:])) and len(set(first)) == len(first):
        return True  # A matrix of genes with numeric ids.
    if len(first) < len(second) and all(map(is_number, second[1:])):
        return True  # A matrix from R.
    # Genes may be called TF or Gene1, and a first edge with a faulty score must not be lost.
    if (
        any(column_key(cell) in (*WEIGHT_HEADINGS, *SIGN_HEADINGS) for cell in first[2:])
        and first[2:] != second[2:]
    ):
        return True
    recurs = {cell for row in below for cell in row[:2]} & set(first[:2])
    if recurs and not any(map(is_value, second[1:2])):
        return False
    if first[:2] == ["V1", "V2"] and not "".join(second).startswith("V"):
        return True  # R's names for columns that have none.
    keys = set(map(column_key, first))
    named = keys & {*REGULATOR} and keys & {*TARGET}
    if named or (len(first) > 1 and all(map(_ABOUT_ENDS.search, first[:2]))):
        return not any(map(is_value, first)) or (len(first) > 3 and "".join(first).isalpha())
    return any(
        is_value(under) and not is_value(above) and above not in MISSING
        for above, under in zip(first[1:], second[1:], strict=False)
    )


def _is_matrix(table: Table) -> bool:
    named = first_headed(table, REGULATOR) is not None and first_headed(table, TARGET) is not None
    labelled = len(table.header) > 1 and all(table.header[1:])
    text = table.text_columns()
    keys = {heading_key(table.header[column]) for column in text}
    only_labels = keys & _REGIONS or keys <= GENE_HEADINGS | {""}
    beside_genes = keys & GENE_HEADINGS and only_labels and len(text) < len(table.header) - 1
    return labelled and not named and (text in ([], [0]) or bool(beside_genes))


def _from_matrix(
    table: Table, regulators_in: Axis | None, genes: Sequence[str], listed: Sequence[str]
) -> EdgeList:
    labels = table.text_columns() or [0] * (len(table.header) != len(table))
    naming = [c for c in labels if heading_key(table.header[c]) in GENE_HEADINGS] or labels
    label = max(naming, key=lambda c: (match_names(table.text(c), genes) >= 0).sum(), default=None)
    numbered = {0} if labels and heading_key(table.header[0]) in {"", *_REGIONS} else set()
    cells = sorted(set(range(len(table.header))).difference(labels, numbered))
    values = table.numbers(cells)
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(
            f"{table.place(int(infinite.argmax()))}: a weight is infinite. Correct it."
        )
    columns = [table.header[column] for column in cells]
    rows = columns if label is None else table.text(label)
    regulators_in = regulators_in or _regulator_axis(
        table, label or 0, rows, columns, listed, bool(genes)
    )
    regulators, targets = columns, rows
    if regulators_in == "rows":
        values, regulators, targets = values.T, rows, columns
    note(f"{table.name}: a matrix, with regulators in {regulators_in}.")
    codes, names = pd.factorize(np.array([*regulators, *targets], dtype=object))
    target, regulator = np.nonzero((values > 0) | (values < 0))
    weight = values[target, regulator]
    ends = codes[regulator], codes[len(regulators) + target]
    axes = codes[: len(regulators)], codes[len(regulators) :]
    return EdgeList(table.name, tuple(names), *ends, weight, signs_of(weight), axes=axes)


def _regulator_axis(
    table: Table,
    label: int,
    rows: list[str],
    columns: list[str],
    listed: Sequence[str],
    prior: bool,
) -> Axis:
    """By the heading above the rows' names, or the axis that is richer in listed regulators."""
    if (corner := column_key(table.header[label])) in REGULATOR:
        return "rows"
    down, across = (np.mean(match_names(names, listed) >= 0) for names in (rows, columns))
    if down > 2 * across:
        return "rows"
    if (
        prior
        and not across
        and len(columns) >= 3 * len(rows) + 4
        and corner not in (*TARGET, *GENE_HEADINGS)
    ):
        raise InputError(
            f"{table.name} has {len(rows):,} rows and {len(columns):,} columns, so its regulators "
            "may be in its rows. Give --prior-regulators-in rows or --prior-regulators-in columns."
        )
    return "columns"


def _from_list(
    table: Table, genes: Sequence[str] = (), columns: str | Sequence[str] | None = None
) -> EdgeList:
    stated: list[int] | None = None
    if columns is None:
        regulators, targets = end_columns(table, genes)
        if genes and not any(table.header) and targets[0] > 1:
            stated = []  # Where ids stand between the names, a number with no heading is one more.
    else:
        headings = listed_headings(columns, [])
        require(
            len(set(headings)) == len(headings) in (2, 3),
            "prior_columns",
            "REGULATOR,TARGET or REGULATOR,TARGET,WEIGHT",
            columns,
        )
        regulator, target, *stated = (_named_column(table, heading) for heading in headings)
        regulators, targets = [regulator], [target]
    table = one_regulator_a_row(table, regulators[0])
    numbered = not table.header[0] and table.header[1]  # Row numbers from R or pandas.
    free = [
        c for c in range(bool(numbered), len(table.header)) if c not in (regulators[0], targets[0])
    ]
    names, ends = read_ends(table, regulators, targets)
    weight, sign, used = read_weights(
        table, [c for c in free if c not in regulators + targets], stated, prior=bool(genes)
    )
    if {names[end] for end in ends[1][:1000]} <= {"0", "1", "-1", "+", "-"}:
        raise InputError(
            f"{table.name}: the column of targets holds only signs, 0 or 1. An edge list needs a "
            "regulator and a target on each line, before any score."
        )
    rest = {
        table.header[column]: _other_column(table, column)
        for column in free
        if column not in used and table.header[column]
    }
    heading = "" if used[0] is None else table.header[used[0]]
    if genes and rest:
        note(
            f"{table.name}: regulators from {table.header[regulators[0]]!r}, targets from "
            f"{table.header[targets[0]]!r}, and "
            f"{f'weights from {heading!r}' if heading else 'no weights'}. "
            "--prior-columns overrides this."
        )
    return EdgeList(table.name, names, ends[0], ends[1], weight, sign, rest, heading)


def _named_column(table: Table, heading: str) -> int:
    if heading.isdigit() and heading not in table.header and 0 < int(heading) <= len(table.header):
        return int(heading) - 1
    found = (
        first_headed(table, [column_key(heading)])
        if heading not in table.header
        else table.header.index(heading)
    )
    if found is None:
        raise InputError(
            f"{table.name} has no column {heading!r}, which --prior-columns names. Its columns "
            "are: "
            f"{some(filter(None, table.header), 12) or 'unnamed, so give their numbers'}."
        )
    return found


def _other_column(table: Table, column: int) -> Array:
    """Numbers if that is all it holds, and otherwise text."""
    if column not in table.text_columns():
        with suppress(InputError):
            return table.numbers([column])[:, 0]
    return np.array(table.text(column), dtype=object)
