"""From a sample sheet to a design: each column gets a role, and then the whole is checked.

Where two readings remain, the likelier one is carried on for the draft, and the run stops to ask.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regulode.errors import InputError
from regulode.io.design.clocks import Clock
from regulode.io.design.columns import (
    BY_OPTION,
    Column,
    Sheet,
    joined_labels,
    note_columns,
    read_columns,
    with_role,
)
from regulode.io.design.conditions import (
    IN_LABELS,
    SEPARATING,
    batched_cells,
    cells_of,
    label_parts,
    memberships,
    naming_conditions,
    settle_labels,
    splits,
)
from regulode.io.design.drafts import is_literal, read_literally, sample_labels, write_draft
from regulode.io.design.inferelator import is_inferelator, read_chains
from regulode.io.design.perturbation_columns import implied_perturbations, stated_perturbations
from regulode.io.design.pooling import differing_genes
from regulode.io.design.restarts import split_at_restarts
from regulode.io.design.sample_names import letters_of
from regulode.io.design.technical import find_libraries, without_run
from regulode.io.design.timeline import find_clock
from regulode.io.tables.headings import role_of, words_of
from regulode.io.tables.read_options import ReadOptions
from regulode.study.design import Entry, stranded, with_baselines
from regulode.study.names import counted, some
from regulode.types import Floats

_MOST_NAMES = 2000


@dataclass(frozen=True, eq=False)
class _Design:
    entries: list[Entry]
    unit: str = ""
    questions: list[str] = field(default_factory=list)
    remarks: dict[str, dict[int, str]] = field(default_factory=dict)
    """For the draft: the sheet's own columns, with a cell for each sample."""


def read_design(
    sheet: Sheet, names: Sequence[str], genes: Sequence[str], values: Any, options: ReadOptions
) -> tuple[list[Entry], str]:
    """What a sheet says of the samples, and its unit of time.

    ``values`` is samples x genes, dense or sparse, and ``names`` has a name for each of its rows.
    """
    if is_literal(sheet.table, options):
        design = _Design(*read_literally(sheet, genes, options))
    elif is_inferelator(sheet.table) and options.time_column is None:
        design = _Design(read_chains(sheet, genes))
    else:
        design = _interpret(sheet, sample_labels(names), genes, values, options)
    advice = "`regulode inspect -o sheet.tsv` writes a draft of the design"
    if options.draft is not None:
        write_draft(options.draft, names, design.entries, design.unit, design.remarks)
        advice = f"{options.draft} now holds a draft of the design"
    if design.questions:
        raise InputError(f"{design.questions[0]} {advice}, to correct and give with --samples.")
    return design.entries, design.unit


def _interpret(
    sheet: Sheet, names: Sequence[str], genes: Sequence[str], values: Any, options: ReadOptions
) -> _Design:
    table, guessing = sheet.table, options.condition_column is None
    columns = read_columns(sheet, options)
    remarks = {
        c.heading: dict(zip(sheet.samples, table.text(c.index or 0), strict=True))
        for c in columns
        if c.heading and c.index != sheet.key
    }
    clock = find_clock(sheet, columns, options)
    times = np.full(len(table), np.nan) if clock is None else clock.times
    questions = [clock.question] if clock and clock.question else []
    if clock and questions and np.isnan(times).all():
        remarks[""] = dict(zip(sheet.samples, clock.cells, strict=True))
    _refuse_merged_cells(sheet, columns, times)
    if clock and (clock.rests or clock.column.role != "time"):
        columns += _from_labels(sheet, clock, columns, options)
    groups = memberships(columns, times) if guessing else None
    questions += settle_labels(sheet, columns, times, guessing)
    cells = cells_of(columns, times)
    libraries, unsure = find_libraries(columns, cells, [names[row] for row in sheet.samples])
    if unsure:
        questions.append(
            f"{table.name}: by {unsure.name!r}, some samples may be runs of one library, which are "
            "merged, or separate replicates. Keep the library column of the draft for the first, "
            "and empty it for the second."
        )
    if guessing and not questions:
        questions += _contradicted(sheet, columns)
        questions += _pooled_differences(sheet, columns, times, values)
    note_columns(table.name, columns)

    entries = _entries(sheet, columns, times, genes, libraries, groups)
    if sheet.in_order and clock and not clock.rests and not with_role(columns, "replicate"):
        entries = split_at_restarts(entries, table.name)
    entries = with_baselines(entries)
    guessed = [c for c in with_role(columns, "condition") if c.evidence in (SEPARATING, IN_LABELS)]
    if guessed and 2 * stranded(entries) > len(entries) and len(set(times[~np.isnan(times)])) > 2:
        questions.append(
            f"{table.name}: if {guessed[-1].heading!r} gives conditions, most samples are left "
            f"with no time course. {naming_conditions(columns, guessed[-1])}"
        )
    return _Design(entries, clock.unit if clock else "", questions, remarks)


