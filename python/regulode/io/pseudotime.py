"""Cells along pseudotime, averaged into a short time course for each branch."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regulode.arrays import Floats, Indices
from regulode.errors import InputError
from regulode.io.headings import heading_key
from regulode.io.matching import match_sheet
from regulode.io.options import ReadOptions
from regulode.io.sheets import find_column
from regulode.io.tables import Table, TableSource, read_table
from regulode.notes import note
from regulode.study.design import Entry, Measurements
from regulode.study.names import counted, some
from regulode.study.scale import FEWEST_FOR_COUNTS

BINS = 25
_FEWEST_CELLS = 3
_CHUNK_VALUES = 20_000_000
"""How many stored values are worked on at once, which bounds the memory."""
_BRANCH_HEADINGS = ("branch", "lineage", "trajectory", "path")


@dataclass(frozen=True, eq=False)
class Branches:
    cells: Table
    """A row for each cell, with its name."""
    pseudotimes: dict[str, Floats]
    """By branch: each cell's pseudotime, or NaN if it is off the branch."""


def read_pseudotime(source: TableSource, described: Table, by: object = None) -> Branches:
    """From a file with a column for each branch, or from columns of the table of cells.

    One column of pseudotime is split by a ``branch`` column, or by the column named ``by``.
    """
    keys = list(map(heading_key, described.header))
    wanted = source.split(",") if isinstance(source, str) else []
    wanted = [source] if isinstance(source, str) and source in described.header else wanted
    is_file = (
        not isinstance(source, str) or os.path.exists(source.partition("#")[0]) or "/" in source
    )
    if is_file and not (wanted and all(heading_key(name) in keys for name in wanted)):
        table = read_table(source, "the pseudotime table")
        keys = list(map(heading_key, table.header))
        text = {0, *table.text_columns()}
        columns = [c for c, key in enumerate(keys) if c not in text and key not in _BRANCH_HEADINGS]
        columns = [c for c in columns if "time" in keys[c]] or columns
        if not columns:
            raise InputError(
                f"{table.name} has no column of numbers. It needs the cells' names, then a column "
                "of pseudotime for each branch."
            )
    else:
        table = described
        columns = [find_column(table, name.strip(), "--pseudotime") for name in wanted]
    values = table.numbers(columns)
    values = np.where(np.isfinite(values), values, np.nan)
    pseudotimes = {table.header[c] or "pseudotime": values[:, i] for i, c in enumerate(columns)}
    splitting = [keys.index(key) for key in _BRANCH_HEADINGS if key in keys and len(columns) == 1]
    if isinstance(by, str):
        splitting = [find_column(table, by, "--condition-column")]
    for column in splitting[:1]:
        labels = np.array(table.text(column))
        # Cells without a label come before the branches part, and belong to each.
        shared = np.isin(labels, ["", "NA"])
        pseudotimes = {
            f"{name} {label}": np.where((labels == label) | shared, times, np.nan)
            for name, times in pseudotimes.items()
            for label in np.unique(labels[~shared])
        } or pseudotimes
    names = table.cells.iloc[:, :1]
    return Branches(Table(table.name, ["sample"], names, line_of=table.line_of), pseudotimes)


def bin_cells(
    source: str,
    values: Any,
    cells: Sequence[str],
    genes: Sequence[str],
    branches: Branches,
    options: ReadOptions,
) -> Measurements:
    """Pool a dense or sparse cells x genes matrix into bins of about equal numbers of cells."""
    rows = np.array(match_sheet(branches.cells, source, cells).samples)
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
        f"{some(entry.series for entry in entries)}."
        + f" Left out {counted(len(rows) - used, 'cell')} on no branch."
        * (used < len(rows))
    )
    return Measurements(source, genes, names, pool(values, members), entries, "pseudotime")


def _bins(times: Floats, wanted: int) -> list[Indices]:
    """Split sorted times. Cells at one pseudotime stay together."""
    count = min(wanted, len(times) // _FEWEST_CELLS)
    if count < 2:
        return []
    cuts = np.searchsorted(times, times[np.arange(1, count) * len(times) // count])
    return [each for each in np.split(np.arange(len(times)), np.unique(cuts)) if len(each)]


def pool(values: Any, members: list[Indices]) -> Floats:
    """For each group of rows their sum, if all values are counts, or else their mean.

    Rows are added in the order given, so dense and sparse matrices give the same bits.
    """
    dense = isinstance(values, np.ndarray)
    sizes = np.array([len(rows) for rows in members])
    step = max(values.shape[1] * _CHUNK_VALUES // max(values.size, 1), 1)
    sums, seen, whole = [], [], True
    for start in range(0, values.shape[1], step):
        chunk = values[:, start : start + step]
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
    means = np.hstack(sums) / np.where(counts, counts, np.nan)
    return (
        np.rint(means * sizes[:, None]) if whole and values.shape[1] >= FEWEST_FOR_COUNTS else means
    )
