"""Activities as tables, and as a copy of an ``.h5ad`` file that holds them."""

import gzip
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regulode.errors import InputError, import_extra
from regulode.io.atomic import FilePath, atomic_write, is_stream
from regulode.io.formats import extension
from regulode.io.writers import table_cell


def write_table(table: pd.DataFrame, path: FilePath) -> None:
    """Write tabs, or commas to a ``.csv``, compressed if the name ends in ``.gz``."""
    separator = "," if extension(path) == "csv" else "\t"
    # Text is quoted here, by the same rules as in a list of edges.
    cells = [_spelled(table.iloc[:, column]) for column in range(table.shape[1])]
    lines = [map(table_cell, map(str, table.columns)), *zip(*cells, strict=True)]
    content = "".join(separator.join(line) + "\n" for line in lines).encode()
    with atomic_write(path) as file:
        packed = Path(path).suffix.lower() == ".gz"
        file.write(gzip.compress(content, 1, mtime=0) if packed else content)


def _spelled(column: "pd.Series[Any]") -> list[str]:
    if column.dtype.kind == "f":
        return ["NA" if value != value else format(value, ".6g") for value in column.tolist()]
    return [table_cell(str(value)) for value in column.tolist()]


def write_annotated(source: FilePath, path: FilePath, slots: Mapping[str, object]) -> None:
    """Copy ``source`` byte for byte, and add ``slots``, whose keys are like ``obsm/name``."""
    if is_stream(Path(path)):
        raise InputError(
            f"{path} is not a regular file, which an .h5ad must be. Give another name."
        )
    write = import_extra("anndata", "anndata").io.write_elem
    with atomic_write(path) as file, open(os.path.expanduser(source), "rb") as original:
        shutil.copyfileobj(original, file)
        file.flush()
        with import_extra("h5py", "anndata").File(file.name, "r+") as copy:
            for key, value in slots.items():
                group, name = key.split("/")
                if group not in copy:
                    write(copy, group, {})
                write(copy[group], name, value)
