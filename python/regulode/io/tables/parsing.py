"""The one reader of tables. Names stay text; numbers are parsed by pandas."""

import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.tables.dialect import (
    MISSING,
    Layout,
    NumberMarks,
    find_layout,
    is_comment,
    is_number,
    is_remark,
    split_line,
)
from regulode.io.tables.table import Table, clean_name
from regulode.io.tables.text import read_text
from regulode.notes import note
from regulode.types import Array, Floats

TableSource = FilePath | pd.DataFrame
HeaderTest = Callable[[list[list[str]]], bool]
"""Given a table's first rows, says whether the very first is a header."""
HeadingTest = Callable[[str], bool]

_MOST_LABELS = 12
_CHUNK_CELLS, _FEWEST_CHUNK_ROWS = 400_000, 1000
"""Chunks stay in the cache, and pandas never holds a second copy of a large table."""
_NO_NUMBER = sorted(MISSING - {"-", "\N{EN DASH}", "?"})
"""In a column of signs, a dash is no missing value."""
_TOTALS = {"total", "totals", "sum", "grand total", "average", "mean"}


class NoRowsError(InputError):
    """Only a list of edges can do without rows."""


def read_table(
    source: TableSource,
    what: str = "the table",
    *,
    has_header: HeaderTest | None = None,
    numeric: HeadingTest | None = None,
) -> Table:
    """Read a delimited file, a worksheet or a DataFrame, whose index is then its first column.

    The first column stays as typed even if it holds only digits, and so do those whose heading
    is not ``numeric``. ``what`` names a DataFrame in messages.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, what)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{what} must be a path or a DataFrame, not {type(source).__name__}.")
    return parse_table(read_text(source), os.fspath(source), has_header, numeric)


def read_labels(source: TableSource, what: str, *, headed: bool = True) -> Table:
    """`read_table` with every column as text."""
    return read_table(source, what, has_header=lambda rows: headed, numeric=lambda heading: False)


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if not len(frame) or not frame.columns.size + (frame.index.dtype.kind == "O"):
        raise NoRowsError(f"{name} is empty.")
    index = [] if _numbers_rows(frame) else list(frame.index.names)
    header = list(map(clean_name, [*index, *frame.columns]))
    parsed = np.empty((len(frame), len(header)), order="F")
    unparsed = {
        len(index) + i: cells for i, cells in _split(frame, parsed[:, len(index) :]).items()
    }
    for level in range(len(index)):
        unparsed[level] = frame.index.get_level_values(level).to_numpy(object)
    return Table(name, header, parsed, unparsed, np.arange(len(frame)))


def _numbers_rows(frame: pd.DataFrame) -> bool:
    """Whether the index says nothing. Whole numbers beside no text may be ids or times."""
    if frame.index.names != [None] or frame.index.dtype.kind not in "iu":
        return False
    in_order = np.array_equal(np.sort(frame.index), np.arange(len(frame)))
    return in_order or any(dtype.kind not in "fiu" for dtype in frame.dtypes)


def _split(frame: pd.DataFrame, parsed: Floats) -> dict[int, Array]:
    """Copy the columns of numbers into ``parsed``, and return the others."""
    others = [i for i, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind not in "fiu"]
    for before, after in zip([-1, *others], [*others, frame.shape[1]], strict=True):
        if run := range(before + 1, after):
            part = frame.iloc[:, run.start : run.stop]
            parsed[:, run.start : run.stop] = part.to_numpy(np.float64)
    return {column: frame.iloc[:, column].to_numpy(object) for column in others}


def _mend(others: dict[int, Array], as_text: set[int], marks: NumberMarks, parsed: Floats) -> bool:
    """Move to ``parsed`` a few columns that missing values made text. Say whether all went."""
    columns = others.keys() - as_text
    if columns and (marks != NumberMarks() or 10 * len(columns) > parsed.shape[1]):
        return False
    for column in columns:
        cells = pd.Series(others.pop(column), dtype=object)
        if not isinstance(cells.iloc[0], str):
            return False
        try:
            parsed[:, column] = pd.to_numeric(cells.mask(cells.isin(_NO_NUMBER)))
        except ValueError:
            return False
    return True


def parse_table(
    content: str,
    name: str,
    has_header: HeaderTest | None = None,
    numeric: HeadingTest | None = None,
    titled: bool = True,
) -> Table:
    """`read_table` for a text that is already in memory. Short first lines may be ``titled``."""
    layout = find_layout(content, name, titled)
    rows, header = layout.rows, []
    if has_header is None or has_header([row.cells for row in rows]):
        header, rows = list(map(clean_name, rows[0].cells)), rows[1:]
    if not rows:
        raise NoRowsError(f"{name} has a header but no rows. Check that it was saved in full.")
    # R writes no heading above the row names. Others end each row but the first with a delimiter.
    longer = header and 2 * sum(len(row.cells) == len(header) + 1 for row in rows) > len(rows)
    if longer and any(row.filled > layout.rows[0].filled for row in rows):
        header, longer = ["", *header], False
    header += [""] * (max(len(row.cells) for row in rows) - len(header))

    as_text = {0, *(i for i, heading in enumerate(header) if numeric and not numeric(heading))}
    worded = [i for i, cell in enumerate(rows[0].cells) if not is_number(cell)]
    for column in worded[:_MOST_LABELS]:
        some = [row.cells[column] for row in rows[:50] if column < len(row.cells)]
        if any(some) and not any(map(is_number, some)):
            as_text.add(column)  # Among names, NA is a name.
    body = _Body(content, name, replace(layout, rows=rows))
    table = body.parse(header, as_text)
    if longer and any(table.text(len(header) - 1)):
        table = replace(table, header=["", *header[:-1]])
    table = _tidy(table)
    if table.header[-1] and len(table.header) - 1 not in table.unparsed:
        body.refuse_short_rows(table)
    return table


class _Stream(io.TextIOBase):
    """The end of a text. Unlike `io.StringIO`, it copies no more than pandas asks for."""

    def __init__(self, content: str, position: int) -> None:
        self.content, self.position = content, position

    def read(self, size: int | None = -1) -> str:
        end = len(self.content) if size is None or size < 0 else self.position + size
        part, self.position = self.content[self.position : end], end
        return part


class _Body:
    """The rows below the header."""

    def __init__(self, content: str, name: str, layout: Layout) -> None:
        self.content, self.source, self.layout = content, name, layout
        self.start = layout.rows[0].start

    def lines(self) -> list[tuple[int, str]]:
        """Those that pandas does not skip, with their numbers."""
        blank = " " if self.layout.delimiter == "\t" else " \t"
        first = self.content.count("\n", 0, self.start) + 1
        numbered = enumerate(self.content[self.start :].split("\n"), first)
        return [(number, line) for number, line in numbered if line.strip(blank)]

    def parse(self, header: list[str], as_text: set[int]) -> Table:
        marks = NumberMarks.of(self.layout)
        parsed = np.empty((self.content.count("\n", self.start) + 1, len(header)), order="F")
        # Looking for missing values adds a third to the time, so it waits until they are common.
        met = any(not MISSING.isdisjoint(row.cells[1:]) for row in self.layout.rows)
        for filtering in [True] if met else [False, True]:
            pieces, count = [], 0
            for chunk in self._chunks(len(header), as_text, marks, filtering):
                rows = slice(count, count := count + len(chunk))
                pieces.append((rows, others := _split(chunk, parsed[rows])))
                if not filtering and not _mend(others, as_text, marks, parsed[rows]):
                    break
            else:
                break
        unparsed = {
            column: np.concatenate(
                [cells.get(column, parsed[rows, column]) for rows, cells in pieces], dtype=object
            )
            for column in set().union(*(cells for _, cells in pieces))
        }
        for column in as_text if filtering else ():
            unparsed[column] = np.array(list(map(bytes.decode, unparsed[column])), dtype=object)

        def line_of(origin: int) -> int:
            return self.lines()[: origin + 1][-1][0]

        return Table(
            self.source, header, parsed[:count], unparsed, np.arange(count), marks, line_of
        )

    def _chunks(
        self, width: int, as_text: set[int], marks: NumberMarks, filtering: bool
    ) -> Iterator[pd.DataFrame]:
        try:
            with pd.read_csv(
                _Stream(self.content, self.start),
                sep=r"\s+" if self.layout.delimiter == " " else self.layout.delimiter,
                header=None,
                names=range(width),
                # As bytes, a gene called NA escapes the search for missing values.
                converters=dict.fromkeys(as_text, str.encode if filtering else str),
                na_filter=filtering,
                keep_default_na=False,
                na_values=_NO_NUMBER,
                decimal=marks.decimal,
                thousands=marks.thousands,
                skipinitialspace=True,
                low_memory=False,
                chunksize=max(_CHUNK_CELLS // width, _FEWEST_CHUNK_ROWS),
            ) as chunks:
                yield from chunks
        except pd.errors.ParserError as error:
            if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
                line = int(found[1]) + self.content.count("\n", 0, self.start)
                raise InputError(
                    f"{self.source}, line {line}: {found[2]} cells, where others have {width}. "
                    "Remove the extra cells, or put quotes around a name that holds the delimiter."
                ) from error
            raise InputError(
                f'{self.source} has a quote (") that is never closed. Remove it.'
            ) from error

    def refuse_short_rows(self, table: Table) -> None:
        """A row that lacks a cell may have lost any of them, and then the rest are misplaced."""
        suspects = np.flatnonzero(np.isnan(table.parsed[:, -1]))
        lines = self.lines() if len(suspects) else []
        for origin in table.origins[suspects].tolist():
            number, line = lines[min(origin, len(lines) - 1)]
            plain = self.layout.delimiter != " " and '"' not in line
            if plain and line.count(self.layout.delimiter) + 1 >= len(table.header):
                continue
            cells = split_line(line, self.layout.delimiter)
            if len(cells) < len(table.header) and any(map(is_number, cells[1:])):
                raise InputError(
                    f"{self.source}, line {number}: {len(cells)} cells, where others have "
                    f"{len(table.header)}. Check that the file is whole, and write NA for each "
                    "missing value."
                )


def is_row_name(cell: str, table: Table) -> bool:
    """Whether a row that starts with this cell is sure to be kept, wherever it stands."""
    name = clean_name(cell)
    special = name[:1] in "#`" or name == table.header[0] or name.lower().rstrip(":") in _TOTALS
    return not special


def _tidy(table: Table) -> Table:
    """Drop comments, empty rows, repeated headers, totals, and empty columns with no heading."""
    first, typed, header = table.text(0), table.cells(0), table.header
    dropped = {
        row
        for row, cell in enumerate(first)
        if (cell[:1] in "#`" or cell == header[0])
        and (
            (is_comment(typed[row].strip()) and is_remark(table.row_text(row), len(header)))
            or not any(cells := table.row_text(row))
            or cells == header
        )
    }
    last = next((row for row in reversed(range(len(first))) if row not in dropped), 0)
    if last and first[last].lower().rstrip(":") in _TOTALS:
        note(f"{table.place(last)}: left out the row of totals.")
        dropped.add(last)
    if dropped:
        table = table.rows(np.delete(np.arange(len(table)), list(dropped)))
    if not len(table):
        raise InputError(f"{table.name} has no rows. Check that it was saved in full.")
    kept = [
        i for i, heading in enumerate(header) if heading or any(map(clean_name, table.cells(i)))
    ]
    return table.columns(kept) if len(kept) < len(header) else table
