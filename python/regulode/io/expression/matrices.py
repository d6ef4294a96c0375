"""A table of expression values, split into its numbers and the labels of each axis."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulode.errors import InputError
from regulode.io.tables.dialect import is_number
from regulode.io.tables.genes import merge_duplicates, names_from_mapping, renamed
from regulode.io.tables.headings import ANNOTATIONS, GENE_HEADINGS, heading_key, role_of
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import match_names, some
from regulode.types import Floats

_SUMMARY_ROW = re.compile(
    r"(X?__.*|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned(_\w+)?|multimapped"
    r"|(total|(un)?mapped)[ _](reads|counts)|lib(rary)?[ _.]size"
    r"|too_low_aQual|not_aligned|alignment_not_unique|_?(unmapped|no_feature|ambiguous)|\*|)",
    re.IGNORECASE,
)
"""What HTSeq, STAR, featureCounts and samtools write among the genes."""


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
    def naming_column(self) -> int | None:
        headings = enumerate(self.sample_labels.header)
        return next((c for c, text in headings if not text or role_of(text) == "sample"), None)

    @property
    def sample_names(self) -> list[str]:
        column = self.naming_column
        return [""] * len(self.values) if column is None else self.sample_labels.text(column)


def name_column(table: Table) -> int | None:
    """The column that names the rows, if there is one. It is seldom any but the first."""
    keys, text = list(map(heading_key, table.header)), table.text_columns()
    numbered = (
        not keys[0] and table.text(0)[0] in ("0", "1") and all(map(str.isdigit, table.text(0)))
    )
    if numbered and text:
        return text[0]  # R and pandas put row numbers before the names.
    if not keys[0] or keys[0] in GENE_HEADINGS or role_of(table.header[0]) == "sample":
        return 0
    named = [column for column, key in enumerate(keys) if key in GENE_HEADINGS]
    return next(iter(named + text), None)


def samples_in_rows(table: Table, labels: Sequence[int]) -> Matrix:
    """``labels`` are the columns that describe the samples."""
    genes = _value_columns(table, labels)
    names = Table.of_labels(table.name, ["gene"], [[table.header[column] for column in genes]])
    return Matrix(table.name, table.numbers(genes), names, table.columns(labels))


def samples_in_columns(table: Table) -> Matrix:
    first = name_column(table)
    if first is None:
        raise InputError(f"{table.name} has no gene names. Put them in the first column.")
    described = {c for c, heading in enumerate(table.header) if heading_key(heading) in ANNOTATIONS}
    labels = [first, *sorted({*table.text_columns(), *described} - {first})]
    samples = _value_columns(table, labels if table.header[0] else [0, *labels])
    names = Table.of_labels(table.name, ["sample"], [[table.header[column] for column in samples]])
    return Matrix(table.name, table.numbers(samples).T, table.columns(labels), names)


def _value_columns(table: Table, labels: Sequence[int]) -> list[int]:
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


def require_header(table: Table, labels: int = 0) -> None:
    """Refuse a table whose first line is values, after so many columns of labels."""
    cells = table.header[labels:]
    counting = cells == [str(number) for number in range(1, len(cells) + 1)]
    if all(map(is_number, cells)) and not counting and (labels or not table.text_columns()):
        raise InputError(
            f"{table.name} starts with numbers, and so has no header. "
            "Add one, such as time,GAL4,GAL80 or gene,sample1,sample2."
        )


def named_genes(matrix: Matrix, options: ReadOptions) -> tuple[Sequence[str], Floats]:
    """The genes' final names, each once, and their values."""
    labels, values = matrix.gene_labels, matrix.values
    ids = labels.text(0)
    genes = gene_names(labels, ids, options)
    if genes is ids and len(labels.header) > 1:
        others = some(filter(None, labels.header[1:]), 6)
        note(f"{labels.name}: taken to describe the genes, and not used: {others}.")
    other = [
        i
        for i, name in enumerate(ids)
        if ("_" in name or " " in name or len(name) < 12) and _SUMMARY_ROW.fullmatch(name)
    ]
    if other:
        names = some(ids[index] or "(no name)" for index in other)
        note(f"Left out, since they are not genes: {names}.")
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
