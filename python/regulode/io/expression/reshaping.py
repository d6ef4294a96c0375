"""Tables that keep their design elsewhere: on each line of values, or in the samples' names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.headings import GENE_HEADINGS, heading_key, role_of
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.times import parse_time

MOST_LONG_COLUMNS = 16
_REPLICATE = re.compile(r"(r|rep|replicate|s)?\d+|[a-f]", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"[\s_]+|(?<=[^\s_])-|-(?!\d)|\.(?!\d+[a-z])|(?<=[a-z])\.")
"""Neither the sign of ``wt_-30min`` nor the point of ``0.5h``."""
_SPACED_UNIT = re.compile(r"(?<=\d) (?=(min|h|hrs?|hours?|days?)(?![a-z]))")


def widened(table: Table, described: Sequence[int]) -> Table:
    """A long table, with one value on each line, as one with a row for each sample.

    ``described`` are the columns that are known to describe samples.
    """
    keys = list(map(heading_key, table.header))
    genes = next((column for column, key in enumerate(keys) if key in GENE_HEADINGS), None)
    if genes is None or 2 * len(set(table.text(genes)[:200_000])) > len(table):
        return table
    labels = [c for c in described if keys[c] and keys[c] not in GENE_HEADINGS]
    labels += [c for c, text in enumerate(table.header) if c not in labels and role_of(text)]
    rest = [c for c, key in enumerate(keys) if key and key not in GENE_HEADINGS and c not in labels]
    if len(rest) != 1 or not labels:
        return table
    column, names = pd.factorize(np.array(table.text(genes), dtype=object))
    cells = pd.DataFrame({label: table.text(label) for label in labels})
    row = cells.groupby(labels, sort=False).ngroup().to_numpy()
    if (twice := pd.Series(row * len(names) + column).duplicated().to_numpy()).any():
        line = int(np.argmax(twice))
        raise InputError(
            f"{table.place(line)}: a second value of {names[column[line]]} for the same sample. "
            "Add a sample or a replicate column that tells them apart."
        )
    parsed = np.full((row.max() + 1, len(labels) + len(names)), np.nan)
    parsed[row, len(labels) + column] = table.numbers(rest)[:, 0]
    firsts = np.unique(row, return_index=True)[1]
    note(f"{table.name}: a long table, with the values in {table.header[rest[0]]!r}.")
    return replace(
        table,
        header=[*(table.header[label] for label in labels), *names],
        parsed=parsed,
        unparsed={i: cells[label].to_numpy(object)[firsts] for i, label in enumerate(labels)},
        origins=table.origins[firsts],
    )


def sheet_from_names(source: str, names: list[str]) -> Table | None:
    """A sample sheet from names such as ``wt_30min_r1``, if each has one time with its unit."""
    rows = []
    for name in names:
        words = _BETWEEN_WORDS.split(_SPACED_UNIT.sub("", re.sub(r"^X(?=\d)", "", name)))
        timed = [i for i, word in enumerate(words) if _is_timed(word)]
        if len(timed) != 1:
            return None
        time = words.pop(timed[0])
        numbered = timed[0] < len(words) and _REPLICATE.fullmatch(words[-1])
        replicate = words.pop() if numbered else ""
        rows.append((name, time, " ".join(words), replicate))
    if len({time for _, time, *_ in rows}) < 3:
        return None
    times_of = Counter(condition for _, condition in {row[1:3] for row in rows})
    for name, _, condition, _ in rows:
        if times_of[condition] == 1 and re.search(r"(?<![^_])\d+_\d+[a-z]", name):
            raise InputError(
                f"{source}: the time in the name {name!r} may have a decimal part. "
                "Write it like 0.5h, or give the times with --samples."
            )
    note(f"{source}: took times, conditions and replicates from the samples' names.")
    header = ["sample", "time", "condition", "replicate"]
    return Table.of_labels(source, header, list(zip(*rows, strict=True)))


def _is_timed(word: str) -> bool:
    typed = parse_time(word)
    # D1 and T2 may be a donor and a tumour.
    return bool(typed and typed.unit) and (word.lstrip("-")[0].isdigit() or word[:2].isalpha())
