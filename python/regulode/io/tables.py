"""The one table reader. Names stay text; numbers are parsed by pandas."""

import io
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from regulode.arrays import Floats
from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.layout import MISSING, Layout, find_layout, is_comment, is_number, number_marks
from regulode.io.text import read_text

TableSource = FilePath | pd.DataFrame
HeaderTest = Callable[[list[list[str]]], bool]
"""Given a table's first rows, says whether the very first is a header."""

_MOST_LABELS = 12
_GUARDED = re.compile(r"'[=+\-@\t\r'#]")


def clean_name(cell: object) -> str:
    """A cell as text, without padding or the apostrophe that keeps a name from being a formula."""
    if not isinstance(cell, str):
        if isinstance(cell, float) and cell.is_integer():
            return str(int(cell))
        return "" if cell is None or cell is pd.NA or cell is pd.NaT or cell != cell else str(cell)
    name = cell.strip()
    return name[1:] if name[:1] == "'" and _GUARDED.match(name) else name


@dataclass(frozen=True, eq=False)
class Table:
    """Rows under a header. Columns are addressed by position, since headings may repeat."""

    name: str
    """The file's path, for messages."""
    header: list[str]
    """A heading for each column; empty text where there is none."""
    cells: pd.DataFrame
    decimal: str = "."
    line_of: Callable[[int], int] | None = None
    """From a label in the index of `cells` to the line of the file."""

    def __len__(self) -> int:
        return len(self.cells)

    def place(self, row: int) -> str:
        """Where a row is, for messages."""
        if self.line_of is None:
            return f"{self.name}, row {self.cells.index[row] + 1}"
        return f"{self.name}, line {self.line_of(self.cells.index[row])}"

    def text(self, column: int) -> list[str]:
        return list(map(clean_name, self.cells.iloc[:, column].tolist()))

    def rows(self, positions: Sequence[int]) -> Self:
        return replace(self, cells=self.cells.iloc[list(positions)])

    def text_columns(self) -> list[int]:
        """The columns in which fewer than half of the filled cells are numbers."""
        found = []
        for column in self._unparsed(self.cells):
            some = self.cells.iloc[:: len(self) // 200 + 1, column].tolist()
            filled = [cell for cell in map(clean_name, some) if cell not in MISSING]
            if 2 * sum(is_number(_plain_number(cell)) for cell in filled) < len(filled):
                found.append(column)
        return found

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Rows x columns, float64, NaN where missing. Any other text is an error."""
        columns = list(columns)
        run = bool(columns) and columns == list(range(columns[0], columns[-1] + 1))
        part = self.cells.iloc[:, slice(columns[0], columns[-1] + 1) if run else columns]
        unparsed = self._unparsed(part)
        if not unparsed:
            return part.to_numpy(np.float64, na_value=np.nan)
        values = np.empty(part.shape, order="F")
        parsed = np.setdiff1d(np.arange(len(columns)), unparsed)
        values[:, parsed] = part.iloc[:, parsed].to_numpy(np.float64, na_value=np.nan)
        for index in unparsed:
            values[:, index] = self._parse(columns[index])
        return values

    @staticmethod
    def _unparsed(cells: pd.DataFrame) -> list[int]:
        return [i for i, dtype in enumerate(cells.dtypes) if dtype.kind not in "fiu"]

    def _parse(self, column: int) -> Floats:
        cells = self.text(column)
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            if cell in MISSING:
                continue
            try:
                values[row] = float(_plain_number(cell).replace(self.decimal, "."))
            except ValueError:
                heading = repr(self.header[column]) if self.header[column] else column + 1
                raise InputError(
                    f"{self.place(row)}, column {heading}: {cell!r} is not a number. "
                    "Correct it, or leave the cell empty if the value is missing."
                ) from None
        return values


def _plain_number(cell: str) -> str:
    """Undo the typography of a number: a true minus, spaces or apostrophes between thousands."""
    return re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))", "", cell).replace("\N{MINUS SIGN}", "-")


def read_table(
    source: TableSource,
    what: str = "the table",
    *,
    has_header: HeaderTest | None = None,
    numeric: Callable[[str], bool] = lambda heading: True,
) -> Table:
    """Read a delimited file, a worksheet or a DataFrame, whose index is then its first column.

    The first column stays as typed even if it holds only digits, and so do those whose heading
    is not ``numeric``. ``what`` names a DataFrame in messages.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, what)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{what} must be a path or a DataFrame, not {type(source).__name__}.")
    return parse_table(read_text(source), os.fspath(source), has_header=has_header, numeric=numeric)


