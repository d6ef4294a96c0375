"""Cells along pseudotime, averaged into a short time course for each branch."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regulode.errors import InputError
from regulode.io.design.columns import find_column
from regulode.io.design.drafts import write_sheet
from regulode.io.design.pooling import differing_genes
from regulode.io.expression.matrices import name_column
from regulode.io.tables.genes import looks_like_path
from regulode.io.tables.headings import heading_key, role_by_words, role_of, words_of
from regulode.io.tables.parsing import read_table
from regulode.io.tables.read_options import ReadOptions, listed_headings
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.design import Entry, Measurements
from regulode.study.libraries import FEWEST_FOR_COUNTS
from regulode.study.names import counted, some
from regulode.study.scale import Scale, undone_exactly
from regulode.types import Floats, Indices

BINS = 25
_FEWEST_CELLS = 3
_CHUNK_VALUES = 20_000_000
"""How many stored values are worked on at once, which bounds the memory."""
_DRAFTED = "pseudotime: "
_ABOUT_BRANCH = re.compile("sling|pseudotime|cell|curve|weights?|lineage(?=.)")
_BRANCH_HEADINGS = ("branch", "lineage", "trajectory", "path")


@dataclass(frozen=True, eq=False)
class Branches:
    cells: Table
    """The table that they came from, with a row for each cell."""
    columns: list[int]
    """Its columns that were used."""
    pseudotimes: dict[str, Floats]
    """By branch: each cell's pseudotime, or NaN if it is off the branch."""


def read_pseudotime(described: Table, options: ReadOptions) -> Branches | None:
    """From a file with a column for each branch, or from columns of the table of cells.

    The branches are split further by the columns of conditions that the user names, and a single
    one by a ``branch`` column.
    """
    table, columns = _pseudotime_columns(described, options)
    if not columns:
        return None
    pseudotimes, weights = {}, []
    for column in columns:
        heading, times = table.header[column], table.numbers([column])[:, 0]
        weights += (own := _weights_of(heading, table.header))
        on_branch = np.isfinite(times) & (table.numbers(own) > 0).all(axis=1)
        branch = heading.removeprefix(_DRAFTED) or "pseudotime"
        pseudotimes[branch] = np.where(on_branch, times, np.nan)
    keys = list(map(heading_key, table.header))
    splitting = [keys.index(key) for key in _BRANCH_HEADINGS if key in keys and len(columns) == 1]
    named = listed_headings(options.condition_column, table.header)
    splitting = [find_column(table, name, "--condition-column") for name in named] or splitting[:1]
    for column in splitting:
        labels = np.array(table.text(column))
        # Cells without a label come before the branches part, and belong to each.
        shared = np.isin(labels, ["", "NA"])
        pseudotimes = {
            f"{name} {label}": np.where((labels == label) | shared, times, np.nan)
            for name, times in pseudotimes.items()
            for label in np.unique(labels[~shared])
        } or pseudotimes
    return Branches(table, columns + splitting + weights, pseudotimes)


def _weights_of(heading: str, header: list[str]) -> list[int]:
    """The column, if any, whose 0 says that a cell is off this branch, as in Slingshot."""
    branch = _ABOUT_BRANCH.sub("", heading_key(heading))
    return [
        column
        for column, key in enumerate(map(heading_key, header))
        if branch and "weight" in key and _ABOUT_BRANCH.sub("", key) == branch
    ]


def _pseudotime_columns(described: Table, options: ReadOptions) -> tuple[Table, list[int]]:
    source, header = options.pseudotime, described.header
    if source is None:
        found = [column for column, heading in enumerate(header) if "pseudotime" in heading.lower()]
        if not found or options.time_column or "time" in map(role_of, header):
            return described, []
        # Pseudotime1 and Pseudotime2 are branches, where dpt_ and palantir_ are rival orders.
        kinds = {heading_key(header[c].partition(": ")[0]).rstrip(string.digits) for c in found}
        if len(kinds) > 1:
            raise InputError(
                f"{described.name} has several pseudotimes: {some(header[c] for c in found)}. "
                "Name one with --pseudotime, or one for each branch with commas between them."
            )
        return described, found
    if isinstance(source, str):
        wanted = listed_headings(source, header)
        if set(wanted) <= set(header) or not looks_like_path(source):
            return described, [find_column(described, name, "--pseudotime") for name in wanted]
    table = read_table(source, "the pseudotime table")
    keys = list(map(heading_key, table.header))
    text = {name_column(table) or 0, *table.text_columns()}
    columns = [c for c, key in enumerate(keys) if c not in text and key not in _BRANCH_HEADINGS]
    if not columns:
        raise InputError(
            f"{table.name} has no column of pseudotime. It needs the cells' names, then a column "
            "of numbers for each branch."
        )
    columns = [column for column in columns if "weight" not in keys[column]] or columns
    for word in ("pseudotime", "time"):
        columns = [column for column in columns if word in keys[column]] or columns
    return table, columns


