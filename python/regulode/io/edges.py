"""Edges from a list or a matrix: priors, gold standards, and the ranked lists of any tool."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from regulode.arrays import Array, Floats, Indices
from regulode.errors import InputError, require
from regulode.io.formats import extension
from regulode.io.graphml import graphml_table
from regulode.io.headings import heading_key
from regulode.io.layout import MISSING, is_number
from regulode.io.options import Axis as Axis
from regulode.io.parsing import NoRowsError, TableSource, read_table
from regulode.io.table import Table, clean_name
from regulode.io.text import read_text
from regulode.network import Network
from regulode.notes import note

EdgeSource = TableSource | Network

_REGULATOR = ["regulator", "tf", "source", "gene1", "from", "regulatorygene", "transcriptionfactor"]
_REGULATOR += ["regulators", "regulatorname", "tfname", "sourcegenesymbol", "node1", "genea"]
_TARGET = ["target", "gene2", "to", "targetgene", "targets", "targetname", "regulatedgene"]
_TARGET += ["targetgenesymbol", "node2", "geneb", "gene"]
_WEIGHT = ["score", "weight", "edgeweight", "importance", "combinedconfidences", "probability"]
_WEIGHT += ["confidence", "value", "edge", "label"]
_SMALL_IS_GOOD = ["rank", "p", "pval", "pvalue", "padj", "fdr", "qval", "qvalue"]
_REFERENCES = ["pmid", "pubmed", "reference", "references", "id", "index"]
_SIGN = ["sign", "type", "mor", "effect", "mode", "regulation", "interaction", "direction"]
_SIGNS = {
    **dict.fromkeys(["+", "activates", "activation", "activator", "positive", "up", "->"], 1),
    **dict.fromkeys(["-", "\N{MINUS SIGN}", "\N{EN DASH}", "represses", "repression", "-|"], -1),
    **dict.fromkeys(["repressor", "inhibits", "inhibition", "inhibitor", "negative", "down"], -1),
    **dict.fromkeys(["+-", "-+", "+/-", "?", "regulates", "unknown", "dual", "pd", "pp"], 0),
}
_ABOUT_ENDS = re.compile(r"regul|target|source|factor|(gene|tf)(\b|[ _.]?[a-z]{2})", re.IGNORECASE)
_TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}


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
    if isinstance(source, str | os.PathLike):
        if extension(source) == "sif":
            return replace(_from_sif(read_text(source), os.fspath(source)), weight=None)
        if extension(source) == "graphml":
            return replace(read_edges(graphml_table(source)), source=os.fspath(source))
    try:
        table = read_table(source, "the edge table", has_header=_has_header, numeric=_holds_values)
    except NoRowsError:
        none = np.zeros(0, np.int8)
        name = "the edge table" if isinstance(source, pd.DataFrame) else os.fspath(source)
        return EdgeList(name, (), none, none, np.zeros(0), none)
    return _from_matrix(table, regulators_in) if _is_matrix(table) else _from_list(table)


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
    recurs = {cell for row in below for cell in row[:2]} & set(first[:2])
    if recurs and not any(map(_is_value, second[1:2])):
        return False
    keys = set(map(heading_key, first))
    named = keys & {*_REGULATOR} and keys & {*_TARGET}
    if named or (len(first) > 1 and all(map(_ABOUT_ENDS.search, first[:2]))):
        return not any(map(_is_value, first))
    return any(
        _is_value(under) and not _is_value(above) and above not in MISSING
        for above, under in zip(first[1:], second[1:], strict=False)
    )


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in _SIGNS or cell.lower() in _TRUTHS


def _find(table: Table, names: list[str]) -> int | None:
    keys = list(map(heading_key, table.header))
    return next((keys.index(name) for name in names if name in keys), None)


def _is_matrix(table: Table) -> bool:
    named = _find(table, _REGULATOR) is not None and _find(table, _TARGET) is not None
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
    return EdgeList(table.name, tuple(genes), *ends, weight, _signs_of(weight), axes=axes)


def _signs_of(weight: Floats) -> Array:
    """Weights that are never negative say nothing of signs."""
    return (np.sign(weight) * (weight < 0).any()).astype(np.int8)


def _from_sif(content: str, name: str) -> EdgeList:
    """Each line is a regulator, a kind of edge, and any number of targets."""
    delimiter = "\t" if "\t" in content else None
    lines = [line.split(delimiter) for line in content.split("\n")]
    edges = [(cells[0], end, cells[1]) for cells in lines for end in cells[2:] if end.strip()]
    if not edges:
        raise InputError(f"{name} has no edges. Each line needs a regulator, a kind and a target.")
    return _from_list(
        Table.of_labels(
            name, ["regulator", "target", "interaction"], list(zip(*edges, strict=True))
        )
    )


def _from_list(table: Table) -> EdgeList:
    free = list(range(len(table.header)))
    if len(free) > 2 and not table.header[0] and table.header[1]:
        free.remove(0)  # Row numbers from R or pandas.
    if len(free) < 2:
        raise InputError(
            f"{table.name} has one column. An edge list needs a regulator and a target on each "
            "line, separated by a tab or a comma."
        )
    regulator, target = _find(table, _REGULATOR), _find(table, _TARGET)
    if regulator is None or target is None:
        regulator, target = free[:2]
        if len(free) == 3 and all(cell.lower() in _SIGNS for cell in _distinct(table, target)[1]):
            target = free[2]  # The order of SIF.
    free = [column for column in free if column not in (regulator, target)]

    genes, ends = _ends(table, regulator, target)
    weight, sign, used = _weights(table, free)
    if {genes[end] for end in ends[1][:1000]} <= {"0", "1", "-1", "+", "-"}:
        raise InputError(
            f"{table.name}: the column of targets holds only signs, 0 or 1. An edge list needs a "
            "regulator and a target on each line, before any score."
        )
    text = table.text_columns()
    rest = {
        table.header[column]: np.array(table.text(column), dtype=object)
        if column in text
        else table.numbers([column])[:, 0]
        for column in free
        if column not in used and table.header[column]
    }
    heading = "" if used[0] is None else table.header[used[0]]
    return EdgeList(table.name, genes, ends[0], ends[1], weight, sign, rest, heading)


def _distinct(table: Table, column: int) -> tuple[Indices, list[str]]:
    codes, cells = pd.factorize(table.cells(column), use_na_sentinel=False)
    return codes, list(map(clean_name, cells))


def _ends(table: Table, *columns: int) -> tuple[tuple[str, ...], list[Indices]]:
    positions: dict[str, int] = {}
    ends: list[Indices] = []
    for column in columns:
        codes, names = _distinct(table, column)
        if "" in names:
            row = int(np.argmax(codes == names.index("")))
            raise InputError(
                f"{table.place(row)}: an edge needs a regulator and a target. "
                "Fill in the missing name, or remove the line."
            )
        ends.append(np.array([positions.setdefault(n, len(positions)) for n in names])[codes])
    return tuple(positions), ends


def _weights(table: Table, free: list[int]) -> tuple[Floats | None, Array, list[int | None]]:
    """The weights, the signs, and the columns that they came from."""
    text = table.text_columns()
    words = {c: _from_words(table, c) for c in free if c in text or c == free[0]}
    signs = [c for c, found in words.items() if found is not None and found[0] is _SIGNS]
    truths = [c for c, found in words.items() if found is not None and found[0] is _TRUTHS]
    numeric = [c for c in free if c not in text and c not in signs]
    keys = list(map(heading_key, table.header))
    named_weight, named_sign = _find(table, _WEIGHT), _find(table, _SIGN)
    sign_column = named_sign if named_sign in numeric + signs else next(iter(signs), None)
    weight_column = named_weight if named_weight in numeric + truths else None
    if weight_column is None:
        # With no heading, a number after the sign is a reference, as in TRRUST.
        others = [c for c in numeric + truths if c != sign_column and keys[c] not in _REFERENCES]
        others = [c for c in others if keys[c] or sign_column is None or c < sign_column]
        weight_column = min(others, key=lambda c: keys[c] in _SMALL_IS_GOOD, default=None)

    def values(column: int) -> Floats:
        found = words.get(column)
        return table.numbers([column])[:, 0] if found is None else found[1]

    weight = None if weight_column is None else values(weight_column)
    if weight is not None and not np.isfinite(weight).all():
        raise InputError(
            f"{table.place(int(np.argmin(np.isfinite(weight))))}: the edge's score is missing or "
            "infinite. Give it a number, or remove the line."
        )
    if weight is not None and weight_column is not None and keys[weight_column] in _SMALL_IS_GOOD:
        tiny = np.finfo(float).tiny
        weight = 1 / (1 + weight) if keys[weight_column] == "rank" else -np.log10(weight + tiny)
    if sign_column is None:
        sign = np.zeros(len(table), np.int8) if weight is None else _signs_of(weight)
    else:
        stated = np.nan_to_num(values(sign_column))
        sign = np.sign(stated).astype(np.int8)
        # A word such as "regulates" marks an edge of unknown sign, and gives no weight.
        if weight is None and (sign_column in numeric or sign.all()):
            weight = stated
    return weight, sign, [weight_column, sign_column]


def _from_words(table: Table, column: int) -> tuple[Mapping[str, float], Floats] | None:
    """A column of signs or of truth values as numbers, with the vocabulary that it uses."""
    if column not in table.unparsed:
        return None
    codes, cells = _distinct(table, column)
    words = [cell.lower() for cell in cells]
    for vocabulary in (_SIGNS, _TRUTHS):
        if any(words) and all(word in vocabulary or not word for word in words):
            return vocabulary, np.array([vocabulary.get(word, 0.0) for word in words], float)[codes]
    return None
