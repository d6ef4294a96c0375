"""Which axis of an expression table holds the samples, and which columns describe them."""

import re
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.design.columns import find_column
from regulode.io.design.matching import best_match
from regulode.io.design.sample_names import times_in, undotted
from regulode.io.expression.matrices import (
    Matrix,
    name_column,
    require_header,
    samples_in_columns,
    samples_in_rows,
)
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import (
    GENE_HEADINGS,
    heading_key,
    is_measurement,
    is_plain_role,
    role_of,
    vocabulary,
)
from regulode.io.tables.read_options import NONE, ReadOptions, listed_headings
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.libraries import FEWEST_FOR_COUNTS
from regulode.study.names import counted, match_names, some
from regulode.study.times import parse_time

_MOST_LABEL_ROWS = 8
_LABEL_ROWS = vocabulary(
    "sample time condition series replicate batch perturbed strength experiment"
)
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|AT\dG\d{5}|Y[A-P][LR]\d{3}[WC]|FBgn\d|WBGene\d|\d+_at$")
_SAMPLE_ID = re.compile(r"GSM\d|[SED]R[RX]\d|sample|.*[_.-](r|rep)\d$|[ACGT]{12}", re.IGNORECASE)
_MANY_NAMES = 300
"""So many names of an axis are enough to tell what they name."""
_CORNERS = GENE_HEADINGS | {"", "id", "name"}
"""The headings above the names of genes."""


