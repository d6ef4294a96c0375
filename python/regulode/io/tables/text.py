"""A user's file as text: plain, gzipped, or a worksheet."""

import csv
import gzip
import io
import os
import zlib
from collections import Counter
from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from charset_normalizer import from_bytes

from regulode.errors import InputError
from regulode.io.atomic import WORKSHEET, FilePath
from regulode.notes import note

_MOST_COVER_ROWS = 3
"""A worksheet with so few rows is passed over if a longer one follows."""
MOST_BYTES = 4_000_000_000
_UNCOUNTED_BYTES = 100_000_000
"""A gzipped file with more text is measured before it is held in memory."""


def read_text(path: FilePath) -> str:
    """The file's text, with ``\\n`` ending each line. ``book.xlsx#name`` picks a worksheet."""
    name = os.fspath(path)
    try:
        if worksheet := WORKSHEET.search(name):
            return _worksheet_text(name[: worksheet.start()], worksheet[1] or None)
        if name.lower().endswith((".xlsx", ".xlsm")):
            return _worksheet_text(name, None)
        data = _contents(Path(name).expanduser())
    except (gzip.BadGzipFile, EOFError, zlib.error, BadZipFile, KeyError, ParseError) as error:
        raise InputError(
            f"{name} is cut short, or is not what its ending says ({error}). Copy or save it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    return decoded(data, name)


def decoded(data: bytes, name: str) -> str:
    """The text of a file's bytes, with ``\\n`` ending each line."""
    # Tables are not prose, so no sample of the text is judged: it only has to be valid.
    found = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise InputError(
            f"{name} is not text in an encoding that can be read. "
            "Save it as CSV or TSV in UTF-8, or as .xlsx."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _contents(path: Path) -> bytes:
    size, packed = path.stat().st_size, path.suffix.lower() == ".gz"
    held = min(_UNCOUNTED_BYTES, MOST_BYTES)
    if packed and size <= MOST_BYTES:
        with gzip.open(path) as file:
            if len(data := file.read(held + 1)) <= held:
                return data
            size = file.seek(MOST_BYTES + 1)  # Seeking unpacks the rest, and keeps none of it.
    if size > MOST_BYTES:
        raise InputError(
            f"{path} has over {MOST_BYTES / 1e9:g} GB of text, which is the limit. "
            "Keep fewer genes, or save single cells as a sparse .h5ad file."
        )
    return gzip.decompress(path.read_bytes()) if packed else path.read_bytes()


def _worksheet_text(name: str, wanted: str | None) -> str:
    from openpyxl import load_workbook

    book = load_workbook(Path(name).expanduser(), read_only=True, data_only=True)
    try:
        titles = [sheet.title for sheet in book.worksheets]
        if wanted is not None and wanted not in titles:
            raise InputError(f"{name} has no worksheet {wanted!r}. It has: {', '.join(titles)}.")
        shown = [title for title in titles if book[title].sheet_state == "visible"]
        taken = ""
        rows: list[list[str]] = []
        for title in shown if wanted is None else [wanted]:
            book[title].reset_dimensions()  # Some programs write a wrong size.
            cells = _as_text(list(book[title].values))
            is_table = sum(map(any, cells)) > _MOST_COVER_ROWS
            if is_table or not any(map(any, rows)):
                taken, rows = title, cells
            if is_table:
                break
        if wanted is None and len(titles) > 1:
            note(f"{name}: took the worksheet {taken!r}. To take another, give {name}#NAME.")
        width, text = max(map(len, rows), default=0), io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerows(row + [""] * (width - len(row)) for row in rows)
        return text.getvalue()
    finally:
        book.close()


def _as_text(rows: list[tuple[object, ...]]) -> list[list[str]]:
    """Where most of a column is dates, they are times of sampling, and are written in full."""
    dates = Counter(i for row in rows for i, cell in enumerate(row) if isinstance(cell, datetime))
    filled = sum(any(cell is not None for cell in row) for row in rows)
    dated = {column for column, count in dates.items() if 2 * count > filled}
    return [
        [str(cell) if i in dated and cell else _as_shown(cell) for i, cell in enumerate(row)]
        for row in rows
    ]


def _as_shown(cell: object) -> str:
    """A name that the spreadsheet took for a date, as it does MARCH1, is shown as 1-Mar."""
    if isinstance(cell, datetime) and cell.time() == time():
        return f"{cell.day}-{cell:%b}"
    return "" if cell is None else str(cell)
