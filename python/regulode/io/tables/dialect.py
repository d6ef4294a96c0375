"""Where a table is in a text, and how its cells and numbers are written."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, Self

from regulode.errors import InputError
from regulode.io.tables.headings import role_of

_MISSING = "NA na N/A n/a NaN nan NAN null NULL None <NA> NaT ND n.d. Undetermined"
_SPREADSHEET_ERRORS = "#N/A #DIV/0! #NUM! #VALUE!"
MISSING = frozenset(["", *f"{_MISSING} {_SPREADSHEET_ERRORS} - -- \N{EN DASH} . ?".split()])
"""What stands for a missing number. As a name, each of these is text like any other."""

_DELIMITERS = "\t;,|"
_HEAD_LINES, _HEAD_CHARACTERS, _HEAD_CELLS = 200, 20_000, 3000
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


class Row(NamedTuple):
    cells: list[str]
    start: int
    end: int
    """Positions in the text."""

    @property
    def filled(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return next((len(self.cells) - i for i, c in enumerate(reversed(self.cells)) if c), 0)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    rows: list[Row]
    """The first rows of the table, from its header if it has one."""


def find_layout(text: str, name: str, titled: bool = True) -> Layout:
    """Find the delimiter, and skip the comments above the table, and any titles if ``titled``."""
    start, comment = _after_comments(text)
    if not (head := _head(text, start)):
        raise InputError(f"{name} is empty. Check that it was saved or copied in full.")
    if stated := _SEPARATOR_LINE.fullmatch(head[0]):
        delimiter, start, head = stated[1], start + len(head[0]), head[1:]
    else:
        delimiter = _delimiter(head)
    try:
        rows = [row for row in _rows(head, start, delimiter) if any(row.cells)]
    except csv.Error as error:
        raise InputError(f'{name} has a quote (") that is never closed. Remove it.') from error
    width = max((row.filled for row in rows if not is_comment(row.cells[0])), default=0)
    rows = [row for row in rows if not is_remark(row.cells, width)]
    rows = _without_titles(rows) if titled else rows
    if not rows:
        raise InputError(f"{name} holds no table. Check that it was saved or copied in full.")
    # NumPy and others write the header as a comment.
    for above in _rows([comment.lstrip("# ")], 0, delimiter):
        fits = above.filled == rows[0].filled > 1 and not any(map(is_number, above.cells))
        if fits and delimiter != " " and (_alike(rows[:2]) or role_of(above.cells[0]) == "sample"):
            rows.insert(0, Row(above.cells, rows[0].start, rows[0].start))
    return Layout(delimiter, rows)


def is_comment(first_cell: str) -> bool:
    """Whether a row is a remark, or the fence of a table that was copied from Markdown."""
    return first_cell.startswith(("#", "```")) and first_cell != "#" and first_cell not in MISSING


def is_remark(cells: list[str], width: int) -> bool:
    """Whether a row below the header is a comment. In ``#5,wt,0`` the ``#`` starts a name."""
    filled = sum(map(bool, cells))
    named = re.match(r"# ?\d|#[^\s#]", cells[0]) and filled > 1 and 2 * filled > width
    return is_comment(cells[0]) and not named


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line."""
    return next(_rows([line], 0, delimiter)).cells


def _lines(text: str, start: int) -> Iterator[str]:
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _after_comments(text: str) -> tuple[int, str]:
    """Where the text starts after blank and ``#`` lines, and the last of those comments."""
    start, comment = 0, ""
    for line in _lines(text, 0):
        if line.strip() and not re.match(r'"?#(?![\t;,"])', line):
            break
        start, comment = start + len(line), line if line.strip() else comment
    return start, comment


def _head(text: str, start: int) -> list[str]:
    lines, size = [], 0
    for line in islice(_lines(text, start), _HEAD_LINES):
        lines.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and sum(len(each) > len(line) // 4 for each in lines) > 7:
            break
    return lines


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Row]:
    trimmed = (line.strip(" \n") + "\n" for line in lines) if delimiter == " " else lines
    reader, used = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        end = start + sum(map(len, lines[used : reader.line_num]))
        yield Row([cell.strip() for cell in cells], start, end)
        start, used = end, reader.line_num


