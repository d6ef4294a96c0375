"""A table of names and numbers, as every reader sees it."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.dialect import MISSING, NumberMarks, is_number
from regulode.types import Array, Floats, Indices

_GUARDED = re.compile(r"'[=+\-@#\t\r']")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
"""These come along when a name is copied from a web page."""
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")


def clean_name(cell: object) -> str:
    """A cell as text, without padding or the apostrophe that keeps a name from being a formula."""
    if isinstance(cell, str):
        name = cell.strip()
        if not name.isascii():
            name = unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).strip()
        return name[1:] if name[:1] == "'" and _GUARDED.match(name) else name
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None or cell is pd.NA or cell is pd.NaT or cell != cell else str(cell)


@dataclass(frozen=True, eq=False)
class Table:
    """Rows under a header. Columns are addressed by position, since headings may repeat."""

    name: str
    """The file's path, for messages."""
    header: list[str]
    """A heading for each column; empty text where there is none."""
    parsed: Floats
    """Rows x columns. It means nothing in the columns of `unparsed`."""
    unparsed: Mapping[int, Array]
    """The cells of each column that is not all numbers, as objects."""
    origins: Indices
    """Each row's position among those of the source."""
    marks: NumberMarks = field(default_factory=NumberMarks)
    line_of: Callable[[int], int] | None = None
    """From an origin to the line of the file."""
    _texts: dict[int, list[str]] = field(default_factory=dict, init=False)

    @classmethod
    def of_labels(cls, name: str, header: list[str], columns: Sequence[Sequence[str]]) -> Self:
        """A table of text, from one column or more."""
        unparsed = {i: np.array(cells, dtype=object) for i, cells in enumerate(columns)}
        rows = len(columns[0])
        return cls(name, header, np.zeros((rows, len(header))), unparsed, np.arange(rows))

    def __len__(self) -> int:
        return len(self.parsed)

    def place(self, row: int) -> str:
        """Where a row is, for messages."""
        if self.line_of is None:
            return f"{self.name}, row {self.origins[row] + 1}"
        return f"{self.name}, line {self.line_of(self.origins[row])}"

    def rows(self, rows: slice | Indices) -> Self:
        unparsed = {column: cells[rows] for column, cells in self.unparsed.items()}
        return replace(
            self, parsed=self.parsed[rows], unparsed=unparsed, origins=self.origins[rows]
        )

    def columns(self, columns: Sequence[int]) -> Self:
        unparsed = {i: self.unparsed[c] for i, c in enumerate(columns) if c in self.unparsed}
        header = [self.header[column] for column in columns]
        table = replace(self, header=header, parsed=self._part(columns), unparsed=unparsed)
        table._texts.update((i, self._texts[c]) for i, c in enumerate(columns) if c in self._texts)
        return table

    def cells(self, column: int) -> Array:
        return self.unparsed.get(column, self.parsed[:, column])

    def text(self, column: int) -> list[str]:
        if column not in self._texts:
            cells = self.cells(column).tolist()
            plain = set(map(type, cells)) == {str} and _is_plain("".join(cells))
            self._texts[column] = cells if plain else list(map(clean_name, cells))
        return self._texts[column]

    def row_text(self, row: int) -> list[str]:
        cells = self.parsed[row].tolist()
        for column, unparsed in self.unparsed.items():
            cells[column] = unparsed[row]
        return list(map(clean_name, cells))

    def text_columns(self) -> list[int]:
        """The columns in which fewer than half of the filled cells are numbers."""
        found = []
        for column, cells in sorted(self.unparsed.items()):
            some = cells[:: len(self) // 100 + 1].tolist()
            filled = [cell for cell in map(clean_name, some) if cell not in MISSING]
            if 2 * sum(is_number(_plain_number(cell)) for cell in filled) < len(filled):
                found.append(column)
        return found

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Rows x columns, NaN where missing, and often a view. Any other text is an error."""
        values = self._part(columns)
        if unparsed := [i for i, column in enumerate(columns) if column in self.unparsed]:
            values = values.copy(order="K")
            for index in unparsed:
                values[:, index] = self._parse(columns[index])
        return values

    def _part(self, columns: Sequence[int]) -> Floats:
        if columns and list(columns) == list(range(columns[0], columns[-1] + 1)):
            return self.parsed[:, columns[0] : columns[-1] + 1]
        return self.parsed[:, list(columns)]

    def _parse(self, column: int) -> Floats:
        values = np.full(len(self), np.nan)
        for row, cell in enumerate(self.cells(column).tolist()):
            if isinstance(cell, float):
                values[row] = cell
            elif (text := clean_name(cell)) not in MISSING:
                try:
                    values[row] = float(self.marks.plain(_plain_number(text)))
                except ValueError:
                    raise InputError(self._not_a_number(text, row, column)) from None
        return values

    def _not_a_number(self, text: str, row: int, column: int) -> str:
        heading = repr(self.header[column]) if self.header[column] else column + 1
        cause = "is not a number. Correct it, or leave the cell empty if the value is missing."
        if is_number(text):
            cause = (
                "may have a decimal comma or a thousands separator. "
                "Save the table with decimal points and no thousands separators."
            )
        return f"{self.place(row)}, column {heading}: {text!r} {cause}"


def _is_plain(text: str) -> bool:
    """Whether `clean_name` would leave every part of this text as it is."""
    return text.isascii() and text.isprintable() and " " not in text and "'" not in text


def _plain_number(cell: str) -> str:
    """Undo the typography of a number: a true minus, spaces or apostrophes between thousands."""
    cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    return _SPACED_THOUSANDS.sub("", cell)
