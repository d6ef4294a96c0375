"""Long tables, which have a line for each gene in each sample."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.expression.value_columns import choose_kind, is_statistic
from regulode.io.tables.headings import (
    GENE_HEADINGS,
    heading_key,
    role_by_words,
    role_of,
    vocabulary,
    words_of,
)
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import VALUE_WORDS, some
from regulode.types import Flags, Indices

_MOST_COLUMNS = 40
_GENE_WORDS = vocabulary(
    "gene mirna mir transcript protein probe probeset feature symbol locus orf variable target "
    "metabolite analyte assay"
)
_VALUE_HEADING = re.compile(rf"{VALUE_WORDS}|values?|expr(ession)?|abundance|levels?|reads|rq")


def widened(table: Table, options: ReadOptions) -> Table:
    """A long table as one with a row for each sample. Any other table is returned as it is."""
    if len(table.header) > _MOST_COLUMNS or (genes := _gene_column(table)) is None:
        return table
    header, text = table.header, set(table.text_columns())
    named = set(map(heading_key, options.named_columns(header)))
    gene, names = pd.factorize(np.array(table.text(genes), dtype=object))
    codes = {
        c: pd.factorize(table.cells(c), use_na_sentinel=False)[0]
        for c in range(len(header))
        if header[c]
    }
    # What each gene has only one of describes the genes.
    codes = {c: each for c, each in codes.items() if not each.any() or not _determines(gene, each)}
    labels = [c for c in codes if role_of(header[c]) or heading_key(header[c]) in named]
    row = _combined([codes[c] for c in labels], len(table))
    others = [
        c
        for c in codes
        if c not in labels
        and (c in text or (role_by_words(header[c]) and not _is_value(header[c])))
    ]
    for column in sorted(others, key=lambda c: codes[c].max()):
        # Further labels count until they tell all lines apart.
        if _repeats(row, gene).any():
            row = _combined([row, codes[column]], len(table))
    labels = [c for c, each in codes.items() if _determines(row, each)]
    kinds = [c for c in codes if c not in labels and c not in text]
    values = [c for c in kinds if _is_value(header[c]) or header[c] == options.value_column]
    if not row.any() or not (
        values or (len(kinds) == 1 and heading_key(header[genes]) in GENE_HEADINGS)
    ):
        return table
    values = [c for c in kinds if c in values or not is_statistic(header[c])] or kinds
    value = header.index(choose_kind(table.name, [header[c] for c in values], options))
    if (twice := _repeats(row, gene)).any():
        line = int(np.argmax(twice))
        raise InputError(
            f"{table.place(line)}: a second value of {names[gene[line]]} for the same sample. "
            "Add a sample or a replicate column that tells them apart."
        )
    parsed = np.full((row.max() + 1, len(labels) + len(names)), np.nan)
    parsed[row, len(labels) + gene] = table.numbers([value])[:, 0]
    firsts = np.unique(row, return_index=True)[1]
    unused = some(
        heading for c, heading in enumerate(header) if heading and c not in (*labels, genes, value)
    )
    note(
        f"{table.name}: a long table, with the genes in {header[genes]!r} and the values in "
        f"{header[value]!r}." + f" Not used: {unused}." * bool(unused)
    )
    described = table.rows(firsts).columns(labels)
    parsed[:, : len(labels)] = described.parsed
    return replace(described, header=[*described.header, *names], parsed=parsed)


def _gene_column(table: Table) -> int | None:
    """The column whose heading is about genes, and in which each of them comes back."""
    keys, text = list(map(heading_key, table.header)), table.text_columns()
    known = [column for column, key in enumerate(keys) if key in GENE_HEADINGS]
    worded = [
        column
        for column in text
        if _GENE_WORDS & words_of(table.header[column]) and not role_of(keys[column])
    ]
    few_numbers = len(keys) - len(text) <= 4
    vague = [column for column in text if few_numbers and keys[column] in ("name", "id")]
    for column in (known + worded + vague)[:1]:
        if 2 * len(set(table.text(column)[:200_000])) <= len(table):
            return column
    return None


def _is_value(heading: str) -> bool:
    return any(map(_VALUE_HEADING.fullmatch, [heading_key(heading), *words_of(heading)]))


def _combined(codes: list[Indices], rows: int) -> Indices:
    """A number for each combination, in order of first appearance."""
    combined: Indices = np.zeros(rows, np.int64)
    for each in codes:
        combined = pd.factorize(combined * (each.max() + 1) + each)[0]
    return combined


def _determines(groups: Indices, codes: Indices) -> bool:
    last = np.zeros(groups.max() + 1, codes.dtype)
    last[groups] = codes
    return bool((last[groups] == codes).all())


def _repeats(row: Indices, gene: Indices) -> Flags:
    return pd.Series(row * (gene.max() + 1) + gene).duplicated().to_numpy()
