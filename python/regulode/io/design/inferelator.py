"""Inferelator's ``meta_data.tsv``, where each sample names the one before it."""

import math
from collections import defaultdict
from collections.abc import Sequence

from regulode.errors import InputError
from regulode.io.design.columns import Sheet, find_column
from regulode.io.design.genotypes import is_wild_type, parse_perturbations
from regulode.io.tables.dialect import MISSING
from regulode.io.tables.headings import heading_key
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.design import Entry
from regulode.study.names import repeated, some


def is_inferelator(table: Table) -> bool:
    return {"prevcol", "delt", "condname"} <= set(map(heading_key, table.header))


def read_chains(sheet: Sheet, genes: Sequence[str]) -> list[Entry]:
    """Follow the links into series. Where one sample has two successors, both start from it."""
    table = sheet.table
    names, previous, gaps = (
        table.text(find_column(table, heading, "Inferelator's format"))
        for heading in ("condName", "prevCol", "del.t")
    )
    # A baseline is listed once for each series that it starts.
    if twice := repeated([name for name, *_ in set(zip(names, previous, gaps, strict=True))]):
        raise InputError(
            f"{table.name} lists {some(twice)} twice, after different samples. Keep one line."
        )
    row_of = {name: row for row, name in enumerate(names)}
    following: dict[int | None, list[int]] = defaultdict(list)
    for row in sorted(row_of.values(), key=names.__getitem__):
        if previous[row] not in row_of and previous[row] not in MISSING:
            raise InputError(
                f"{table.place(row)}: prevCol is {previous[row]!r}, which is not in condName. "
                "Correct it, or write NA to start a series here."
            )
        following[row_of.get(previous[row])].append(row)

    perturbed = parse_perturbations(names, genes, None)
    entries, reached = [], set()

    def add(row: int, time: float, series: str) -> None:
        reached.add(row)
        factors = ("wild type",) if math.isnan(time) and is_wild_type(names[row]) else ("",)
        entries.append(Entry(sheet.samples[row], time, factors, series, "", perturbed[row]))

    forks = [(row, 0.0) for row in following[None]]
    while forks:
        first, start = forks.pop()
        if not following[first]:
            add(first, math.nan, "")
        for row in following[first]:
            series = names[first if len(following[first]) == 1 else row]
            add(first, start, series)
            add(row, time := start + _gap(gaps[row], table, row), series)
            while len(following[row]) == 1:
                row = following[row][0]
                add(row, time := time + _gap(gaps[row], table, row), series)
            if following[row]:
                forks.append((row, time))
    if circle := [name for name, row in row_of.items() if row not in reached]:
        raise InputError(
            f"{table.name}: the prevCol of {some(circle)} leads in a circle. "
            "Write NA for the first sample of each series."
        )
    note(f"{table.name}: Inferelator's metadata; series from 'prevCol', times from 'del.t'.")
    return entries


def _gap(cell: str, table: Table, row: int) -> float:
    try:
        gap = float(cell.replace(",", "."))
    except ValueError:
        gap = math.nan
    if not 0 < gap < math.inf:
        raise InputError(
            f"{table.place(row)}: del.t is {cell!r}. Give the time since prevCol, above 0."
        )
    return gap
