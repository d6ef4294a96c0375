"""Finding a sheet's samples in an expression table."""

from collections.abc import Sequence

import numpy as np

from regulode.errors import InputError
from regulode.io.design.columns import Sheet
from regulode.io.tables.headings import role_of
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import SAMPLE_KEYS, counted, match_names, repeated, some
from regulode.types import Indices


def best_match(sheet: Table, *namings: Sequence[str]) -> tuple[int, int, Indices]:
    """How many of the sheet's rows name a sample, in which column, and each one's position.

    ``namings`` are the ways in which the expression table names its samples.
    """
    roles = list(map(role_of, sheet.header))
    columns = [c for c, role in enumerate(roles) if role in ("sample", "series", None)] or [0]
    columns.sort(key=lambda column: roles[column] != "sample")
    best = 0, columns[0], np.full(len(sheet), -1)
    for keys in ((), SAMPLE_KEYS):
        for column in columns:
            cells = sheet.text(column)
            for names in namings:
                found = np.where([bool(c) for c in cells], match_names(cells, names, keys), -1)
                if (count := len(set(found.tolist()) - {-1})) > best[0]:
                    best = count, column, found
                # A sheet may list a baseline several times.
                if count == len(sheet) or (roles[column] == "sample" and found.min() >= 0):
                    return best
    return best


def match_sheet(sheet: Table, source: str, *namings: Sequence[str]) -> Sheet:
    """Pair each row with its sample. Refuse rows that have none, and note samples left over."""
    count, key, found = best_match(sheet, *namings)
    listed, names = sheet.text(key), namings[0]
    if count and (remarks := [r for r, x in enumerate(listed) if x[:1] == "#" and found[r] < 0]):
        return match_sheet(sheet.rows(np.delete(np.arange(len(sheet)), remarks)), source, *namings)
    if not count:
        raise InputError(
            f"{sheet.name} names none of the samples of {source}. "
            f"It has {some(listed) or 'no names'}, and {source} has {some(names)}. "
            "Put the table's names in a column called sample."
        )
    if sheet.header[key] in names and role_of(sheet.header[key]) is None:
        raise InputError(
            f"{sheet.name} starts with the sample {sheet.header[key]!r}, and so has no header. "
            "Add one, such as sample,time,condition."
        )
    if "" in listed:
        raise InputError(
            f"{sheet.place(listed.index(''))}: the sample has no name. Name it, or remove the line."
        )
    unlisted = [names[i] for i in np.setdiff1d(np.arange(len(names)), found).tolist()]
    if absent := [name for name, position in zip(listed, found, strict=True) if position < 0]:
        raise InputError(
            f"{sheet.name} lists {counted(len(absent), 'sample')} that {source} lacks: "
            f"{some(absent, 10)}. Correct or remove those lines."
            + (f" Not in the sheet: {some(unlisted, 10)}." if unlisted else "")
        )
    if twice := set(repeated(names)) & {names[i] for i in found.tolist()}:
        raise InputError(f"{source} has several samples called {some(twice)}. Rename them.")
    if unlisted:
        left = counted(len(unlisted), "sample")
        note(f"Left out {left} that {sheet.name} does not list: {some(unlisted)}.")
    return Sheet(sheet, found.tolist(), key)
