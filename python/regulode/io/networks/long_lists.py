"""A quick way through a list of a million edges, which never holds the file's text in memory.

The general reader works out the first lines, and Rust reads the whole file in the same way. If any
line is less plain than those, the file is left to the general reader, so the result is the same.
"""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from regulode._core import read_columns
from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.tables.dialect import NumberMarks, find_layout
from regulode.io.tables.parsing import is_row_name
from regulode.io.tables.table import Table
from regulode.io.tables.text import MOST_BYTES, decoded
from regulode.types import Array

Parse = Callable[[str], Table | None]

LONG_BYTES = 2**20
_HEAD_BYTES, _PIECE_BYTES = 2**16, 2**20
_QUOTED = re.compile(r'"([^"]*)"')


def read_long_list(path: FilePath, parse: Parse, keeps: Callable[[str], bool]) -> Table | None:
    """The table of a long and plain file, or else None.

    ``parse`` gives the table of the file's first lines, or None if they are not a list of edges.
    Columns are passed over unless ``keeps`` accepts their heading.
    """
    file = Path(path).expanduser()
    if not (file.is_file() and LONG_BYTES <= file.stat().st_size <= MOST_BYTES):
        return None
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            return _read(stream, os.fspath(path), parse, keeps)
    except (OSError, EOFError, zlib.error, InputError):
        return None  # The general reader says what is wrong.


def _read(
    stream: BufferedIOBase, name: str, parse: Parse, keeps: Callable[[str], bool]
) -> Table | None:
    lines = stream.read(_HEAD_BYTES).split(b"\n")[:-1]
    text = decoded(b"\n".join([*lines, b""]), name)
    if (head := parse(text)) is None or head.marks != NumberMarks():
        return None
    delimiter = find_layout(text, name).delimiter
    above = len(lines) - len(head)
    if above not in (0, 1) or delimiter not in "\t,;|":
        return None
    marked = 3 * lines[0].startswith(b"\xef\xbb\xbf")
    stream.seek(len(lines[0]) + 1 if above else marked)
    kinds = ["text" if column in head.unparsed else "numbers" for column in range(len(head.header))]
    kept = [column for column, heading in enumerate(head.header) if not column or keeps(heading)]
    kinds = [kind if column in kept else "skipped" for column, kind in enumerate(kinds)]
    columns = read_columns(pieces=_pieces(stream), delimiter=ord(delimiter), kinds=kinds)
    if columns is None:
        return None
    columns = [columns[column] for column in kept]

    unparsed: dict[int, Array] = {}
    for column, cells in enumerate(columns):
        if isinstance(cells, dict):
            texts = _unquoted(cells["texts"])
            if texts is None or (column == 0 and not all(is_row_name(t, head) for t in texts)):
                return None
            coded = pd.Categorical.from_codes(cells["codes"], pd.Index(texts, dtype=object))
            unparsed[column] = cast(Array, coded)
    parsed = np.empty((len(unparsed[0]), len(columns)), order="F")
    while columns:  # Each column is freed as soon as it is copied.
        if isinstance(cells := columns.pop(), np.ndarray):
            parsed[:, len(columns)] = cells
    return replace(
        head.columns(kept),
        parsed=parsed,
        unparsed=unparsed,
        origins=np.arange(len(parsed), dtype=np.int32),
        line_of=lambda origin: origin + above + 1,
    )


def _pieces(stream: BufferedIOBase) -> Iterator[bytes]:
    """Whole lines, without any blank ones at the end of a piece."""
    while piece := stream.read(_PIECE_BYTES) + stream.readline(_PIECE_BYTES):
        if stream.tell() > MOST_BYTES:
            raise InputError("The text is past the limit.")
        yield piece.rstrip(b"\r\n")


def _unquoted(texts: list[str]) -> list[str] | None:
    """None if a quote or a control character would take more care than this."""
    texts = [quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text for text in texts]
    joined = "".join(texts)
    plain = '"' not in joined and joined.isprintable() and len(set(texts)) == len(texts)
    return texts if plain else None
