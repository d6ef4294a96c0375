"""Which of a sheet's labels are conditions, judged by how they divide the samples."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from regulode.io.design.columns import (
    BY_OPTION,
    BY_WORDS,
    NOT_NAMED,
    POOLED,
    Column,
    Sheet,
    joined_labels,
    with_role,
)
from regulode.io.design.sample_names import parts_of
from regulode.io.tables.dialect import is_number
from regulode.study.names import some
from regulode.study.times import parse_time
from regulode.types import Floats

SEPARATING = "it separates samples that would be replicates"
IN_LABELS = "cut out of its labels"
_ABOUT_CELLS = {"phase", "cell_cycle", "state"}
_TRUE, _FALSE = {"1", "true"}, {"0", "false"}


def follows_time(labels: Sequence[str], times: Floats) -> bool:
    """Labels such as ``wt_30min``, or of mice that are harvested once, join no two times."""
    pairs = {pair for pair in zip(labels, times.tolist(), strict=True) if not math.isnan(pair[1])}
    return len(pairs) == len({label for label, _ in pairs}) > 1


def cells_of(columns: Sequence[Column], times: Floats) -> list[Hashable]:
    """All that is known of each row's biology. Rows that are equal in it are replicates."""
    known = with_role(columns, "condition", "series", "perturbed", "strength")
    settled = (column.labels for column in known if column.evidence != BY_WORDS)
    return list(zip(map(str, times), *settled, strict=True))


def batched_cells(columns: Sequence[Column], times: Floats) -> list[Hashable]:
    """`cells_of`, divided by batch: within these, no known label explains a difference."""
    batches = joined_labels(with_role(columns, "batch"), len(times))
    return list(zip(cells_of(columns, times), batches, strict=True))


def splits(labels: Sequence[Hashable], cells: Sequence[Hashable]) -> bool:
    """Whether the labels tell apart any two rows of one cell."""
    return len(set(zip(cells, labels, strict=True))) > len(set(cells))


def label_parts(column: Column, rests: list[str], times: Floats, guessing: bool) -> list[Column]:
    """The columns that hide in labels such as ``wt_LPS_2h_r1``, once their times are cut out."""
    words, replicates = parts_of(rests, list(map(str, times)))
    parts = [Column(column.heading, labels, "condition", IN_LABELS) for labels in words]
    for part in parts:
        if not guessing:
            part.settle("description", NOT_NAMED)
        elif any(replicates) and _serial(part.levels) and len(words) > 1:
            part.settle(None, "")
    return parts + [Column(column.heading, replicates, "replicate", IN_LABELS)] * any(replicates)


def settle_labels(sheet: Sheet, columns: list[Column], times: Floats, guessing: bool) -> list[str]:
    """Give a role to each column that still lacks one, and return the questions that remain.

    Unless ``guessing``, the user has named the conditions, and no others are looked for.
    """
    for column in with_role(columns, "library"):
        # No library is harvested twice, so these labels name something else.
        if not follows_time(column.labels, times) and not np.isnan(times).all():
            column.settle("handling" if "lib" in column.heading.lower() else None, BY_WORDS)
    for column in with_role(columns, "condition", None):
        stated = column.role == "condition" and column.evidence != BY_WORDS
        column.labels = _without_times(column.labels, times, stated)
    for column in with_role(columns, "series"):
        if follows_time(column.labels, times):
            column.settle("replicate", "each label is at one time")
    unknown = [
        c for c in columns if c.role is None or (c.role, c.evidence) == ("condition", BY_WORDS)
    ]
    # Labels that a word of the heading vouches for come first, and numbers last.
    unknown.sort(key=lambda c: (c.role is None, all(map(is_number, c.levels)), len(c.levels)))
    questions = []
    for column in unknown:
        if not guessing:
            column.settle("description", NOT_NAMED)
        elif _judge(sheet, column, columns, times):
            questions.append(
                f"{sheet.table.name}: {column.heading!r} ({some(column.levels, 4)}) may mark "
                "conditions, which must be kept apart, or replicates, which are pooled. "
                + naming_conditions(columns, column)
            )
    for column in with_role(columns, "individual"):
        _judge_individuals(column, columns, times)
    return questions


def naming_conditions(columns: Sequence[Column], doubtful: Column) -> str:
    """The two options that settle whether a column is a condition."""
    others = [c for c in with_role(columns, "condition") if c is not doubtful and len(c.levels) > 1]
    if doubtful.index is None or any(column.index is None for column in others):
        return "Say which in the condition column of a sample sheet."
    apart, pooled = (",".join(c.heading for c in each) for each in ([*others, doubtful], others))
    return (
        f"Give --condition-column {apart!r} to keep them apart, "
        f"or --condition-column {pooled or 'none'!r} to pool them."
    )


