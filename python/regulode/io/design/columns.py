"""The columns of a sample sheet, each with its role and the evidence for it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from regulode.errors import InputError
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import (
    Role,
    heading_key,
    is_time_of_day,
    role_by_words,
    role_of,
    unit_in,
)
from regulode.io.tables.read_options import ReadOptions, listed_headings
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import some
from regulode.study.times import CLOCK_TIME, DATE, unit_of

BY_OPTION, BY_HEADING, BY_WORDS = "as given", "by its heading", "by a word of its heading"
BLANK = frozenset({"", "NA", "N/A", "#N/A", "NaN", "nan"})
_ALLELES = re.compile(r"[a-z]|(([a-z])/?\2)+")
"""Here case is the whole difference, as in AA, Aa and aa."""
POOLED = "pooled, as the data do not differ by it"
NOT_NAMED = "not named by --condition-column"
_UNUSED: dict[Role | None, str] = {"handling": "about handling", "trait": POOLED}
LIBRARY_ACCESSION = re.compile(r"[SED]RX\d+|GSM\d+")
_USED: tuple[Role, ...] = ("time", "unit", "condition", "series", "replicate", "library", "batch")
_USED += ("technical replicate", "perturbed", "strength")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with one row for each listed sample."""

    table: Table
    samples: Sequence[int]
    """For each row, the position of its sample in the expression table."""
    key: int | None = None
    """The column that named the samples."""
    in_order: bool = False
    """Whether the order of rows can tell series apart, as in a table with a time column."""
    of_cells: bool = False
    """Whether it is the ``obs`` of an AnnData, whose unknown columns are mostly results."""


@dataclass(eq=False)
class Column:
    """One thing that is said of every sample. Each step of reading may settle its role further."""

    heading: str
    labels: list[str]
    role: Role | None
    evidence: str
    index: int | None = None
    """Its position in the sheet, unless it was cut out of another column's labels."""

    @property
    def name(self) -> str:
        """What messages and options call it. Only the samples' names may lack a heading."""
        return self.heading or "sample"

    @property
    def levels(self) -> set[str]:
        """The labels that occur."""
        return set(self.labels) - {""}

    def settle(self, role: Role | None, evidence: str) -> None:
        """Give the column its role, and the reason for it in a few words."""
        self.role, self.evidence = role, evidence


def find_column(table: Table, heading: str, option: str) -> int:
    """The column that an option names."""
    if heading in table.header:
        return table.header.index(heading)
    keys = list(map(heading_key, table.header))
    if keys.count(heading_key(heading)) != 1:
        raise InputError(
            f"{table.name} has no column {heading!r}, which {option} names. "
            f"Its columns are: {some(filter(None, table.header), 12)}."
        )
    return keys.index(heading_key(heading))


def read_columns(sheet: Sheet, options: ReadOptions) -> list[Column]:
    """Each column with the role that an option or its heading gives it, in order of heading."""
    table = sheet.table
    columns = [_headed(sheet, index) for index in range(len(table.header))]
    for units in with_role(columns, "unit"):
        for column in measured_in(units, columns):
            if column.role != "time" and all(map(is_number, column.levels)):
                column.settle("time", "by its unit")
    if options.condition_column is not None:
        for column in with_role(columns, "condition"):
            column.settle("description", NOT_NAMED)
    for role, given in (("condition", options.condition_column), ("time", options.time_column)):
        for heading in listed_headings(given, table.header):
            index = sheet.key if heading == "sample" and heading not in table.header else None
            index = find_column(table, heading, f"--{role}-column") if index is None else index
            columns[index].settle("time" if role == "time" else "condition", BY_OPTION)
    if not with_role(columns, "perturbed"):
        for column in with_role(columns, "strength"):
            column.settle(None, "")
    return sorted(columns, key=lambda column: (heading_key(column.heading), column.heading))


def _headed(sheet: Sheet, index: int) -> Column:
    heading, labels = sheet.table.header[index], labels_of(sheet.table.text(index))
    column = Column(heading, labels, role_of(heading), BY_HEADING, index)
    levels = column.levels
    if index == sheet.key:
        # In a table with a time column, a sample that recurs is one that is followed.
        followed = sheet.in_order and heading and 2 * len(levels) <= len(labels)
        column.role = "series" if followed else "sample"
    elif levels and all(map(LIBRARY_ACCESSION.fullmatch, levels)):
        column.settle("library", "by its accessions")
    elif column.role == "sample":
        column.role = "technical replicate" if heading_key(heading) == "run" else "library"
    elif column.role is None:
        column.settle("time" if is_time_of_day(heading) else role_by_words(heading), BY_WORDS)
        found = _role_by_labels(levels) if levels else column.role
        if levels and (column.role in (None, "unit") or (column.role, found) == ("time", "unit")):
            column.settle(found, "by its labels")
    return column


