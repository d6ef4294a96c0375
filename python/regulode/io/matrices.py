"""A table of expression values: its numbers, its labels, and which axis holds the samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regulode.arrays import Floats
from regulode.errors import InputError
from regulode.io.genes import merge_duplicates, names_from_mapping, renamed
from regulode.io.headings import ANNOTATIONS, heading_key, is_plain_role, role_of
from regulode.io.layout import is_number
from regulode.io.options import ReadOptions
from regulode.io.sheets import condition_headings
from regulode.io.tables import Table
from regulode.notes import note
from regulode.study.names import counted, match_names, some

_SUMMARY_ROWS = ("__", "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
"""What HTSeq and STAR write among the genes."""
_TOTALS = {"total", "totals", "sum", "grand total"}


@dataclass(frozen=True, eq=False)
class Matrix:
    """Samples x genes, with what the file says of each axis."""

    source: str
    values: Floats
    gene_labels: Table
    """A row for each gene. The first column names it."""
    sample_labels: Table
    """A row for each sample."""

    @property
    def sample_names(self) -> list[str]:
        labels = self.sample_labels
        for column, heading in enumerate(labels.header):
            if role_of(heading) == "sample" or not heading:
                return labels.text(column)
        return [""] * len(self.values)


def labels_table(source: str, heading: str, names: Sequence[str]) -> Table:
    return Table(source, [heading], pd.DataFrame({0: np.array(names, dtype=object)}))


def label_columns(table: Table, options: ReadOptions) -> list[int]:
    """The columns that describe samples, if samples are in rows."""
    named = {
        heading_key(h)
        for h in [options.time_column or "", *condition_headings(options, table.header)]
    }
    text = set(table.text_columns())
    found = []
    for column, heading in enumerate(table.header):
        if not heading and column == 0:
            found.append(column)
        elif column in text or heading_key(heading) in named - {""} or is_plain_role(heading):
            found.append(column)
        elif column == len(found) and role_of(heading) and _is_design(table, column):
            found.append(column)
    return found


def _is_design(table: Table, column: int) -> bool:
    """Whether a leading column called ``t`` or ``rep`` is not the gene of that name."""
    values = table.numbers([column])[:, 0]
    if role_of(table.header[column]) == "time":
        return not any(role_of(h) == "time" and is_plain_role(h) for h in table.header) and (
            4 * np.count_nonzero(np.diff(values) < 0) < len(values)
            or 2 * len(np.unique(values)) <= len(values)
        )
    return bool(np.array_equal(np.unique(values), np.arange(len(np.unique(values))) + values.min()))


def samples_in_rows(table: Table, labels: list[int]) -> Matrix:
    genes = _value_columns(table, labels)
    sheet = replace(
        table, header=[table.header[c] for c in labels], cells=table.cells.iloc[:, labels]
    )
    names = labels_table(table.name, "gene", [table.header[column] for column in genes])
    return Matrix(table.name, table.numbers(genes), names, sheet)


def samples_in_columns(table: Table) -> Matrix:
    described = {c for c, heading in enumerate(table.header) if heading_key(heading) in ANNOTATIONS}
    labels = sorted({0, *table.text_columns(), *described})
    if not table.header[0] and len(labels) > 1 and _counts_rows(table.text(0)):
        table = replace(table, header=table.header[1:], cells=table.cells.iloc[:, 1:])
        labels = [column - 1 for column in labels[1:]]
    samples = _value_columns(table, labels)
    genes = replace(
        table, header=[table.header[c] for c in labels], cells=table.cells.iloc[:, labels]
    )
    names = labels_table(table.name, "sample", [table.header[column] for column in samples])
    return Matrix(table.name, table.numbers(samples).T, genes, names)


def _counts_rows(cells: list[str]) -> bool:
    return cells[0] in ("0", "1") and all(cell.isdigit() for cell in cells)


def _value_columns(table: Table, labels: list[int]) -> list[int]:
    columns = sorted(set(range(len(table.header))) - set(labels))
    if not columns:
        raise InputError(
            f"{table.name} has no column of numbers. Check that it is the expression table, with "
            "tabs, commas or semicolons between its cells."
        )
    for column in columns:
        if not table.header[column]:
            row = next((row for row, cell in enumerate(table.text(column)) if cell), 0)
            raise InputError(
                f"{table.place(row)}: column {column + 1} has a value but no heading. "
                "Name the column, or remove the extra cell."
            )
    return columns


def has_row_names(table: Table) -> bool:
    """Whether the first column holds names, and not the values of a gene or a sample."""
    heading = heading_key(table.header[0])
    if not heading or heading in ANNOTATIONS or role_of(heading) == "sample":
        return True
    return not all(
        is_number(cell) or not cell for cell in table.rows(range(min(len(table), 50))).text(0)
    )


def named_genes(matrix: Matrix, options: ReadOptions) -> tuple[Sequence[str], Floats]:
    """The genes' final names, each once, and their values."""
    labels, values = matrix.gene_labels, matrix.values
    ids = labels.text(0)
    genes = gene_names(labels, ids, options)
    if genes is ids and len(labels.header) > 1:
        others = some(filter(None, labels.header[1:]), 6)
        note(f"{labels.name}: taken to describe the genes, and not used: {others}.")
    other = [i for i, name in enumerate(ids) if not name or name.startswith(_SUMMARY_ROWS)]
    if ids[-1].lower() in _TOTALS:
        other.append(len(ids) - 1)
    if other:
        names = some(ids[index] or "(no name)" for index in other)
        note(f"Left out {counted(len(other), 'line')} that are not genes: {names}.")
        kept = np.setdiff1d(np.arange(len(ids)), other)
        genes, values = [genes[index] for index in kept.tolist()], values[:, kept]
    if not len(genes):
        raise InputError(f"{matrix.source} has no gene names. Put them in the first column.")
    return merge_duplicates(genes, values, options.duplicates, matrix.source)


def gene_names(labels: Table, ids: list[str], options: ReadOptions) -> list[str]:
    """Names from the column or the file that the user chose, or that the regulators are in."""
    source, merging = options.gene_names, options.duplicates is not None
    keys = list(map(heading_key, labels.header))
    if isinstance(source, str) and heading_key(source) in keys:
        return renamed(ids, labels.text(keys.index(heading_key(source))), merging)
    if source is not None:
        return renamed(ids, names_from_mapping(ids, source), merging)
    if options.expected and len(keys) > 1 and (match_names(options.expected, ids) < 0).all():
        for column in labels.text_columns():
            if (match_names(options.expected, names := labels.text(column)) >= 0).any():
                note(f"{labels.name}: gene names from {labels.header[column]!r}, as in the list.")
                return renamed(ids, names, merging)
    return ids
