"""The columns that may give the times of samples: by their headings, or within their labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from regulode.errors import InputError
from regulode.io.design.columns import (
    BLANK,
    BY_HEADING,
    BY_OPTION,
    Column,
    Sheet,
    bare_unit,
    measured_in,
    with_role,
)
from regulode.io.design.sample_names import Split, is_untreated, times_in
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import unit_in, vocabulary, words_of
from regulode.io.tables.read_options import ReadOptions
from regulode.study.names import some
from regulode.study.times import parse_times, stage_times
from regulode.types import Floats

_STAGES = vocabulary(
    "early mid middle late pre post before during after recovery egg embryo larva pupa adult"
)
_HALVED = re.compile(r"(?<![^_])0_\d+(h|d|min)", re.IGNORECASE)
_MOST_LABELS = 2000
WITH_TIMES = "as part of the times"
_NO_TIMES = "If the samples have no times, give --time-column none."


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
    def distinct(self) -> Floats:
        """The times that occur, in order."""
        return np.unique(self.times[~np.isnan(self.times)])

    @property
    def levels(self) -> int:
        """How many times there are, whether or not they could be read."""
        return len(self.distinct) or len(set(self.cells) - BLANK)

    @property
    def only_counts(self) -> bool:
        """Whether the times are 1, 2, 3 with no unit, and so give only an order."""
        return not self.unit and bool((np.diff(self.distinct) == 1).all())


def read_clocks(sheet: Sheet, columns: list[Column], options: ReadOptions) -> Iterator[Clock]:
    """Every reading of the times that the columns allow, or those of the columns that are named."""
    named = [column for column in with_role(columns, "time") if column.evidence == BY_OPTION]
    reader = _Reader(sheet, columns, options.stages)
    for column in named or columns:
        if column.role in ("time", "date"):
            yield reader.headed(column)
        elif column.role in (None, "sample", "library", "description", "condition", "series"):
            barcodes = sheet.of_cells and column.role == "sample"
            if len(column.levels) <= _MOST_LABELS and not barcodes:
                yield from reader.within_labels(column)


@dataclass(frozen=True, eq=False)
class _Reader:
    sheet: Sheet
    columns: list[Column]
    stages: dict[str, float]
    """The time of each named stage, if the user gave their order."""

    def headed(self, column: Column) -> Clock:
        """The clock of a column whose heading is about time."""
        words, given = words_of(column.heading), column.evidence == BY_OPTION
        evidence = Evidence.HEADING if column.evidence == BY_HEADING or given else Evidence.VALUES
        evidence = Evidence.AGE if "age" in words and not given else evidence
        clock = self._parsed(column, evidence, self._with_units(column), unit_in(column.heading))
        if clock.question and column.role == "time":
            for split in times_in(column.labels, list(self.stages))[:1]:
                if split.certain or given:
                    return self._cut_out(column, split, evidence)
        donors = evidence == Evidence.AGE and 2 * clock.levels > len(clock.cells) >= 10
        numbered = "stage" in words and clock.only_counts and not self.stages
        unread = clock.question and evidence > Evidence.HEADING
        if not given and (column.role == "date" or donors or numbered or unread):
            return self._suspected(clock)
        return clock

    def within_labels(self, column: Column) -> Iterator[Clock]:
        """The clocks that stand in the labels of a column which is about something else."""
        for split in times_in(column.labels, list(self.stages)):
            bare = split.form == "number"
            explained = column.role == "series" or self._count_samples(split)
            explained = explained or (bare and self._are_doses(split))
            if (explained or self.sheet.of_cells) and (bare or not split.certain):
                continue
            evidence = Evidence.LABELS if split.form in ("unit", "word") else Evidence.LETTERS
            if column.role is None and split.form == "unit" and split.is_whole:
                evidence = Evidence.VALUES
            clock = self._cut_out(column, split, evidence)
            yield clock if split.certain else self._suspected(clock)
        if len(set(words_of(" ".join(column.levels))) & _STAGES) > 2 and not self.stages:
            unread = np.full(len(column.labels), np.nan)
            yield self._suspected(Clock(column, Evidence.SUSPICION, column.labels, unread))

    def _count_samples(self, split: Split) -> bool:
        """Whether labels such as T1 to T16 run on through the conditions, as no times do."""
        grouped = any(len(c.levels) > 1 for c in with_role(self.columns, "condition"))
        return grouped and not split.certain and len(set(split.times)) == len(split.times)

    def _are_doses(self, split: Split) -> bool:
        """Whether a column of conditions has these same numbers."""
        return any(
            [re.sub(r"[^\d.]", "", label) for label in column.labels] == split.times
            and any(label[0].isdigit() for label in column.levels)
            for column in with_role(self.columns, "condition")
        )

    def _with_units(self, column: Column) -> list[str]:
        """Times as text, with the table's own reading of ``1,440`` and any column of units."""
        table, index = self.sheet.table, column.index or 0
        cells = list(table.text(index))
        marked = [row for row, x in enumerate(cells) if re.fullmatch(r"[1-9]\d*[.,]\d{3}", x)]
        if marked and index in table.unparsed:
            times = table.rows(np.array(marked)).numbers([index])[:, 0].tolist()
            for row, time in zip(marked, times, strict=True):
                cells[row] = repr(time)
        for units in with_role(self.columns, "unit"):
            if column in measured_in(units, self.columns):
                units.evidence = WITH_TIMES
                pairs = zip(cells, units.labels, strict=True)
                return [f"{x} {bare_unit(unit)}" if is_number(x) else x for x, unit in pairs]
        return cells

    def _parsed(self, column: Column, evidence: Evidence, cells: list[str], unit: str) -> Clock:
        place = self.sheet.table.place
        try:
            if self.stages:
                return Clock(column, evidence, cells, stage_times(cells, self.stages, place))
            return Clock(column, evidence, cells, *parse_times(cells, unit, place))
        except InputError as error:
            return Clock(column, evidence, cells, np.full(len(cells), np.nan), question=str(error))

    def _cut_out(self, column: Column, split: Split, evidence: Evidence) -> Clock:
        """The clock of times within labels. An untreated sample with no time is at 0."""
        clock = replace(self._parsed(column, evidence, split.times, ""), rests=split.rests)
        if clock.question:
            return clock
        if clock.distinct[0] > 0:
            clock.times[np.isnan(clock.times) & list(map(is_untreated, split.rests))] = 0
        untimed = {column.labels[row] for row in np.flatnonzero(np.isnan(clock.times))} - {""}
        halved = [label for label in column.levels if _HALVED.search(label)]
        source, heading = self.sheet.table.name, column.name
        if 0 < len(halved) < len(column.levels) / 2:
            question = f"the time in {min(halved)!r} may have a decimal part. Write it like 0.5h."
        elif untimed and column.evidence != BY_OPTION:
            question = (
                f"some labels under {heading!r} hold a time, but {some(untimed)} do not. If those "
                f"are steady states, give --time-column {heading!r}. If they start a course, say "
                f"so in a sample sheet. {_NO_TIMES}"
            )
        else:
            return clock
        return replace(clock, question=f"{source}: {question}")

    def _suspected(self, clock: Clock) -> Clock:
        column = clock.column
        remedy = f"--time-column {column.name!r}" if len(clock.distinct) else "--time-order A,B,C"
        question = (
            f"{self.sheet.table.name}: {column.name!r} ({some(column.levels, 4)}) may hold the "
            f"times of a course, or label steady states. If these are times, give {remedy}. "
            + _NO_TIMES
        )
        return replace(clock, evidence=Evidence.SUSPICION, question=question)
