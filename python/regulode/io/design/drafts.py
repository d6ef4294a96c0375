"""The plain sample sheet that ``inspect`` writes, and which is read back with no guessing."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.design.columns import BLANK, Sheet
from regulode.io.design.genotypes import parse_perturbations
from regulode.io.formats import extension
from regulode.io.tables.read_options import NONE, ReadOptions
from regulode.io.tables.table import Table
from regulode.io.writers import write_table
from regulode.notes import note
from regulode.study.design import Entry
from regulode.study.model import KNOCKOUT
from regulode.study.names import repeated, some
from regulode.study.times import parse_times, stage_times, unit_of

HEADER = (
    "sample",
    "time",
    "time_unit",
    "condition",
    "series",
    "batch",
    "perturbed",
    "library",
    "shared",
)
_REMARK = "was: "
"""Marks a column that is copied from the user's own sheet, to help in correcting the draft."""


def is_literal(table: Table, options: ReadOptions) -> bool:
    """Whether a sheet has the columns of a draft, and no option puts others in their place."""
    named = options.time_column not in (None, NONE, "time") or options.condition_column is not None
    return set(HEADER) <= set(table.header) and not named


def sample_labels(names: Sequence[str]) -> list[str]:
    """The samples' names or, if these do not tell them apart, their places in the table."""
    if "" in names or repeated(names):
        return [f"position {place + 1}" for place in range(len(names))]
    return list(names)


def lists_places(sheet: Table, table: Table) -> bool:
    """Whether a sheet calls the samples of an expression table by their places, as drafts may."""
    if "sample" not in sheet.header:
        return False
    listed = sheet.text(sheet.header.index("sample"))
    own = {*table.header, *table.text(0)}
    return own.isdisjoint(listed) and all(re.fullmatch(r"position \d+", name) for name in listed)


def write_draft(
    path: FilePath,
    names: Sequence[str],
    entries: Sequence[Entry],
    unit: str,
    remarks: Mapping[str, Mapping[int, str]],
) -> None:
    """Write a line for each entry. ``remarks`` are further columns, with a cell for each sample.

    One with no heading holds times that could not be read, and takes the place of ``time``.
    """
    labels = sample_labels(names)
    rows = [
        (
            labels[entry.sample],
            int(entry.time) if entry.time.is_integer() else entry.time,
            unit,
            " ".join(filter(None, entry.factors)),
            entry.series,
            entry.batch,
            "+".join(map(str, entry.perturbations)),
            entry.library,
            "yes" * entry.shared,
        )
        for entry in entries
    ]
    columns: dict[str, Sequence[object]] = dict(zip(HEADER, zip(*rows, strict=True), strict=True))
    for heading, cells in remarks.items():
        columns[_REMARK + heading if heading else "time"] = [
            cells[entry.sample] for entry in entries
        ]
    write_sheet(path, columns)


def write_sheet(path: FilePath, columns: Mapping[str, Sequence[object]]) -> None:
    """Write columns of labels and numbers, with commas if the name ends in ``.csv``."""
    if extension(path) in ("xlsx", "xls", "h5ad"):
        raise InputError(f"Cannot write {path}: the sheet is text. End its name in .tsv or .csv.")
    write_table(
        pd.DataFrame({name: list(cells) for name, cells in columns.items()}, dtype=object), path
    )


def read_literally(
    sheet: Sheet, genes: Sequence[str], options: ReadOptions
) -> tuple[list[Entry], str]:
    """An entry for each row, exactly as it is written, and the unit of time."""
    table = sheet.table
    _, typed, units, conditions, series, batches, perturbed, libraries, shared = (
        ["" if cell in BLANK else cell for cell in table.text(table.header.index(heading))]
        for heading in HEADER
    )
    if unknown := [unit for unit in units if unit and not unit_of(unit.lower())]:
        raise InputError(
            f"{table.name}: {some(unknown)} is no unit of time. Write min, h or d, or nothing."
        )
    typed = [
        f"{t} {unit}" if t[-1:].isdigit() and not options.time_order else t
        for t, unit in zip(typed, units, strict=True)
    ]
    typed = [""] * len(typed) if options.time_column == NONE else typed
    if options.time_order:
        times, unit = stage_times(typed, options.stages, table.place), ""
    else:
        times, unit = parse_times(typed, "", table.place)
    lent = [cell.lower() in ("yes", "true", "1") for cell in shared]
    own = {sample for sample, is_lent in zip(sheet.samples, lent, strict=True) if not is_lent}
    lent = [is_lent and sample in own for sample, is_lent in zip(sheet.samples, lent, strict=True)]
    done = parse_perturbations(perturbed, genes, KNOCKOUT)
    described = times.tolist(), zip(conditions), series, batches, done, libraries, lent
    others = [h for h in table.header if h and h not in HEADER and not h.startswith(_REMARK)]
    note(f"{table.name}: read as it is written." + f" Not used: {some(others, 8)}." * bool(others))
    return list(map(Entry, sheet.samples, *described)), unit
