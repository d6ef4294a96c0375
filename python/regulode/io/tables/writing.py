"""A small table of text, written so that spreadsheets and our readers take it as text."""

import csv
import gzip
import io
import os
import re
from collections.abc import Mapping, Sequence

from regulode.errors import InputError
from regulode.io.atomic import FilePath, atomic_write
from regulode.io.formats import extension
from regulode.io.tables.dialect import is_number

_FORMULA = re.compile(r"[=+\-@#\t\r']")


def write_columns(path: FilePath, columns: Mapping[str, Sequence[str]]) -> None:
    """Write with commas if the name ends in ``.csv``, and else with tabs."""
    if extension(path) in ("xlsx", "xls", "h5ad"):
        raise InputError(f"Cannot write {path}: the sheet is text. End its name in .tsv or .csv.")
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter="," if extension(path) == "csv" else "\t", lineterminator="\n"
    )
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        writer.writerow("'" * bool(_FORMULA.match(x) and not is_number(x)) + x for x in row)
    data = text.getvalue().encode()
    with atomic_write(path) as file:
        file.write(
            gzip.compress(data, mtime=0) if os.fspath(path).lower().endswith(".gz") else data
        )
