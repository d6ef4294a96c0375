"""An expression table with or without a sample sheet."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.geo import is_series_matrix, read_series_matrix
from regulode.io.headings import GENE_HEADINGS, heading_key, is_plain_role, role_of
from regulode.io.inferelator import is_inferelator, read_chains
from regulode.io.layout import is_number
from regulode.io.matching import best_match, match_sheet
from regulode.io.matrices import (
    Matrix,
    has_row_names,
    label_columns,
    named_genes,
    samples_in_columns,
    samples_in_rows,
)
from regulode.io.options import ReadOptions
from regulode.io.perturbations import is_wild_type
from regulode.io.pseudotime import bin_cells, read_pseudotime
from regulode.io.sheets import Sheet, read_entries
from regulode.io.tables import Table, TableSource, clean_name, parse_table, read_labels, read_table
from regulode.io.text import read_text
from regulode.notes import note
from regulode.study.design import Entry, Measurements
from regulode.study.names import match_names
from regulode.study.times import parse_time

_MOST_LABEL_ROWS = 8


def read_expression(source: TableSource, options: ReadOptions) -> Measurements:
    """Read a file or a DataFrame."""
    described = None
    if isinstance(source, pd.DataFrame):
        table = read_table(source, "the expression table")
    elif is_series_matrix(content := read_text(source)):
        table, described = read_series_matrix(content, os.fspath(source))
    else:
        table = parse_table(content, os.fspath(source))
    sheet = read_sheet(options.samples)
    if options.pseudotime is not None:
        branches = read_pseudotime(options.pseudotime, sheet or table)
        matrix = _oriented(table, branches.cells, options)
        genes, values = named_genes(matrix, options)
        return bin_cells(table.name, values, matrix.sample_names, genes, branches, options)

    if sheet is not None:
        matrix = _oriented(table, sheet, options)
        titles = (
            []
            if described is None
            else [described.text(c) for c in range(2)[: len(described.header)]]
        )
        matched = match_sheet(sheet, table.name, matrix.sample_names, *titles)
    else:
        matrix = _self_described(table, options)
        rows = range(len(matrix.values))
        key = next(
            (
                c
                for c, h in enumerate(matrix.sample_labels.header)
                if role_of(h) == "sample" or not h
            ),
            None,
        )
        matched = Sheet(described or matrix.sample_labels, rows, key, in_order=described is None)
    genes, values = named_genes(matrix, options)
    entries, unit = entries_of(matched, genes, options)
    names = matrix.sample_names
    if sheet is None and all(map(str.isdigit, names)):
        names = [""] * len(names)  # Row numbers from R or pandas.
    return Measurements(table.name, genes, names, values, entries, unit)


def read_sheet(source: TableSource | None) -> Table | None:
    return None if source is None else read_labels(source, "the sample sheet")


def entries_of(sheet: Sheet, genes: Sequence[str], options: ReadOptions) -> tuple[list[Entry], str]:
    if is_inferelator(sheet.table):
        return read_chains(sheet, genes), ""
    return read_entries(sheet, genes, options)


def _oriented(table: Table, sheet: Table, options: ReadOptions) -> Matrix:
    """Whichever axis matches the sheet's names is the sample axis."""
    axis = options.genes_in
    if axis is None:
        across = best_match(sheet, table.header)[0]
        down = 0 if across == len(sheet) < len(table) else best_match(sheet, table.text(0))[0]
        if across == down > 0 and heading_key(table.header[0]) not in GENE_HEADINGS:
            if role_of(table.header[0]) != "sample":
                raise InputError(
                    f"The names in {sheet.name} match both the rows and the columns of "
                    f"{table.name}. Give --genes-in rows or --genes-in columns."
                )
            down += 1
        axis = "columns" if down > across else "rows"
    if axis == "rows":
        if not has_row_names(table) and best_match(sheet, table.header[:1])[0]:
            raise InputError(f"{table.name} has no gene names. Put them in the first column.")
        return samples_in_columns(table)
    table = replace(table, header=["sample", *table.header[1:]])
    wanted = replace(options, time_column=options.time_column or _column_name(options.pseudotime))
    return samples_in_rows(table, label_columns(table, wanted))