def _role_by_labels(levels: set[str]) -> Role | None:
    units = {bare_unit(level) for level in levels}
    # M and W are sexes too.
    if 2 * sum(map(bool, map(unit_of, units))) > len(units) and not units <= {"m", "w"}:
        return "unit"
    if all(map(DATE.match, levels)):
        return "date"
    return "time" if all(map(CLOCK_TIME.fullmatch, levels)) else None


def bare_unit(label: str) -> str:
    """``hours`` for ``Hour(s)``."""
    return re.sub(r"[().]", "", label.lower())


def measured_in(units: Column, columns: Sequence[Column]) -> list[Column]:
    """The columns whose unit this is: by their headings, or else as the times that lack one."""
    stem = re.sub("units?|^of", "", heading_key(units.heading))
    others = [column for column in columns if column is not units]
    if owners := [c for c in others if stem and heading_key(c.heading).startswith(stem)]:
        return owners
    bare = [
        column
        for column in with_role(others, "time")
        if any(map(is_number, column.levels)) and not unit_in(column.heading)
    ]
    if len(units.levels) > 1:
        bare = [column for column in bare if len(column.levels) > 1]
    if len(with_role(columns, "unit")) > 1 and (len(bare) > 1 or len(units.levels) == 1):
        # As in ArrayExpress, each unit follows its own column.
        return [column for column in bare if column.index == (units.index or 0) - 1]
    # One unit throughout changes no order, and is left out if it may be another column's.
    return bare if len(bare) == 1 or len(units.levels) > 1 else []


def with_role(columns: Sequence[Column], *roles: Role | None) -> list[Column]:
    """The columns that have one of these roles. None is the role of those not yet judged."""
    return [column for column in columns if column.role in roles]


def labels_of(cells: Sequence[str]) -> list[str]:
    """Labels, each in its commonest spelling: ``WT``, ``wt`` and ``wt.`` are one."""
    counts = Counter(cells)
    spelling: dict[str, str] = {}
    labels = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        label = "" if cell in BLANK else " ".join(cell.split())
        label = re.sub(r"^(\d+)[.,]0+$", r"\1", label)
        key = normalize("NFKC", label).casefold().rstrip(".")
        labels[cell] = spelling.setdefault(label if _ALLELES.fullmatch(key) else key, label)
    return [labels[cell] for cell in cells]


def joined_labels(columns: Sequence[Column], rows: int) -> list[str]:
    """One label for each row from several columns. A bare number is given its heading."""
    named = [[f"{c.heading.lower()} {x}" if is_number(x) else x for x in c.labels] for c in columns]
    return [" ".join(filter(None, row)) for row in zip(*named, strict=True)] or [""] * rows


def note_columns(source: str, columns: Sequence[Column]) -> None:
    """Say what became of every column, and why, where its heading alone does not tell."""
    used = []
    for role in _USED:
        if found := dict.fromkeys(map(_cited, with_role(columns, role))):
            used.append(f"{role} from {' and '.join(found)}")
    if used:
        note(f"{source}: {', '.join(used)}.")
    unused: dict[str, list[str]] = {}
    taken = {column.heading for column in with_role(columns, "sample", *_USED)}
    for column in columns:
        if column.heading and column.heading not in taken:
            by_heading = column.evidence in (BY_HEADING, BY_WORDS)
            why = _UNUSED.get(column.role, "adds nothing") if by_heading else column.evidence
            unused.setdefault(why, []).append(column.heading)
    if unused:
        listed = "; ".join(f"{some(headings, 8)} ({why})" for why, headings in unused.items())
        note(f"{source}: not used: {listed}. --time-column and --condition-column overrule this.")


def _cited(column: Column) -> str:
    plain = column.evidence in (BY_OPTION, BY_HEADING, BY_WORDS)
    return repr(column.name) + f" ({column.evidence})" * (not plain)