def bin_cells(
    source: str,
    values: Any,
    cells: Sequence[str],
    genes: Sequence[str],
    branches: Branches,
    listed: Sequence[int],
    options: ReadOptions,
) -> Measurements:
    """Pool a dense or sparse cells x genes matrix into bins of about equal numbers of cells.

    ``listed`` gives the row of ``values`` for each cell of ``branches``.
    """
    rows = np.array(listed)
    if options.draft is not None:
        drafted = {_DRAFTED + name: x.tolist() for name, x in branches.pseudotimes.items()}
        write_sheet(options.draft, {"sample": [cells[row] for row in listed], **drafted})
    by_name = np.argsort(np.array(cells)[rows], kind="stable")
    names: list[str] = []
    entries: list[Entry] = []
    members = []
    for branch, pseudotime in sorted(branches.pseudotimes.items()):
        order = by_name[np.argsort(pseudotime[by_name], kind="stable")]
        order = order[~np.isnan(pseudotime[order])]
        bins = _bins(pseudotime[order], options.bins or BINS)
        if len(bins) < 2:
            note(f"Left out the branch {branch!r}: it has too few cells for two bins.")
            continue
        if options.condition_column is None:
            _refuse_mixed_bins(branches, values, rows, [order[positions] for positions in bins])
        for number, positions in enumerate(bins, 1):
            time = float(pseudotime[order[positions]].mean())
            entries.append(Entry(len(names), time, series=branch))
            names.append(f"{branch} bin {number}")
            members.append(rows[order[positions]])
    if not members:
        raise InputError(
            f"{branches.cells.name}: no branch has the {2 * _FEWEST_CELLS} cells with different "
            "pseudotimes that two bins need. Check the columns of pseudotime."
        )
    used = len(np.unique(np.concatenate(members)))
    note(
        f"Pooled {counted(used, 'cell')} into {len(names):,} bins along "
        f"{some((entry.series for entry in entries), 6)}."
        + (f" Left out {counted(len(rows) - used, 'cell')} on no branch." * (used < len(rows)))
    )
    pooled = pool(values, members, options.scale)
    return Measurements(source, genes, names, pooled, entries, "pseudotime", undone_exactly(values))


def _refuse_mixed_bins(branches: Branches, values: Any, rows: Indices, bins: list[Indices]) -> None:
    """A bin may mix cells of several conditions only if the data do not differ by them."""
    table, cells = branches.cells, np.concatenate(bins)
    number = np.repeat(np.arange(len(bins)), list(map(len, bins))).tolist()
    for column in sorted(set(table.unparsed).difference(branches.columns)):
        heading = table.header[column]
        role, levels = role_of(heading) or role_by_words(heading), set(table.text(column))
        controlled = role is None and len(levels) < 10 and any(map(_is_control, levels))
        # Cell types and clusters are stretches of the trajectory itself.
        of_types = "type" in words_of(heading) or heading_key(heading) == "celltype"
        if of_types or not (role == "condition" or controlled):
            continue
        labels = np.array(table.text(column))[cells].tolist()
        if count := differing_genes(values, rows[cells].tolist(), number, labels):
            raise InputError(
                f"{table.name}: cells that differ in {heading!r} ({some(labels, 4)}) would share "
                f"bins, but {counted(count, 'gene')} differ by it. Give --condition-column "
                f"{heading!r} to keep them apart, or --condition-column none to pool them."
            )


def _is_control(label: str) -> bool:
    return label.lower() in ("wt", "ctrl", "control", "untreated", "unstimulated", "mock")


def _bins(times: Floats, wanted: int) -> list[Indices]:
    """Split sorted times. Cells at one pseudotime stay together."""
    count = min(wanted, len(times) // _FEWEST_CELLS)
    if count < 2:
        return []
    cuts = np.searchsorted(times, times[np.arange(1, count) * len(times) // count])
    return [each for each in np.split(np.arange(len(times)), np.unique(cuts)) if len(each)]


def pool(values: Any, members: list[Indices], scale: Scale | None) -> Floats:
    """For each group of rows their sum, if all values are counts, or else their mean.

    Rows are added in the order given, so dense and sparse matrices give the same bits.
    """
    dense = isinstance(values, np.ndarray)
    sizes = np.array([len(rows) for rows in members])
    step = max(values.shape[1] * _CHUNK_VALUES // max(values.size, 1), 1)
    by_rows = dense or values.format == "csr"
    if by_rows and values.size * sizes.max() <= _CHUNK_VALUES * values.shape[0]:
        step = values.shape[1]  # Each group is small enough as it is.
    sums, seen, whole = [], [], scale in (None, "counts")
    for start in range(0, values.shape[1], step):
        chunk = values if step >= values.shape[1] else values[:, start : start + step]
        chunk = chunk if dense else chunk.tocsr()
        total = np.zeros((len(members), chunk.shape[1]))
        count = np.repeat(sizes[:, None], chunk.shape[1], axis=1)
        for group, rows in enumerate(members):
            part = chunk[rows]
            data = part.ravel() if dense else part.data
            genes = np.tile(np.arange(chunk.shape[1]), len(rows)) if dense else part.indices
            if not (finite := np.isfinite(data)).all():
                count[group] -= np.bincount(genes[~finite], minlength=chunk.shape[1])
                data, genes = data[finite], genes[finite]
            whole = whole and bool((data >= 0).all() and (data == np.rint(data)).all())
            total[group] = np.bincount(genes, data, chunk.shape[1])
        sums.append(total)
        seen.append(count)
    counts = np.hstack(seen)
    means: Floats = np.hstack(sums) / np.where(counts, counts, np.nan)
    if whole and values.shape[1] >= FEWEST_FOR_COUNTS:
        return np.asarray(np.rint(means * sizes[:, None]))
    return means