def _delimiter(head: list[str]) -> str:
    """The one that cuts most lines into the same number of cells."""
    lines = [re.sub(r'"[^"]*"', "q", line) for line in head if line.strip() and line[0] != "#"]

    def agreement(counts: list[int]) -> int:
        tally = Counter(counts)
        return max((tally[n] + min(tally[n - 1], n > 1) for n in tally if n), default=0)

    scores = {mark: agreement([line.count(mark) for line in lines]) for mark in _DELIMITERS}
    best = max(scores, key=lambda mark: scores[mark])
    # Commas also occur in titles and decimals, so a tab or semicolon on most lines outranks them.
    for mark in "\t;":
        if sum(mark in line for line in lines) >= max(scores[best] - (mark == "\t") * 3, 1) and (
            2 * scores[mark] > len(lines)
        ):
            return mark
    if 2 * scores[best] >= len(lines):
        return best
    spaced = agreement([len(line.split()) - 1 for line in lines])
    return " " if 2 * spaced > len(lines) else best


def _without_titles(rows: list[Row]) -> list[Row]:
    """Drop the leading rows that are too short to be the header."""
    widths = sorted(row.filled for row in rows)
    width = widths[len(widths) // 2] if rows else 0
    for index, row in enumerate(rows):
        headed = row.filled > 2 or (row.filled > 1 and any(map(role_of, row.cells)))
        lacks_corner = (row.filled == width - 1 and headed) or (
            len(row.cells) == width - 1 and _alike(rows[index + 1 : index + 3])
        )
        long_header = 2 * row.filled > width > 3 and _alike(rows[index + 1 : index + 3])
        below = {cell for other in rows[index + 1 :] for cell in other.cells[:2]}
        short_edge = width == 3 and row.filled == 2 and below & set(row.cells[:2]) - {""}
        if row.filled >= width or lacks_corner or long_header or short_edge:
            return rows[index:]
    return rows


def _alike(rows: list[Row]) -> bool:
    """Whether these rows are data: they have numbers, and text in the same places."""
    kinds = {
        (is_number(row.cells[0]), *(is_number(cell) or cell in MISSING for cell in row.cells[1:50]))
        for row in rows
    }
    return len(kinds) == 1 and any(is_number(cell) for row in rows for cell in row.cells[:50])


@dataclass(frozen=True)
class NumberMarks:
    """The decimal mark, and the thousands separator if there is one."""

    decimal: str = "."
    thousands: str | None = None

    @classmethod
    def of(cls, layout: Layout) -> Self:
        """Where ``1,234`` could be either, the comma is neither, and so the cell is refused."""
        head = list(islice(chain.from_iterable(row.cells for row in layout.rows), _HEAD_CELLS))
        numbers = [cell.lstrip("+-") for cell in filter(_NUMBER.fullmatch, head)]
        commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
        for mark, other, marked in ((",", ".", commas), (".", ",", points)):
            grouped = re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d+)?")
            if not marked or not all(map(grouped.fullmatch, marked)):
                continue
            if any(other in cell or cell.count(mark) > 1 for cell in marked):
                return cls(other, mark)
            plain = [cell for cell in numbers if mark not in cell]
            # Never one or two decimals, and beside whole numbers that stop at 999: thousands.
            counts = len(marked) >= 10 and max(map(len, plain), default=0) == 3
            if counts and _beside_hundreds(layout, mark):
                return cls(other, mark)
            if any("." in cell for cell in plain):
                return cls(other, mark)
            if mark == "," and layout.delimiter != ";":
                return cls()
        usual = layout.delimiter == ";" and not points
        return cls("," if len(commas) > len(points) or usual else ".")

    def plain(self, number: str) -> str:
        """With a decimal point and nothing between the thousands."""
        if self.thousands and is_number(number):
            number = number.replace(self.thousands, "")
        return number.replace(self.decimal, ".")


def _beside_hundreds(layout: Layout, mark: str) -> bool:
    """Whether most columns with this mark also have whole numbers of three digits."""
    marked, hundreds = set(), set()
    for row in layout.rows:
        for column, cell in enumerate(row.cells[:_HEAD_CELLS]):
            if mark in cell and is_number(cell):
                marked.add(column)
            elif len(cell) == 3 and cell.isdigit():
                hundreds.add(column)
    return 2 * len(marked & hundreds) > len(marked)
