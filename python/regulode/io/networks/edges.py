"""Edges from a list or a matrix: priors, gold standards, and the ranked lists of any tool."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.io.formats import extension
from regulode.io.networks.graphml import graphml_table
from regulode.io.networks.long_lists import read_long_list
from regulode.io.networks.sif import is_sif, sif_table
from regulode.io.networks.weights import (
    SIGNS,
    WEIGHT_HEADINGS,
    distinct_cells,
    first_headed,
    is_value,
    read_weights,
    signs_of,
)
from regulode.io.tables.dialect import MISSING, is_number
from regulode.io.tables.headings import heading_key
from regulode.io.tables.parsing import NoRowsError, TableSource, parse_table, read_table
from regulode.io.tables.read_options import Axis as Axis
from regulode.io.tables.table import Table
from regulode.io.tables.text import read_text
from regulode.network import Network
from regulode.notes import note
from regulode.types import Array, Floats, Indices

EdgeSource = TableSource | Network

_REGULATOR = ["sourcegenesymbol", "regulator", "tf", "source", "gene1", "from", "regulatorygene"]
_REGULATOR += ["transcriptionfactor", "regulators", "regulatorname", "tfname", "node1", "genea"]
_TARGET = ["targetgenesymbol", "target", "gene2", "to", "targetgene", "targets", "targetname"]
_TARGET += ["regulatedgene", "node2", "geneb", "gene"]
_ABOUT_ENDS = re.compile(r"regul|target|source|factor|(gene|tf)(\b|[ _.]?[a-z]{2})", re.IGNORECASE)
_NAMES_TARGET = re.compile("target|regulated")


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


def read_edges(source: EdgeSource, regulators_in: Axis | None = None) -> EdgeList:
    """Read an edge list, with or without a header, or a matrix.

    A matrix has its regulators in columns, unless ``regulators_in`` is ``"rows"``.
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
        elif long := read_long_list(source, partial(_plain_list, os.fspath(source))):
            table = long
        else:
            content, name = read_text(source), os.fspath(source)
            if _is_graphml(content, name):
                return replace(read_edges(graphml_table(content, name)), source=name)
            if extension(name) == "sif" or is_sif(content):
                return replace(_from_list(sif_table(content, name)), weight=None)
            table = parse_table(content, name, _has_header, _holds_values)
    except NoRowsError:
        none = np.zeros(0, np.int8)
        name = "the edge table" if isinstance(source, pd.DataFrame) else os.fspath(source)
        return EdgeList(name, (), none, none, np.zeros(0), none)
    return _from_matrix(table, regulators_in) if _is_matrix(table) else _from_list(table)


def _is_graphml(content: str, name: str) -> bool:
    return extension(name) == "graphml" or "<graphml" in content[:1000]


def _plain_list(name: str, content: str) -> Table | None:
    """The table of this text, unless it is in another form than a delimited list of edges."""
    if _is_graphml(content, name) or extension(name) == "sif" or is_sif(content):
        return None
    table = parse_table(content, name, _has_header, _holds_values)
    return None if _is_matrix(table) else table


def _holds_values(heading: str) -> bool:
    return bool(heading) and heading_key(heading) not in (*_REGULATOR, *_TARGET)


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
    if heading_key(first[-1]) in WEIGHT_HEADINGS and len(first) > 2:
        return True
    recurs = {cell for row in below for cell in row[:2]} & set(first[:2])
    if recurs and not any(map(is_value, second[1:2])):
        return False
    keys = set(map(heading_key, first))
    named = keys & {*_REGULATOR} and keys & {*_TARGET}
    if named or (len(first) > 1 and all(map(_ABOUT_ENDS.search, first[:2]))):
        return not any(map(is_value, first))
    return any(
        is_value(under) and not is_value(above) and above not in MISSING
        for above, under in zip(first[1:], second[1:], strict=False)
    )


def _is_matrix(table: Table) -> bool:
    named = first_headed(table, _REGULATOR) is not None and first_headed(table, _TARGET) is not None
    labelled = len(table.header) > 1 and all(table.header[1:])
    return labelled and not named and table.text_columns() in ([], [0])


def _from_matrix(table: Table, regulators_in: Axis | None) -> EdgeList:
    labelled = table.text_columns() == [0] or len(table.header) != len(table)
    values = table.numbers(range(labelled, len(table.header)))
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(
            f"{table.place(int(infinite.argmax()))}: a weight is infinite. Correct it."
        )
    values = np.nan_to_num(values)
    columns = table.header[labelled:]
    rows = table.text(0) if labelled else columns
    if regulators_in is None and heading_key(table.header[0]) in _REGULATOR:
        regulators_in = "rows"
    regulators, targets = columns, rows
    if regulators_in == "rows":
        values, regulators, targets = values.T, rows, columns
    note(f"{table.name}: a matrix, with regulators in {regulators_in or 'columns'}.")
    codes, genes = pd.factorize(np.array([*regulators, *targets], dtype=object))
    target, regulator = np.nonzero(values)
    weight = values[target, regulator]
    ends = codes[regulator], codes[len(regulators) + target]
    axes = codes[: len(regulators)], codes[len(regulators) :]
    return EdgeList(table.name, tuple(genes), *ends, weight, signs_of(weight), axes=axes)


def _from_list(table: Table) -> EdgeList:
    free = list(range(len(table.header)))
    if len(free) > 2 and not table.header[0] and table.header[1]:
        free.remove(0)  # Row numbers from R or pandas.
    if len(free) < 2:
        raise InputError(
            f"{table.name} has one column. An edge list needs a regulator and a target on each "
            "line, separated by a tab or a comma."
        )
    regulator, target = first_headed(table, _REGULATOR), first_headed(table, _TARGET)
    if regulator is None or target is None:
        regulator, target = free[:2]
        first, second = (table.header[column].lower() for column in free[:2])
        if _NAMES_TARGET.search(first) and not _NAMES_TARGET.search(second):
            regulator, target = target, regulator
        elif len(free) == 3 and all(
            cell.lower() in SIGNS for cell in distinct_cells(table, target)[1]
        ):
            target = free[2]  # The order of SIF.
    free = [column for column in free if column not in (regulator, target)]

    genes, ends = _ends(table, regulator, target)
    weight, sign, used = read_weights(table, free)
    if {genes[end] for end in ends[1][:1000]} <= {"0", "1", "-1", "+", "-"}:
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
    return EdgeList(table.name, genes, ends[0], ends[1], weight, sign, rest, heading)


def _other_column(table: Table, column: int) -> Array:
    """Numbers if that is all it holds, and otherwise text."""
    if column not in table.text_columns():
        with suppress(InputError):
            return table.numbers([column])[:, 0]
    return np.array(table.text(column), dtype=object)


def _ends(table: Table, *columns: int) -> tuple[tuple[str, ...], list[Indices]]:
    positions: dict[str, int] = {}
    ends: list[Indices] = []
    for column in columns:
        codes, names = distinct_cells(table, column)
        if "" in names:
            row = int(np.argmax(codes == names.index("")))
            raise InputError(
                f"{table.place(row)}: an edge needs a regulator and a target. "
                "Fill in the missing name, or remove the line."
            )
        ends.append(np.array([positions.setdefault(n, len(positions)) for n in names])[codes])
    return tuple(positions), ends
