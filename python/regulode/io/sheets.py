"""A sample sheet's columns, and what they say of each sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from regulode.arrays import Floats
from regulode.errors import InputError
from regulode.io.headings import Role, heading_key, is_technical, role_of, time_unit_of
from regulode.io.layout import is_number
from regulode.io.options import ReadOptions, listed_headings
from regulode.io.perturbations import KNOCKOUT, STRENGTHS, Perturbations, parse_perturbations
from regulode.io.restarts import split_at_restarts
from regulode.io.table import Table
from regulode.notes import note
from regulode.study.design import Entry
from regulode.study.names import some
from regulode.study.times import parse_time, parse_times

_BLANK = {"NA", "N/A", "#N/A", "NaN", "nan"}
_ALLELES = re.compile(r"[a-z]|(([a-z])/?\2)+")
"""Here case is the whole difference, as in AA, Aa and aa."""
_SERIAL = re.compile(r"[^\W\d]*[\s_.#-]*\d+|[^\W\d]")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with one row for each listed sample."""

    table: Table
    samples: Sequence[int]
    """For each row, the position of its sample in the expression table."""
    key: int | None = None
    """The column that named the samples."""
    in_order: bool = False
    """Whether the order of rows can tell series apart, as in a table with a time column."""
    guessing: bool = True
    """Whether columns of unknown meaning were written for this study, and may be conditions."""


def find_column(table: Table, heading: str, option: str) -> int:
    """The column that an option names."""
    if heading in table.header:
        return table.header.index(heading)
    keys = list(map(heading_key, table.header))
    if keys.count(heading_key(heading)) != 1:
        raise InputError(
            f"{table.name} has no column {heading!r}, which {option} names. "
            f"Its columns are: {some(filter(None, table.header), 12)}."
        )
    return keys.index(heading_key(heading))


def read_entries(
    sheet: Sheet, genes: Sequence[str], options: ReadOptions
) -> tuple[list[Entry], str]:
    """An entry for each row, and the unit of time."""
    table = sheet.table
    roles = _roles(sheet, options)
    times, unit = np.full(len(table), np.nan), ""
    if time_column := _time_column(sheet, roles):
        column = time_column[0]
        heading = table.header[column]
        times, unit = parse_times(_time_cells(table, column), time_unit_of(heading), table.place)
    roles["time"] = time_column
    when = list(map(str, times))

    def follows_time(column: int) -> bool:
        """Labels such as ``wt_30min``, or a mouse that is harvested once, join no two times."""
        pairs = set(zip(_labels(table, column), when, strict=True))
        timed = Counter(label for label, time in pairs if time != "nan")
        return len(timed) > 1 and max(timed.values()) == 1

    roles["replicate"] += [column for column in roles["series"] if follows_time(column)]
    roles["series"] = [column for column in roles["series"] if not follows_time(column)]
    perturbations = _perturbations(table, roles, genes)
    factors = {}
    for column in roles["condition"]:
        factors[column] = _labels(table, column)
        if follows_time(column):
            factors[column] = _without_times(factors[column], times)
    series = _joined(table, roles["series"])
    unused = [c for c in range(len(table.header)) if not any(c in each for each in roles.values())]
    if sheet.guessing and options.condition_column is None:
        cells = list(zip(when, series, perturbations, *factors.values(), strict=True))
        for column in sorted(unused, key=lambda column: table.header[column]):
            labels = _labels(table, column)
            replicates = _joined(table, roles["replicate"]) if roles["replicate"] else None
            if not is_technical(table.header[column]) and not follows_time(column):
                if _marks_conditions(labels, cells, replicates):
                    factors[column] = labels
                    cells = [(*cell, label) for cell, label in zip(cells, labels, strict=True)]
    roles["condition"] = sorted(factors, key=lambda column: heading_key(table.header[column]))
    _note_columns(sheet, roles, [c for c in unused if c not in factors and table.header[c]])
    if not roles["perturbed"]:
        perturbations = _implied_perturbations(table, roles["condition"], sheet.key, genes)

    varied = [factors[c] for c in roles["condition"] if len(set(factors[c])) > 1]
    shown = varied or [factors[column] for column in roles["condition"]]
    batches = _joined(table, roles["batch"])
    entries = [
        Entry(sample, float(times[i]), tuple(f[i] for f in shown), series[i], batches[i], perturbed)
        for i, (sample, perturbed) in enumerate(zip(sheet.samples, perturbations, strict=True))
    ]
    if sheet.in_order and not roles["replicate"]:
        entries = split_at_restarts(entries, table.name)
    return entries, unit


def _roles(sheet: Sheet, options: ReadOptions) -> dict[Role, list[int]]:
    table = sheet.table
    role: dict[int, Role | None] = dict(enumerate(map(role_of, table.header)))
    if sheet.key is not None:
        role[sheet.key] = "sample"
    if options.condition_column is not None:
        role = {column: kind for column, kind in role.items() if kind != "condition"}
        for heading in listed_headings(options.condition_column, table.header):
            role[find_column(table, heading, "--condition-column")] = "condition"
    if options.time_column is not None:
        role = {column: kind for column, kind in role.items() if kind != "time"}
        role[find_column(table, options.time_column, "--time-column")] = "time"
    roles: dict[Role, list[int]] = defaultdict(list)
    for column in sorted(role, key=lambda column: heading_key(table.header[column])):
        if kind := role[column]:
            roles[kind].append(column)
    if not roles["perturbed"]:
        roles.pop("strength", None)
    return roles


