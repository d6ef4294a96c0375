"""The columns that may give the times of samples: by their headings, or within their labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from regulode.errors import InputError
from regulode.io.design.columns import BY_HEADING, BY_OPTION, Column, Sheet, with_role
from regulode.io.design.sample_names import Split, is_untreated, times_in
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import heading_key, unit_in, words_of
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.study.names import some
from regulode.study.times import parse_times, stage_times
from regulode.types import Floats

_STAGES = {"early", "mid", "middle", "late"}
_MOST_LABELS = 2000
WITH_TIMES = "as part of the times"
NO_TIMES = "If the samples have no times, give --time-column none."


class Evidence(IntEnum):
    """Why a column may hold the times, from the strongest reason to the weakest."""

    HEADING = 1
    VALUES = 2
    AGE = 3
    LABELS = 4
    LETTERS = 5
    SUSPICION = 6


@dataclass(frozen=True, eq=False)
class Clock:
    """One reading of the times."""

    column: Column
    evidence: Evidence
    cells: list[str]
    times: Floats
    """All NaN if the cells could not be read."""
    unit: str = ""
    question: str = ""
    """What the user must settle before these times can be used."""
    rests: list[str] | None = None
    """What is left of the labels, if the times were cut out of them."""

    @property
    def varies(self) -> bool:
        return (
            len(
                set(
                    self.cells if self.question else np.unique(self.times[self.times == self.times])
                )
            )
            > 1
        )

    @property
    def only_counts(self) -> bool:
        """Whether the times are 1, 2, 3 with no unit, and so give only an order."""
        return not self.unit and bool(
            (np.diff(np.unique(self.times[~np.isnan(self.times)])) == 1).all()
        )


def read_clocks(sheet: Sheet, columns: list[Column], options: ReadOptions) -> Iterator[Clock]:
    """Every reading of the times that the columns allow, or those of the columns that are named."""
    named = [column for column in with_role(columns, "time") if column.evidence == BY_OPTION]
    stages = options.stages
    for column in named or columns:
        if column.role in ("time", "date"):
            whole = _whole_cells(sheet.table, column, columns, stages)
            if not whole.question or not (splits := times_in(column.labels, list(stages))):
                yield whole
                continue
            if not named and not splits[0].certain:
                yield whole
                continue
            yield _cut_out(sheet.table, column, splits[0], whole.evidence, stages, True)
        elif column.role in (None, "sample", "library", "description", "condition", "series"):
            if len(column.levels) > _MOST_LABELS or (sheet.of_cells and column.role == "sample"):
                continue
            for split in times_in(column.labels, list(stages)):
                explained = column.role == "series" or (
                    split.form == "number" and _are_doses(split, columns)
                )
                if (split.certain and split.form != "number") or not (sheet.of_cells or explained):
                    evidence = (
                        Evidence.LABELS if split.form in ("unit", "word") else Evidence.LETTERS
                    )
                    if (
                        column.role is None
                        and set(split.rests) <= {"\0", ""}
                        and split.form == "unit"
                    ):
                        evidence = Evidence.VALUES
                    evidence = evidence if split.certain else Evidence.SUSPICION
                    yield _cut_out(sheet.table, column, split, evidence, stages, split.certain)
            if len(words := set(words_of(" ".join(column.levels))) & _STAGES) > 2 and not stages:
                unread = np.full(len(column.labels), np.nan)
                question = _suspicion(sheet.table.name, column, sorted(words), "--time-order A,B,C")
                yield Clock(column, Evidence.SUSPICION, column.labels, unread, "", question)


def _are_doses(split: Split, columns: list[Column]) -> bool:
    """Whether a column of conditions has these same numbers."""
    return any(
        [re.sub(r"[^\d.]", "", label) for label in column.labels] == split.times
        and any(is_number(label) or not label[:1].isalpha() for label in column.levels)
        for column in with_role(columns, "condition")
    )


def _whole_cells(
    table: Table, column: Column, columns: list[Column], stages: dict[str, float]
) -> Clock:
    """The clock of a column whose heading is about time."""
    cells, words = _with_units(table, column, columns), words_of(column.heading)
    evidence = (
        Evidence.VALUES if column.evidence not in (BY_HEADING, BY_OPTION) else Evidence.HEADING
    )
    evidence = Evidence.AGE if "age" in words and column.evidence != BY_OPTION else evidence
    clock = _parsed(table, column, evidence, cells, unit_in(column.heading), stages)
    levels = column.levels
    ages = (
        evidence == Evidence.AGE
        and all(map(is_number, levels))
        and 2 * len(levels) > len(cells) >= 10
    )
    numbered_stages = "stage" in words and clock.only_counts and not stages
    if column.evidence == BY_OPTION or not (
        column.role == "date"
        or ages
        or numbered_stages
        or (clock.question and evidence > Evidence.HEADING)
    ):
        return clock
    remedy = "--time-order A,B,C" if clock.question else f"--time-column {column.heading!r}"
    question = _suspicion(table.name, column, sorted(levels), remedy)
    return replace(clock, evidence=Evidence.SUSPICION, question=question)


def _with_units(table: Table, column: Column, columns: list[Column]) -> list[str]:
    """Times as text, with the table's own reading of ``1,440`` and any column of their units."""
    assert column.index is not None
    cells = list(table.text(column.index))
    marked = [row for row, cell in enumerate(cells) if re.fullmatch(r"[1-9]\d*[.,]\d{3}", cell)]
    if marked and column.index in table.unparsed:
        for row, time in zip(
            marked, table.rows(np.array(marked)).numbers([column.index]), strict=True
        ):
            cells[row] = repr(float(time[0]))
    for units in with_role(columns, "unit"):
        stem = re.sub("units?|^of", "", heading_key(units.heading))
        owners = [
            c
            for c in columns
            if stem and c is not units and heading_key(c.heading).startswith(stem)
        ]
        before = [c for c in with_role(columns, "time") if c.index == (units.index or 0) - 1]
        if column in (owners or before or [column]):
            units.evidence = WITH_TIMES
            pairs = zip(cells, units.labels, strict=True)
            return [
                f"{cell} {unit.strip('()')}" if is_number(cell) else cell for cell, unit in pairs
            ]
    return cells


