"""Tables of simulated states, with genes as their header."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from regulode._core import write_rows
from regulode.errors import InputError
from regulode.io.atomic import FilePath, atomic_write
from regulode.io.formats import extension
from regulode.io.tables.parsing import read_table
from regulode.io.writers import Coded, Column, table_cell
from regulode.model.scenario import positions


def write_states(table: pd.DataFrame, path: FilePath) -> None:
    """TSV, or CSV if the name says so. A figure that does not exist leaves its cell empty."""
    separator = "," if extension(path) == "csv" else "\t"
    columns = [_cells(values) for _, values in table.items()]
    prefixes = [separator * bool(i) for i in range(len(columns))]
    parts = [(separator.join(map(table_cell, table.columns)) + "\n").encode()]
    write_rows(write=parts.append, prefixes=prefixes, columns=columns, end="\n", count=len(table))
    text = b"".join(parts)
    with atomic_write(path) as file:
        file.write(gzip.compress(text, 1, mtime=0) if Path(path).suffix.lower() == ".gz" else text)


def read_state(path: FilePath, genes: Sequence[str]) -> dict[str, float]:
    """The last row, by gene. A time column and empty cells are passed over."""
    table = read_table(path, "the starting state")
    if not len(table):
        raise InputError(f"{path} has no levels. Give genes as its header, and a row of levels.")
    named = [
        i
        for i, name in enumerate(table.header)
        if name in genes or name.lower() not in ("time", "")
    ]
    found = positions([table.header[i] for i in named], genes, remark=f" See the header of {path}.")
    levels = table.numbers(named)[-1]
    return {genes[i]: level for i, level in zip(found, levels, strict=True) if not np.isnan(level)}


def _cells(values: pd.Series) -> Column:
    if values.dtype.kind == "f" and not values.isna().any():
        return np.ascontiguousarray(values, dtype=np.float64)
    codes, distinct = pd.factorize(values)
    texts = [table_cell(cell) if isinstance(cell, str) else str(cell) for cell in distinct]
    return Coded(["", *texts], (codes + 1).astype(np.uint32))