def _time_column(sheet: Sheet, roles: dict[Role, list[int]]) -> list[int]:
    """The one column of times, or none."""
    table, found = sheet.table, roles["time"]
    if not found and sheet.guessing:
        unknown = [c for c, heading in enumerate(table.header) if role_of(heading) is None]
        found = [c for c in unknown if c != sheet.key and _typed_times(table.text(c))]
    if len(found) > 1:
        found = [c for c in found if len(set(table.text(c))) > 1] or found[:1]
        found = [c for c in found if heading_key(table.header[c]) == "time"] or found
    if len(found) > 1:
        raise InputError(
            f"{table.name} has several columns of times: {some(table.header[c] for c in found)}. "
            "Name one with --time-column."
        )
    return found


def _time_cells(table: Table, column: int) -> list[str]:
    """Times as text, with the table's own reading of ``1,440``."""
    cells = list(table.text(column))
    marked = [row for row, cell in enumerate(cells) if re.fullmatch(r"[1-9]\d*[.,]\d{3}", cell)]
    if marked and column in table.unparsed:
        for row, time in zip(marked, table.rows(np.array(marked)).numbers([column]), strict=True):
            cells[row] = repr(float(time[0]))
    return cells


def _typed_times(cells: list[str]) -> bool:
    typed = [parse_time(cell) for cell in set(cells) if cell]
    return len(typed) > 2 and all(time and (time.unit or not time.amount) for time in typed)


def _labels(table: Table, column: int) -> list[str]:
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


def _joined(table: Table, columns: list[int]) -> list[str]:
    named = [
        [f"{table.header[c].lower()} {x}" if is_number(x) else x for x in _labels(table, c)]
        for c in columns
    ]
    return [" ".join(filter(None, row)) for row in zip(*named, strict=True)] or [""] * len(table)


def _without_times(labels: list[str], times: Floats) -> list[str]:
    """``wt_30min`` at time 30 is the condition ``wt``."""

    def stripped(label: str) -> str:
        words = re.split(r"[\s_]+|(?<=\D)[.-]|[.-](?=\D)", label)
        timed = [i for i, word in enumerate(words) if parse_time(word)]
        if timed:
            return " ".join(word for i, word in enumerate(words) if i != timed[-1])
        return re.sub(r"\d+$", "", label)

    return [x if np.isnan(time) else stripped(x) for x, time in zip(labels, times, strict=True)]


def _marks_conditions(
    labels: list[str], cells: Sequence[object], replicates: list[str] | None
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
    return replicates is None and not all(map(_SERIAL.fullmatch, levels))


def _perturbations(
    table: Table, roles: dict[Role, list[int]], genes: Sequence[str]
) -> list[Perturbations]:
    found: list[Perturbations] = [()] * len(table)
    for column in roles["perturbed"]:
        labels = table.text(column)
        if {label.lower() for label in labels} & {"yes", "true", "false", "1"}:
            raise InputError(
                f"{table.name}: the column {table.header[column]!r} must name the perturbed gene "
                "of each sample, and be empty for wild type. Fill it so, or rename it condition."
            )
        usual = STRENGTHS.get(heading_key(table.header[column]), KNOCKOUT)
        strengths = [usual] * len(table)
        for stated in roles["strength"][:1]:
            strengths = [
                _strength(cell, table, row) if cell and label else usual
                for row, (cell, label) in enumerate(
                    zip(_labels(table, stated), labels, strict=True)
                )
            ]
        parsed = {value: parse_perturbations(labels, genes, value) for value in set(strengths)}
        found = [tuple(sorted({*found[i], *parsed[s][i]})) for i, s in enumerate(strengths)]
    return found


def _strength(cell: str, table: Table, row: int) -> float:
    if re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", cell):
        return float(cell.replace(",", "."))
    if heading_key(cell) in ("wt", "wildtype", "none", "control", ""):
        return 1.0
    if heading_key(cell) not in STRENGTHS:
        raise InputError(
            f"{table.place(row)}: {cell!r} is no kind of perturbation. Write knockout, knockdown, "
            "overexpression, or the factor on the gene's production, such as 0.2."
        )
    return STRENGTHS[heading_key(cell)]


def _implied_perturbations(
    table: Table, conditions: list[int], key: int | None, genes: Sequence[str]
) -> list[Perturbations]:
    """A strain or a sample called ``G7(-/-)`` or ``gal4_KO`` is a knockout."""
    for column in conditions if key is None else [*conditions, key]:
        if any(found := parse_perturbations(table.text(column), genes, None)):
            note(f"{table.name}: took perturbed genes from the column {table.header[column]!r}.")
            return found
    return [()] * len(table)


def _note_columns(sheet: Sheet, roles: dict[Role, list[int]], unused: list[int]) -> None:
    table = sheet.table
    shown: tuple[Role, ...] = ("time", "condition", "series", "replicate", "batch", "perturbed")
    used = [
        f"{role} from {' and '.join(repr(table.header[column]) for column in roles[role])}"
        for role in shown
        if roles[role]
    ]
    if used:
        note(f"{table.name}: {', '.join(used)}.")
    if unused and sheet.guessing:
        hint = "--condition-column" if roles["time"] else "--time-column or --condition-column"
        names = some((table.header[column] for column in unused), 8)
        note(f"{table.name}: columns not used: {names}. To use one, name it with {hint}.")
