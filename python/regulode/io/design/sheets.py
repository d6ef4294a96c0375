"""A sample sheet's columns, and what they say of each sample."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulode.errors import InputError
from regulode.io.design.conditions import (
    condition_labels,
    follows_time,
    hidden_conditions,
    joined_labels,
    labels_of,
)
from regulode.io.design.perturbation_columns import implied_perturbations, stated_perturbations
from regulode.io.design.restarts import split_at_restarts
from regulode.io.tables.headings import Role, heading_key, mentions_time, role_of, time_unit_of
from regulode.io.tables.read_options import ReadOptions, listed_headings
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.design import Entry
from regulode.study.names import some
from regulode.study.times import parse_time, parse_times
from regulode.types import Floats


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
    guessing: bool = True
    """Whether columns of unknown meaning were written for this study, and may be conditions."""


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


def read_entries(
    sheet: Sheet, genes: Sequence[str], options: ReadOptions
) -> tuple[list[Entry], str]:
    """An entry for each row, and the unit of time."""
    table = sheet.table
    roles = _roles(sheet, options)
    times, unit = np.full(len(table), np.nan), ""
    roles["time"] = _time_column(sheet, roles, options.time_column is not None)
    for column in roles["time"]:
        stated = time_unit_of(table.header[column])
        times, unit = parse_times(_time_cells(table, column), stated, table.place)
    _refuse_merged_cells(table, roles, times)
    once = [column for column in roles["series"] if follows_time(labels_of(table, column), times)]
    roles["replicate"] += once
    roles["series"] = [column for column in roles["series"] if column not in once]
    series, batches = joined_labels(table, roles["series"]), joined_labels(table, roles["batch"])
    perturbed = stated_perturbations(table, roles, genes)

    factors = {column: condition_labels(table, column, times) for column in roles["condition"]}
    unused = sorted(set(range(len(table.header))).difference(*roles.values()))
    if sheet.guessing and options.condition_column is None:
        cells = list(
            zip(map(str, times), series, batches, perturbed, *factors.values(), strict=True)
        )
        replicates = joined_labels(table, roles["replicate"]) if roles["replicate"] else None
        recurring = [c for c in unused if not follows_time(labels_of(table, c), times)]
        factors |= hidden_conditions(table, recurring, cells, replicates)
    roles["condition"] = sorted(factors, key=lambda column: heading_key(table.header[column]))
    _note_columns(sheet, roles, [c for c in unused if c not in factors and table.header[c]])
    if not roles["perturbed"]:
        perturbed = implied_perturbations(table, roles["condition"], sheet.key, genes)

    columns = [factors[column] for column in roles["condition"]]
    columns = [labels for labels in columns if len(set(labels)) > 1] or columns
    conditions = list(zip(*columns, strict=True)) or [()] * len(table)
    described = sheet.samples, times.tolist(), conditions, series, batches, perturbed
    entries = list(map(Entry, *described))
    if sheet.in_order and not roles["replicate"]:
        entries = split_at_restarts(entries, table.name)
    return entries, unit


def _roles(sheet: Sheet, options: ReadOptions) -> dict[Role, list[int]]:
    table = sheet.table
    role: dict[int, Role | None] = dict(enumerate(map(role_of, table.header)))
    if sheet.key is not None:
        role = {column: kind for column, kind in role.items() if kind != "sample"}
        # In a table with a time column, a sample that recurs is one that is followed.
        names = table.text(sheet.key)
        followed = sheet.in_order and table.header[sheet.key] and 2 * len(set(names)) <= len(names)
        role[sheet.key] = "series" if followed else "sample"
    if options.condition_column is not None:
        role = {column: kind for column, kind in role.items() if kind != "condition"}
        for heading in listed_headings(options.condition_column, table.header):
            role[find_column(table, heading, "--condition-column")] = "condition"
    if options.time_column is not None:
        role = {column: kind for column, kind in role.items() if kind != "time"}
        role[find_column(table, options.time_column, "--time-column")] = "time"
    roles: dict[Role, list[int]] = defaultdict(list)
    for column in sorted(role, key=lambda column: heading_key(table.header[column])):
        if kind := role[column]:
            roles[kind].append(column)
    if not roles["perturbed"]:
        roles.pop("strength", None)
    return roles


def _time_column(sheet: Sheet, roles: dict[Role, list[int]], named: bool) -> list[int]:
    """The one column of times, or none."""
    table, found = sheet.table, roles["time"]
    # The age of the animals may stand beside the time of sampling.
    if sheet.guessing and all(heading_key(table.header[c]) == "age" for c in found) and not named:
        unknown = [c for c, heading in enumerate(table.header) if role_of(heading) is None]
        found = found + [c for c in unknown if c != sheet.key and _holds_times(table, c)]
    if len(found) > 1:
        found = [c for c in found if len(set(table.text(c))) > 1] or found[:1]
        found = [c for c in found if heading_key(table.header[c]) == "time"] or found
    if len(found) > 1:
        raise InputError(
            f"{table.name} has several columns of times: {some(table.header[c] for c in found)}. "
            "Name one with --time-column."
        )
    return found


def _time_cells(table: Table, column: int) -> list[str]:
    """Times as text, with the table's own reading of ``1,440``."""
    cells = list(table.text(column))
    marked = [row for row, cell in enumerate(cells) if re.fullmatch(r"[1-9]\d*[.,]\d{3}", cell)]
    if marked and column in table.unparsed:
        for row, time in zip(marked, table.rows(np.array(marked)).numbers([column]), strict=True):
            cells[row] = repr(float(time[0]))
    return cells


def _holds_times(table: Table, column: int) -> bool:
    """Whether an unknown column has times: its heading says so, or their units do."""
    typed = [parse_time(cell) for cell in set(table.text(column)) if cell]
    if mentions_time(table.header[column]):
        return len(typed) > 1 and all(typed)
    return len(typed) > 2 and all(time and (time.unit or not time.amount) for time in typed)


def _refuse_merged_cells(table: Table, roles: dict[Role, list[int]], times: Floats) -> None:
    """A label that is written once above its group would leave the rest in another group."""
    for column in roles["time"] + roles["condition"] + roles["series"]:
        cells = table.text(column)
        filled = [row for row, cell in enumerate(cells) if cell]
        spaced = len(filled) > 1 and filled[0] == 0 and (np.diff([*filled, len(cells)]) > 1).all()
        if column in roles["time"]:
            merged = spaced and not roles["perturbed"] and len(filled) > 2
        else:
            merged = spaced and len(set(times[filled])) == 1 < len(set(map(str, times)))
        if merged:
            raise InputError(
                f"{table.place(1)}: {table.header[column]!r} is empty, as below a merged cell. "
                "Write it on every line, with NA where there is none."
            )


def _note_columns(sheet: Sheet, roles: dict[Role, list[int]], unused: list[int]) -> None:
    table = sheet.table
    shown: tuple[Role, ...] = ("time", "condition", "series", "replicate", "batch", "perturbed")
    used = [
        f"{role} from {' and '.join(repr(table.header[column]) for column in roles[role])}"
        for role in shown
        if roles[role]
    ]
    if used:
        note(f"{table.name}: {', '.join(used)}.")
    if unused and sheet.guessing:
        hint = "--condition-column" if roles["time"] else "--time-column or --condition-column"
        names = some((table.header[column] for column in unused), 8)
        note(f"{table.name}: columns not used: {names}. To use one, name it with {hint}.")
