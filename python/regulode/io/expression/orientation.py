"""Which axis of an expression table holds the samples, and which columns describe them."""

from dataclasses import replace
from typing import get_args

import numpy as np

from regulode.errors import InputError
from regulode.io.design.matching import best_match
from regulode.io.design.sheets import find_column
from regulode.io.expression.matrices import (
    Matrix,
    name_column,
    require_header,
    samples_in_columns,
    samples_in_rows,
)
from regulode.io.expression.reshaping import sheet_from_names
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import GENE_HEADINGS, Role, heading_key, is_plain_role, role_of
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import match_names
from regulode.study.times import parse_time

_MOST_LABEL_ROWS = 8
_CORNERS = GENE_HEADINGS | {"", "id", "name"}
"""The headings above the names of genes."""


def by_sheet(table: Table, sheet: Table, options: ReadOptions, *titles: list[str]) -> Matrix:
    """Whichever axis matches the sheet's names is the sample axis."""
    axis, first = options.genes_in, name_column(table) or 0
    if axis is None:
        corner = table.header[first]
        across = best_match(sheet, table.header, *titles)[0]
        settled = across == len(sheet) and (
            heading_key(corner) in GENE_HEADINGS or across < len(table) // 10
        )
        down = 0 if settled else best_match(sheet, table.text(first))[0]
        if (
            across == down > 0
            and role_of(corner) != "sample"
            and heading_key(corner) not in GENE_HEADINGS
        ):
            raise InputError(
                f"The names in {sheet.name} match both the rows and the columns of {table.name}. "
                "Give --genes-in rows or --genes-in columns."
            )
        by_corner = down == across and role_of(corner) == "sample"
        axis = "columns" if down > across or by_corner else "rows"
    if axis == "rows":
        if name_column(table) is None and not best_match(sheet, table.header[:1])[0]:
            table = replace(table, header=["gene", *table.header[1:]])  # Ids that are numbers.
        return samples_in_columns(table)
    table = replace(table, header=[*table.header[:first], "sample", *table.header[first + 1 :]])
    labels = [first, *(column for column in label_columns(table, options) if column != first)]
    return samples_in_rows(table, labels)


def by_itself(table: Table, options: ReadOptions) -> Matrix:
    """A table with no sheet: by its time column, its row of times, or else as steady states."""
    if options.genes_in != "columns" and (matrix := _with_label_rows(table, options)):
        return matrix
    labels = label_columns(table, options)
    timed = any(_is_time(table.header[column], options) for column in labels)
    in_rows = options.genes_in == "rows"
    if not timed and not in_rows and labels == [0] and _index_is_times(table):
        table, timed = replace(table, header=["time", *table.header[1:]]), True
    if options.time_column is not None:
        find_column(table, options.time_column, "--time-column")
    guessed = options.genes_in is None and not timed
    in_rows = _genes_are_rows(table, labels, options) if guessed else in_rows
    if in_rows and heading_key(table.header[0]) not in _CORNERS:
        require_header(table, 1)
    matrix = samples_in_columns(table) if in_rows else samples_in_rows(table, labels)
    unlabelled = len(matrix.sample_labels.header) == 1 and not timed
    if unlabelled and (sheet := sheet_from_names(table.name, matrix.sample_names)):
        return replace(matrix, sample_labels=sheet)
    if guessed:
        note(
            f"{table.name} has no times, and its genes are taken to be in "
            f"{'rows' if in_rows else 'columns'} (--genes-in turns it). "
            "Give times with --samples or --time-column."
        )
    return matrix


def label_columns(table: Table, options: ReadOptions) -> list[int]:
    """The columns that describe samples, if samples are in rows."""
    named = set(map(heading_key, options.named_columns(table.header)))
    text = set(table.text_columns())
    found: list[int] = []
    for column, heading in enumerate(table.header):
        if (
            column in text
            or (column == 0 and not heading)
            or is_plain_role(heading)
            or (named and heading_key(heading) in named)
            or (column == len(found) and role_of(heading) and _is_design(table, column))
        ):
            found.append(column)
    return found