def by_sheet(table: Table, sheet: Table, options: ReadOptions, *titles: list[str]) -> Matrix:
    """Whichever axis matches the sheet's names is the sample axis."""
    axis, first = options.genes_in, name_column(table) or 0
    ends = table.text(0)[:_MOST_LABEL_ROWS] + table.text(0)[-_MOST_LABEL_ROWS:]
    described = axis != "columns" and any(map(is_plain_role, ends))
    labelled = _with_label_rows(table, options) if described else None
    if labelled and best_match(sheet, labelled.sample_names)[0]:
        return labelled
    if axis is None:
        corner = table.header[first]
        of_genes, of_samples = heading_key(corner) in GENE_HEADINGS, role_of(corner) == "sample"
        across = best_match(sheet, table.header, *titles)[0]
        # Rows that far outnumber the samples found in the header are genes, and slow to match.
        found = 2 * across > len(sheet)
        settled = (of_genes and across == len(sheet)) or (found and across < len(table) // 10)
        down = 0 if settled else best_match(sheet, table.text(first))[0]
        if across == down > 0 and not of_samples and not of_genes:
            raise InputError(
                f"The names in {sheet.name} match both the rows and the columns of {table.name}. "
                "Give --genes-in rows or --genes-in columns."
            )
        axis = "columns" if down > across or (down == across and of_samples) else "rows"
    if axis == "rows":
        if name_column(table) is None and not best_match(sheet, table.header[:1])[0]:
            table = replace(table, header=["gene", *table.header[1:]])  # Ids that are numbers.
        return samples_in_columns(table)
    table = replace(table, header=[*table.header[:first], "sample", *table.header[first + 1 :]])
    labels = [first, *(column for column in label_columns(table, options) if column != first)]
    return samples_in_rows(table, labels)


def by_itself(table: Table, options: ReadOptions) -> Matrix:
    """A table with no sheet: by its time column, its row of times, or else as steady states."""
    if options.genes_in != "columns" and (matrix := _with_label_rows(table, options)):
        return matrix
    labels = label_columns(table, options)
    timed = any(_is_time(table.header[column], options) for column in labels)
    in_rows = options.genes_in == "rows"
    if not timed and not in_rows and labels == [0] and _index_is_times(table):
        table, timed = replace(table, header=["time", *table.header[1:]]), True
    for heading in listed_headings(options.time_column, table.header):
        if heading != "sample":
            find_column(table, heading, "--time-column")
    guessed = options.genes_in is None and not timed
    in_rows = _genes_are_rows(table, labels, options) if guessed else in_rows
    if in_rows and heading_key(table.header[0]) not in _CORNERS:
        require_header(table, 1)
    first = min(set(range(len(labels) + 1)).difference(labels))
    if not in_rows and not timed and _counts_or_times(table, first, options):
        labels = sorted([*labels, first])
    matrix = samples_in_columns(table) if in_rows else samples_in_rows(table, labels)
    if guessed and not _hold_times(matrix.sample_names):
        note(
            f"{table.name} has no column of times, and its genes are taken to be in "
            f"{'rows' if in_rows else 'columns'} (--genes-in turns it)."
        )
    return matrix


def label_columns(table: Table, options: ReadOptions) -> list[int]:
    """The columns that describe samples, if samples are in rows."""
    named = set(map(heading_key, options.named_columns(table.header)))
    text = set(table.text_columns())
    found: list[int] = []
    for column, heading in enumerate(table.header):
        if (
            column in text
            or (column == 0 and not heading)
            or is_plain_role(heading)
            or (named and heading_key(heading) in named)
            or (column == len(found) and role_of(heading) and _is_design(table, column))
        ):
            found.append(column)
    # Measurements of the samples stand beside their labels, or at the far end.
    for ends in (range(len(table.header)), reversed(range(len(table.header)))) if found else ():
        for column in ends:
            if column not in found and not _measures_samples(table, column, found):
                break
            found = sorted({*found, column})
    return found


def _measures_samples(table: Table, column: int, labels: list[int]) -> bool:
    """Whether a column has the heading of a measurement, or the only decimals among counts."""
    if is_measurement(table.header[column]):
        # RIN is a gene too, but as a measure of quality it ends at 10.
        is_rin = heading_key(table.header[column]) == "rin"
        return not (is_rin and (table.numbers([column]) > 10).any())
    numeric = (c for c in range(min(len(table.header), _MANY_NAMES)) if c not in labels)
    others = [c for c in numeric if c not in table.unparsed]
    if len(others) < FEWEST_FOR_COUNTS or not any(map(role_of, table.header[:_MANY_NAMES])):
        return False
    part = table.parsed[:_MANY_NAMES, others]
    decimals = (np.floor(part) < part).any(axis=0)
    # The first column is kept as it was typed.
    own = any(is_number(cell) and "." in cell for cell in table.text(column)[:_MANY_NAMES])
    return own and 4 * int(decimals.sum()) < len(others) - 1


def _counts_or_times(table: Table, column: int, options: ReadOptions) -> bool:
    """Whether a column of numbers counts the rows, or rises from 0 as times would."""
    if column + 1 >= len(table.header) or len(table) < 5:
        return False
    values = table.numbers([column])[:, 0]
    steps = np.diff(values)
    if values[0] in (0, 1) and (steps == 1).all():
        return True
    round_from_zero = values[0] == 0 and len(set(values)) > 3 and (values * 4 % 1 == 0).all()
    restarts = values[1:][steps < 0]
    in_series = 4 * len(restarts) < len(values) and not restarts.any()
    return bool(round_from_zero and in_series and options.time_column != NONE)


def require_experiment(matrix: Matrix) -> None:
    """Refuse a shape that no experiment has, such as 3 genes under hundreds of labels."""
    labels, genes = matrix.sample_labels, matrix.gene_labels.text(0)
    for column in labels.text_columns() if len(genes) <= 5 else ():
        levels = set(labels.text(column))
        unknown = role_of(labels.header[column]) is None and len(levels) >= 20
        if (unknown or (len(genes) == 1 and len(levels) >= 10)) and 3 * len(levels) <= len(labels):
            raise InputError(
                f"{matrix.source} would be read as {counted(len(genes), 'gene')} ({some(genes)}) "
                f"under {len(levels):,} labels of {labels.header[column]!r}. If that column names "
                "the genes of a long table, head it gene. Otherwise give --genes-in columns."
            )


def _hold_times(names: list[str]) -> bool:
    return any(split.certain for split in times_in(names[:_MANY_NAMES]))


def _is_design(table: Table, column: int) -> bool:
    """Whether a leading column called ``t`` or ``rep`` is not the gene of that name."""
    role, values = role_of(table.header[column]), table.numbers([column])[:, 0]
    levels = np.unique(values)
    if role != "time":
        return role == "sample" or np.array_equal(levels, (levels[0] > 0) + np.arange(len(levels)))
    if any(is_plain_role(heading) and role_of(heading) == "time" for heading in table.header):
        return False
    falls = int(np.count_nonzero(np.diff(values) < 0))
    return 4 * falls < len(values) or 2 * len(levels) <= len(values)


def _is_time(heading: str, options: ReadOptions) -> bool:
    if named := listed_headings(options.time_column, [heading]):
        return heading_key(heading) in map(heading_key, named)
    return role_of(heading) == "time"


def _genes_are_rows(table: Table, labels: list[int], options: ReadOptions) -> bool:
    if (first := name_column(table)) is None:
        return False
    names = table.text(first)
    down, across = ((match_names(options.expected, n) >= 0).sum() for n in (names, table.header))
    if down != across:
        return bool(down > across)
    if heading_key(table.header[first]) in GENE_HEADINGS:
        return True
    down, across = map(_like_genes, (names, table.header[first + 1 :]))
    if down != across:
        return down > across
    if heading_key(table.header[first]) in _CORNERS - {""}:
        return True
    described = any(role_of(table.header[column]) for column in labels)
    numbered = not table.header[first] and {"0", "1"} & set(names) and all(map(str.isdigit, names))
    return not (described or numbered or "wt" in names)


def _like_genes(names: list[str]) -> int:
    """1 if most names are the ids of genes, -1 if they are those of samples, and else 0."""
    names = names[:_MANY_NAMES]
    genes, samples = (
        2 * sum(map(bool, map(kind.match, names))) > len(names) for kind in (_GENE_ID, _SAMPLE_ID)
    )
    return 1 if genes else -(samples or any(s.certain for s in times_in(names)))


def _index_is_times(table: Table) -> bool:
    """Row labels such as 0, 10, 20 are times: neither row numbers nor the ids of genes."""
    names = table.text(0)
    if table.header[0] or not all(map(is_number, names)):
        return False
    levels = np.unique(table.numbers([0]))
    return bool(levels[0] == 0 and (len(levels) < len(names) or levels[-1] != len(levels) - 1))


def _with_label_rows(table: Table, options: ReadOptions) -> Matrix | None:
    """A table with a time column, turned: the times are its header or one of its rows."""
    if any(heading_key(heading) == "time" for heading in table.header[1:]):
        return None
    names = table.text(0)
    wanted = {*_LABEL_ROWS, *map(str.lower, options.named_columns(names))}
    described = [
        row
        for row, name in enumerate(names)
        if name.lower() in wanted or (row < _MOST_LABEL_ROWS and is_plain_role(name))
    ]
    headings = [table.header[0], *(names[row] for row in described)]
    if any(_is_time(heading, options) for heading in headings[1:]):
        headings[0] = headings[0] if role_of(headings[0]) else "sample"
    elif not _header_is_times(table, options):
        return None
    elif not _is_time(headings[0], options):
        headings[0] = "time" if options.time_column in (None, NONE) else options.time_column or ""
    rows = [table.header, *map(table.row_text, described)]
    numbered = replace(
        table, header=["gene", *(h or f"{c}" for c, h in enumerate(table.header[1:]))]
    )
    matrix = samples_in_columns(numbered.rows(np.delete(np.arange(len(table)), described)))
    cells = [row[-len(matrix.values) :] for row in rows]
    labels = replace(Table.of_labels(table.name, headings, cells), marks=table.marks)
    return replace(matrix, sample_labels=labels)


def _header_is_times(table: Table, options: ReadOptions) -> bool:
    text = set(table.text_columns())
    cells = [heading for c, heading in enumerate(table.header) if c and c not in text]
    if len(cells) < 2 or not all(map(parse_time, cells)) or name_column(table) != 0:
        return False
    if undotted(cells) != cells:
        return False  # These are replicates, such as T0.1 and T0.2.
    times = [time for time in map(parse_time, cells) if time]
    if _is_time(table.header[0], options):
        # With times down the first column too, the headings are genes such as E1 or 7157.
        return not all(map(parse_time, table.text(0)))
    # 1, 2, 3 and D1, P2 are as likely to number samples or donors.
    if all(map(is_number, cells)):
        numbers = sorted(time.amount for time in times)
        return numbers != [numbers[0] + step for step in range(len(numbers))] and numbers[0] <= 0
    return all(
        cell[0].isdigit()
        or (time.unit and cell[:2].isalpha())
        or time.prefix.startswith(("t", "zt"))
        for cell, time in zip(cells, times, strict=True)
    )