def _column_name(pseudotime: object) -> str | None:
    return pseudotime if isinstance(pseudotime, str) else None


def _self_described(table: Table, options: ReadOptions) -> Matrix:
    """A table with no sheet: by its time column, its time row, or else as steady states."""
    if all(is_number(heading) for heading in table.header) and not has_row_names(table):
        raise InputError(
            f"{table.name} has numbers but no gene names. Add a header, such as time,GAL4,GAL80."
        )
    if options.genes_in != "columns" and (matrix := _with_label_rows(table, options)):
        return matrix
    labels = label_columns(table, options)
    if options.genes_in is None:
        timed = any(_is_time(table.header[column], options) for column in labels)
        in_rows = not timed and _genes_are_rows(table, labels, options)
    else:
        timed, in_rows = True, options.genes_in == "rows"
    if not timed:
        axis = "rows" if in_rows else "columns"
        note(
            f"{table.name} has no time column, and its genes are taken to be in {axis}. "
            "--samples gives times; --genes-in turns the table."
        )
    return samples_in_columns(table) if in_rows else samples_in_rows(table, labels)


def _is_time(heading: str, options: ReadOptions) -> bool:
    if options.time_column is not None:
        return heading_key(heading) == heading_key(options.time_column)
    return role_of(heading) == "time"


def _genes_are_rows(table: Table, labels: list[int], options: ReadOptions) -> bool:
    if not has_row_names(table):
        return False
    names = table.text(0)
    down, across = ((match_names(options.expected, n) >= 0).sum() for n in (names, table.header))
    if down != across:
        return bool(down > across)
    corner = heading_key(table.header[0])
    if corner in GENE_HEADINGS or corner in ("id", "name"):
        return True
    return not (
        any(role_of(table.header[c]) for c in labels)
        or any(map(is_wild_type, filter(None, names[:1])))
    )


def _with_label_rows(table: Table, options: ReadOptions) -> Matrix | None:
    """A table with a time column, turned: the times are its header or one of its first rows."""
    top = [table.header, *table.cells.iloc[:_MOST_LABEL_ROWS].to_numpy(object)]
    count = 1
    while count < len(top) and (
        is_plain_role(name := clean_name(top[count][0]))
        or _is_time(name, options)
        and options.time_column
    ):
        count += 1
    headings = [clean_name(row[0]) for row in top[:count]]
    if not any(_is_time(heading, options) for heading in headings[1:]):
        if not _header_is_times(table, options):
            return None
        headings[0] = (
            headings[0] if _is_time(headings[0], options) else options.time_column or "time"
        )
    elif not role_of(headings[0]):
        headings[0] = "sample"
    matrix = samples_in_columns(table.rows(range(count - 1, len(table))))
    first = len(table.header) - len(matrix.values)
    cells = pd.DataFrame(np.array([row[first:] for row in top[:count]], dtype=object).T)
    return replace(matrix, sample_labels=Table(table.name, headings, cells))


def _header_is_times(table: Table, options: ReadOptions) -> bool:
    text = set(table.text_columns())
    cells = [
        heading for column, heading in enumerate(table.header) if column and column not in text
    ]
    if len(cells) < 2 or not has_row_names(table) or not all(map(parse_time, cells)):
        return False
    typed = [time for time in map(parse_time, cells) if time]
    if _is_time(table.header[0], options):
        # With times down the first column too, the headings are genes such as E1 or 7157.
        return not all(map(parse_time, table.text(0)))
    # 1, 2, 3 and D1, P2 are as likely to number samples or donors.
    if all(is_number(cell) for cell in cells):
        numbers = sorted(time.amount for time in typed)
        return numbers != [numbers[0] + step for step in range(len(numbers))] and numbers[0] <= 0
    return all(
        cell[0].isdigit() or len(cell) > 3 or t.prefix in ("t", "zt")
        for cell, t in zip(cells, typed, strict=True)
    )