def _parsed(
    table: Table,
    column: Column,
    evidence: Evidence,
    cells: list[str],
    unit: str,
    stages: dict[str, float],
) -> Clock:
    try:
        times, unit = (
            (stage_times(cells, stages, table.place), "")
            if stages
            else parse_times(cells, unit, table.place)
        )
    except InputError as error:
        return Clock(column, evidence, cells, np.full(len(cells), np.nan), "", str(error))
    return Clock(column, evidence, cells, times, unit)


def _cut_out(
    table: Table,
    column: Column,
    split: Split,
    evidence: Evidence,
    stages: dict[str, float],
    certain: bool,
) -> Clock:
    """The clock of times that stand within labels."""
    clock = _parsed(table, column, evidence, split.times, "", stages)
    untimed = np.array([bool(label) for label in column.labels]) & np.isnan(clock.times)
    question = clock.question
    if not question and np.nanmin(clock.times) > 0:
        starts = untimed & np.array(list(map(is_untreated, split.rests)))
        clock.times[starts], untimed[starts] = 0, False
    halved = [x for x in column.levels if re.search(r"(?<![^_])0_\d+(h|d|min)", x, re.IGNORECASE)]
    if not certain:
        question = _suspicion(
            table.name,
            column,
            sorted(column.levels),
            f"--time-column {column.heading or 'sample'!r}",
        )
    elif halved and len(halved) < len(column.levels) / 2:
        question = (
            f"{table.name}: the time in {min(halved)!r} may have a decimal part. Write it like "
            "0.5h."
        )
    elif not question and untimed.any() and column.evidence != BY_OPTION:
        names = some(np.array(column.labels)[untimed].tolist())
        question = (
            f"{table.name}: most labels under {column.heading or 'sample'!r} hold a time, but "
            f"{names} "
            "do not. If those are steady states, give --time-column "
            f"{column.heading or 'sample'!r}. "
            f"If they start a course or are not samples, say so in a sample sheet. {NO_TIMES}"
        )
    return replace(clock, question=question, rests=split.rests)


def _suspicion(source: str, column: Column, examples: list[str], remedy: str) -> str:
    return (
        f"{source}: {column.heading or 'sample'!r} ({some(examples, 4)}) may hold the times of a "
        "course, "
        f"or label steady states. If these are times, give {remedy}. {NO_TIMES}"
    )