def read_labels(source: TableSource, what: str, *, headed: bool = True) -> Table:
    """`read_table` with every column as text."""
    return read_table(source, what, has_header=lambda rows: headed, numeric=lambda heading: False)


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    index = frame.index
    counts_rows = index.names == [None] and index.dtype.kind in "iu"
    header = list(map(clean_name, frame.columns))
    cells = frame.set_axis(range(len(header)), axis=1).reset_index(drop=True)
    if not counts_rows:
        header = [*map(clean_name, index.names), *header]
        cells = pd.concat([index.to_frame(index=False), cells], axis=1, ignore_index=True)
    if cells.empty:
        raise InputError(f"{name} is empty.")
    return Table(name, header, cells)


def parse_table(
    content: str,
    name: str,
    *,
    has_header: HeaderTest | None = None,
    numeric: Callable[[str], bool] = lambda heading: True,
) -> Table:
    """`read_table` for a text that is already in memory."""
    layout = find_layout(content, name)
    rows, header = layout.rows, []
    if has_header is None or has_header([row.cells for row in rows]):
        header, rows = [clean_name(cell) for cell in rows[0].cells], rows[1:]
    if not rows:
        raise InputError(f"{name} has a header but no rows. Check that it was saved in full.")
    width = max(len(header), *(len(row.cells) for row in rows))
    if header and 2 * sum(row.filled == len(header) + 1 for row in rows) > len(rows):
        header.insert(0, "")  # R writes no heading above the row names.
    header += [""] * (width - len(header))
    decimal, thousands = number_marks(rows, layout.delimiter, name)

    as_text = {0, *(i for i in range(width) if not numeric(header[i]))}
    # In a column of names or of signs, NA and - are not missing values.
    for column in range(min(width, _MOST_LABELS)):
        some = [row.cells[column] for row in rows[:50] if column < len(row.cells)]
        if any(some) and not any(map(is_number, some)):
            as_text.add(column)
    start = rows[0].start
    cells = _parse_cells(
        content, start, name, layout, width, as_text, decimal=decimal, thousands=thousands
    )

    def line_of(label: int) -> int:
        blank = " " if layout.delimiter == "\t" else " \t"
        lines = enumerate(content[start:].split("\n"), content.count("\n", 0, start) + 1)
        filled = [number for number, line in lines if line.strip(blank)]
        return filled[min(label, len(filled) - 1)]

    return _tidy(Table(name, header, cells, decimal, line_of))


def _parse_cells(
    content: str, start: int, name: str, layout: Layout, width: int, text: set[int], **marks: Any
) -> pd.DataFrame:
    body = io.BytesIO(content.encode())
    body.seek(len(content[:start].encode()))
    missing = {cell for row in layout.rows for cell in row.cells} & MISSING
    try:
        cells: pd.DataFrame = pd.read_csv(
            body,
            sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
            header=None,
            names=range(width),
            dtype=dict.fromkeys(text, object),
            keep_default_na=False,
            na_values={i: ["", "NA", *missing] for i in range(width) if i not in text},
            skipinitialspace=True,
            low_memory=False,
            **marks,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            line = int(found[1]) + content.count("\n", 0, start)
            raise InputError(
                f"{name}, line {line}: {found[2]} cells, where other lines have {width}. "
                "Remove the extra cells, or put quotes around a name that holds the delimiter."
            ) from error
        raise InputError(f'{name} has a quote (") that is never closed. Remove it.') from error
    return cells


def _tidy(table: Table) -> Table:
    """Drop comments, empty rows, repeats of the header, and empty columns with no heading."""
    cells, header = table.cells, table.header
    first = cells[0].tolist()
    odd = [i for i, c in enumerate(first) if c[:1] in "#" or c == header[0] or c.isspace()]
    dropped = []
    for row, values in zip(odd, cells.iloc[odd].to_numpy(object) if odd else (), strict=True):
        if (
            is_comment(first[row])
            or not any(map(clean_name, values))
            or list(map(clean_name, values)) == header
        ):
            dropped.append(row)
    if dropped:
        cells = cells.drop(index=dropped)
    kept = [i for i, name in enumerate(header) if name or any(map(clean_name, cells[i]))]
    if len(kept) < len(header):
        cells, header = cells.iloc[:, kept], [header[i] for i in kept]
    return replace(table, cells=cells, header=header)