def _is_design(table: Table, column: int) -> bool:
    """Whether a leading column called ``t`` or ``rep`` is not the gene of that name."""
    role, values = role_of(table.header[column]), table.numbers([column])[:, 0]
    levels = np.unique(values)
    if role != "time":
        return role == "sample" or np.array_equal(levels, (levels[0] > 0) + np.arange(len(levels)))
    if any(is_plain_role(heading) and role_of(heading) == "time" for heading in table.header):
        return False
    falls = int(np.count_nonzero(np.diff(values) < 0))
    return 4 * falls < len(values) or 2 * len(levels) <= len(values)


def _is_time(heading: str, options: ReadOptions) -> bool:
    if options.time_column is not None:
        return heading_key(heading) == heading_key(options.time_column)
    return role_of(heading) == "time"


def _genes_are_rows(table: Table, labels: list[int], options: ReadOptions) -> bool:
    if (first := name_column(table)) is None:
        return False
    names = table.text(first)
    down, across = ((match_names(options.expected, n) >= 0).sum() for n in (names, table.header))
    if down != across:
        return bool(down > across)
    if heading_key(table.header[first]) in _CORNERS - {""}:
        return True
    described = any(role_of(table.header[column]) for column in labels)
    numbered = not table.header[first] and {"0", "1"} & set(names) and all(map(str.isdigit, names))
    return not (described or numbered or "wt" in names)


def _index_is_times(table: Table) -> bool:
    """Row labels such as 0, 10, 20 are times: neither row numbers nor the ids of genes."""
    names = table.text(0)
    if table.header[0] or not all(map(is_number, names)):
        return False
    levels = np.unique(table.numbers([0]))
    return bool(levels[0] == 0 and (len(levels) < len(names) or levels[-1] != len(levels) - 1))


def _with_label_rows(table: Table, options: ReadOptions) -> Matrix | None:
    """A table with a time column, turned: the times are its header or one of its rows."""
    if any(heading_key(heading) == "time" for heading in table.header[1:]):
        return None
    names = table.text(0)
    wanted = {*get_args(Role), "experiment", *map(str.lower, options.named_columns(names))}
    described = [
        row
        for row, name in enumerate(names)
        if name.lower() in wanted or (row < _MOST_LABEL_ROWS and is_plain_role(name))
    ]
    headings = [table.header[0], *(names[row] for row in described)]
    if any(_is_time(heading, options) for heading in headings[1:]):
        headings[0] = headings[0] if role_of(headings[0]) else "sample"
    elif not _header_is_times(table, options):
        return None
    elif not _is_time(headings[0], options):
        headings[0] = options.time_column or "time"
    rows = [table.header, *map(table.row_text, described)]
    numbered = replace(
        table, header=["gene", *(h or f"{c}" for c, h in enumerate(table.header[1:]))]
    )
    matrix = samples_in_columns(numbered.rows(np.delete(np.arange(len(table)), described)))
    cells = [row[-len(matrix.values) :] for row in rows]
    labels = replace(Table.of_labels(table.name, headings, cells), marks=table.marks)
    return replace(matrix, sample_labels=labels)


def _header_is_times(table: Table, options: ReadOptions) -> bool:
    text = set(table.text_columns())
    cells = [heading for c, heading in enumerate(table.header) if c and c not in text]
    if len(cells) < 2 or not all(map(parse_time, cells)) or name_column(table) != 0:
        return False
    times = [time for time in map(parse_time, cells) if time]
    if _is_time(table.header[0], options):
        # With times down the first column too, the headings are genes such as E1 or 7157.
        return not all(map(parse_time, table.text(0)))
    # 1, 2, 3 and D1, P2 are as likely to number samples or donors.
    if all(map(is_number, cells)):
        numbers = sorted(time.amount for time in times)
        return numbers != [numbers[0] + step for step in range(len(numbers))] and numbers[0] <= 0
    return all(
        cell[0].isdigit() or (time.unit and len(cell) > 3) or time.prefix.startswith(("t", "zt"))
        for cell, time in zip(cells, times, strict=True)
    )