def _from_labels(
    sheet: Sheet, clock: Clock, columns: list[Column], options: ReadOptions
) -> list[Column]:
    """The columns that stand within the labels from which the times were cut."""
    column, source = clock.column, Column(clock.column.heading, clock.cells, "time", IN_LABELS)
    if not clock.rests:
        return [source]
    names_conditions = column.role == "condition" or options.condition_column is None
    rests = list(map(without_run, clock.rests))
    parts = label_parts(column, rests, clock.times, names_conditions)
    others = [c for c in columns if c is not column]
    if column.role != "condition" and with_role(others, "condition", "series", "individual"):
        # The sheet's own columns come first, and the labels add only what those leave out.
        for part in with_role(parts, "condition"):
            part.settle(None, "")
    if column.index == sheet.key:
        column.settle("sample", BY_OPTION)
    elif column.role != "library":
        column.settle("description", IN_LABELS)
    return [source, *parts]


def _entries(
    sheet: Sheet,
    columns: list[Column],
    times: Floats,
    genes: Sequence[str],
    libraries: list[str],
    groups: list[list[str]] | None,
) -> list[Entry]:
    """An entry for each row, or for each of the ``groups`` that the row belongs to."""
    table, conditions = sheet.table, with_role(columns, "condition")
    if with_role(columns, "perturbed"):
        perturbed = stated_perturbations(table, columns, genes)
    else:
        perturbed = implied_perturbations(
            table.name, [*conditions, *with_role(columns, "sample")], genes, len(table)
        )
    listed = None if groups is None else [" & ".join(row) for row in groups]
    factors = [column.labels for column in conditions if column.labels != listed]
    factors = [labels for labels in factors if len(set(labels)) > 1] or factors
    series, batches = (
        joined_labels(with_role(columns, role), len(table)) for role in ("series", "batch")
    )
    described = list(zip(*factors, strict=True)) or [()] * len(table)
    entries = list(
        map(Entry, sheet.samples, times.tolist(), described, series, batches, perturbed, libraries)
    )
    if groups is None:
        return entries
    pairs = zip(entries, groups, strict=True)
    return [replace(e, factors=(*e.factors, group)) for e, row in pairs for group in row]


def _refuse_merged_cells(sheet: Sheet, columns: list[Column], times: Floats) -> None:
    """A label that is written once above its group would leave the rest in another group."""
    for column in with_role(columns, "time", "condition", "series"):
        cells = sheet.table.text(column.index or 0)
        filled = [row for row, cell in enumerate(cells) if cell]
        spaced = len(filled) > 1 and filled[0] == 0 and (np.diff([*filled, len(cells)]) > 1).all()
        if column.role == "time":
            merged = spaced and not with_role(columns, "perturbed") and len(filled) > 2
        else:
            merged = spaced and len(set(times[filled])) == 1 < len(set(map(str, times)))
        if merged:
            raise InputError(
                f"{sheet.table.place(1)}: {column.heading!r} is empty, as below a merged cell. "
                "Write it on every line, with NA where there is none."
            )


def _contradicted(sheet: Sheet, columns: list[Column]) -> Iterator[str]:
    """Most names may repeat their sample's condition, while a few name another one instead."""
    stated = [column for column in with_role(columns, "condition") if column.index is not None]
    for key in with_role(columns, "sample") if len(sheet.table) <= _MOST_NAMES else ():
        words = [set(re.split(r"[\W_]+", name.casefold())) for name in key.labels]
        for column in stated:
            levels = {x.casefold() for x in column.levels if len(x) > 1 and not x.isdigit()}
            rows = list(zip(key.labels, column.labels, words, strict=True))
            right = {name for name, label, row in rows if label.casefold() in levels & row}
            wrong = {name for name, _, row in rows if levels & row} - right
            if wrong and len(right) >= 3 * len(wrong):
                named = ",".join(c.heading for c in stated)
                yield (
                    f"{sheet.table.name}: {column.heading!r} contradicts the names {some(wrong)}. "
                    f"Correct it, or give --condition-column {named!r} if it is right."
                )


def _pooled_differences(
    sheet: Sheet, columns: list[Column], times: Floats, values: Any
) -> Iterator[str]:
    """Samples may be pooled across a label, such as sex, only if the data do not differ by it."""
    if np.isnan(times).all() and (sheet.of_cells or not with_role(columns, "condition")):
        return
    cells, pooled = batched_cells(columns, times), with_role(columns, "trait")
    # One word about handling proves little of a heading such as "leaf position".
    pooled += [
        column
        for column in with_role(columns, "handling")
        if len(words_of(column.heading)) > 1 and all(map(str.isalpha, column.levels))
    ]
    if sheet.of_cells:
        ids = [c for c in with_role(columns, "description", "handling") if c.index != sheet.key]
        named = [c for c in ids if role_of(c.heading) == "sample" and len(c.levels) <= _MOST_NAMES]
    elif len(times) <= _MOST_NAMES and not np.isnan(times).all():
        texts = with_role(columns, "sample", "description")
        named = [column for column in texts if 2 * len(column.levels) > len(times)]
    else:
        named = []
    pooled += [Column(c.heading, letters_of(c.labels), None, "") for c in named]
    for column in pooled:
        if splits(column.labels, cells) and (
            count := differing_genes(values, sheet.samples, cells, column.labels)
        ):
            yield (
                f"{sheet.table.name}: samples that differ in {column.name!r} "
                f"({some(column.levels, 4)}) would be pooled as replicates, but "
                f"{counted(count, 'gene')} differ by it. {naming_conditions(columns, column)}"
            )
