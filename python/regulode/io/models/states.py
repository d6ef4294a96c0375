"""Tables of simulated states, with genes as their header."""

from collections.abc import Sequence

import numpy as np

from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.tables.parsing import read_table
from regulode.model.scenario import positions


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