def _judge(sheet: Sheet, column: Column, columns: list[Column], times: Floats) -> bool:
    """Settle the role of a column of unknown meaning, and say whether it is in question."""
    labels, levels, hinted = column.labels, set(column.labels), column.role == "condition"
    cells = batched_cells(columns, times)
    counters = with_role(columns, "replicate", "technical replicate")
    counters = [c for c in counters if 2 * len(c.levels) <= len(labels)]
    replicates = joined_labels(counters, len(labels))
    if len(levels) == 1:
        column.settle("description", "the same for all samples")
    elif 2 * len(levels) > len(labels) and not (hinted and np.isnan(times).all()):
        column.settle("description", "different for most samples")
    elif not splits(labels, cells):
        if hinted and _interleaved(labels, cells_of(columns, np.zeros(len(labels))), times):
            column.settle("condition", "its labels have times of their own")
        else:
            column.settle("description", "told already by other columns")
    elif sheet.of_cells and column.heading.lower() in _ABOUT_CELLS:
        column.settle("handling", BY_WORDS)
    elif follows_time(labels, times) or (sheet.of_cells and not hinted):
        column.settle("trait", POOLED)
    elif hinted or _marks_conditions(labels, cells, replicates):
        column.settle("condition", SEPARATING)
        counting = _serial(levels) and (all(map(is_number, levels)) or column.index is None)
        return (
            not hinted and not np.isnan(times).all() and (counting or not _planned(labels, cells))
        )
    else:
        column.settle("trait", POOLED)
    return False


def _judge_individuals(column: Column, columns: list[Column], times: Floats) -> None:
    """Mice 1, 2, 3 at every time are replicates. Named ones that come back are followed."""
    groups = cells_of(columns, np.zeros(len(times)))
    labels, cells = column.labels, cells_of(columns, times)
    if follows_time(labels, times) or np.isnan(times).all() or not splits(labels, cells):
        column.settle("individual", "each is sampled once")
    elif not _serial(column.levels) or (len(set(groups)) > 1 and not splits(groups, labels)):
        column.settle("series", "each is sampled at several times")
    else:
        column.settle("individual", "it only counts the replicates")


def _interleaved(labels: list[str], groups: Sequence[Hashable], times: Floats) -> bool:
    """Whether, within a known condition, a label comes back after another, as two courses do."""
    runs: dict[Hashable, list[str]] = defaultdict(list)
    for row in np.argsort(times)[: np.count_nonzero(~np.isnan(times))]:
        if runs[groups[row]][-1:] != [labels[row]]:
            runs[groups[row]].append(labels[row])
    return any(len(run) > len(set(run)) for run in runs.values())


def _marks_conditions(labels: list[str], cells: Sequence[Hashable], replicates: list[str]) -> bool:
    """Whether a column that tells replicates apart does so as a planned factor would."""
    split = set(zip(cells, labels, strict=True))
    levels = set(labels)
    if any(replicates) and splits(labels, list(zip(cells, replicates, strict=True))):
        return True
    # A condition recurs at most times, where a measurement such as a yield does not.
    if 2 * len(split) < len(levels) * min(len(set(cells)), 4):
        return False
    if len(split) < len(labels):
        return 3 * len(split) <= 2 * len(labels) or not all(map(is_number, levels))
    return not any(replicates) and not _serial(levels)


def _planned(labels: list[str], cells: Sequence[Hashable]) -> bool:
    """Whether most cells have the same labels about equally often, as random placing does not."""
    tallies: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for cell, label in zip(cells, labels, strict=True):
        tallies[cell][label] += 1
    even = Counter(frozenset(t) for t in tallies.values() if max(t.values()) <= min(t.values()) + 1)
    return 2 * max(even.values(), default=0) >= len(tallies)


def _serial(levels: set[str]) -> bool:
    """Whether labels only count, as m1, m2, m3 and A, B, C do."""
    stem = min(levels, default="").rstrip(string.digits)
    numbers = {f"{stem}{number + 1}" for number in range(len(levels))}
    unpadded = {re.sub(r"(?<!\d)0+(?=\d)", "", level) for level in levels}
    letters = set(string.ascii_lowercase[: len(levels)])
    return unpadded == numbers or set(map(str.lower, levels)) == letters


def _without_times(labels: list[str], times: Floats, stated: bool) -> list[str]:
    """``wt_30min`` at time 30 is ``wt``. Among ``stated`` conditions, early or late is none."""
    if not follows_time(labels, times):
        return labels
    timed = {label: time for label, time in zip(labels, times, strict=True) if not math.isnan(time)}
    if stated and len(set(timed.values())) == len(timed) > 2:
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
    return re.sub(rf"(?<=\D){time:g}[a-z]*$", "", label)


def memberships(columns: list[Column], times: Floats) -> list[list[str]] | None:
    """Each row's groups, where every group has a column of 0 and 1, as in maSigPro's designs.

    Only the first time may be in several groups. Otherwise the columns are factors that combine.
    """
    flags = [
        column
        for column in with_role(columns, None, "condition")
        if column.evidence != BY_OPTION and {x.lower() for x in column.labels} <= _TRUE | _FALSE
    ]
    rows = [
        [c.heading for c in flags if c.labels[row].lower() in _TRUE] for row in range(len(times))
    ]
    first = np.fmin.reduce(times)
    if len(flags) < 2 or not all(
        len(row) == 1 or (row and t == first) for row, t in zip(rows, times, strict=True)
    ):
        return None
    for column in flags:
        column.settle("condition", "1 marks its samples")
        column.labels = [" & ".join(row) for row in rows]
    return rows
