"""The labels in a sample sheet, and which of them are conditions."""

import math
import re
import string
from collections import Counter
from collections.abc import Hashable, Sequence
from unicodedata import normalize

from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import is_technical
from regulode.io.tables.table import Table
from regulode.study.times import parse_time
from regulode.types import Floats

_BLANK = {"NA", "N/A", "#N/A", "NaN", "nan"}
_ALLELES = re.compile(r"[a-z]|(([a-z])/?\2)+")
"""Here case is the whole difference, as in AA, Aa and aa."""


def labels_of(table: Table, column: int) -> list[str]:
    """A column's labels, each in its commonest spelling: ``WT``, ``wt`` and ``wt.`` are one."""
    cells = table.text(column)
    counts = Counter(cells)
    spelling: dict[str, str] = {}
    labels = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        label = "" if cell in _BLANK else " ".join(cell.split())
        label = re.sub(r"^(\d+)[.,]0+$", r"\1", label)
        key = normalize("NFKC", label).casefold().rstrip(".")
        labels[cell] = spelling.setdefault(label if _ALLELES.fullmatch(key) else key, label)
    return [labels[cell] for cell in cells]


def joined_labels(table: Table, columns: list[int]) -> list[str]:
    """One label for each row from several columns. A bare number is given its heading."""
    named = [
        [f"{table.header[c].lower()} {x}" if is_number(x) else x for x in labels_of(table, c)]
        for c in columns
    ]
    return [" ".join(filter(None, row)) for row in zip(*named, strict=True)] or [""] * len(table)


def follows_time(labels: list[str], times: Floats) -> bool:
    """Labels such as ``wt_30min``, or of mice that are harvested once, join no two times."""
    pairs = {pair for pair in zip(labels, times.tolist(), strict=True) if not math.isnan(pair[1])}
    return len(pairs) == len({label for label, _ in pairs}) > 1


def condition_labels(table: Table, column: int, times: Floats) -> list[str]:
    """A column's conditions: ``wt_30min`` at time 30 is ``wt``, and early or late is none."""
    labels = labels_of(table, column)
    if not follows_time(labels, times):
        return labels
    timed = {label: time for label, time in zip(labels, times, strict=True) if not math.isnan(time)}
    if len(set(timed.values())) == len(timed) > 2:
        short = dict.fromkeys(timed, "")
    else:
        short = {label: _without_time(label, time) for label, time in timed.items()}
    return [short.get(label, label) for label in labels]


def _without_time(label: str, time: float) -> str:
    words = re.split(r"[\s_]+|(?<=\D)[.-]|[.-](?=\D)", label)
    for index in reversed(range(len(words))):
        typed = parse_time(words[index])
        if typed and (float(typed.amount) == time or (typed.unit and words[index][0].isdigit())):
            return " ".join(words[:index] + words[index + 1 :])
    return re.sub(rf"(?<=\D){time:g}$", "", label)


def hidden_conditions(
    table: Table, columns: list[int], cells: Sequence[Hashable], replicates: list[str] | None
) -> dict[int, list[str]]:
    """Those ``columns`` of unknown meaning that must be conditions, with their labels.

    ``cells`` is all that is known of each row: equal ones would be taken as replicates.
    """
    found = {}
    for column in sorted(columns, key=table.header.__getitem__):
        labels = labels_of(table, column)
        if not is_technical(table.header[column]) and _marks_conditions(labels, cells, replicates):
            found[column] = labels
            cells = list(zip(cells, labels, strict=True))
    return found


def _marks_conditions(
    labels: list[str], cells: Sequence[Hashable], replicates: list[str] | None
) -> bool:
    """Whether a column of unknown meaning separates samples that would else be replicates."""
    split = set(zip(cells, labels, strict=True))
    levels = set(labels)
    if len(split) == len(set(cells)) or 2 * len(levels) > len(labels):
        return False
    if replicates is not None:
        known = set(zip(cells, replicates, strict=True))
        if len(set(zip(cells, replicates, labels, strict=True))) > len(known):
            return True
    # A condition recurs at most times, where a measurement such as a yield does not.
    if 2 * len(split) < len(levels) * min(len(set(cells)), 4):
        return False
    if len(split) < len(labels):
        return 3 * len(split) <= 2 * len(labels) or not all(map(is_number, levels))
    return replicates is None and not _serial(levels)


def _serial(levels: set[str]) -> bool:
    """Whether labels only count, as m1, m2, m3 and A, B, C do."""
    stem = min(levels).rstrip(string.digits)
    numbers = {f"{stem}{number + 1}" for number in range(len(levels))}
    return levels == numbers or set(map(str.lower, levels)) == set(
        string.ascii_lowercase[: len(levels)]
    )
