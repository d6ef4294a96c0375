"""Tables of knockouts, knockdowns and wild type: steady states beside the time courses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.design.genotypes import parse_perturbations
from regulode.io.expression.matrices import (
    Matrix,
    name_column,
    named_genes,
    require_header,
    samples_in_columns,
    samples_in_rows,
)
from regulode.io.tables.genes import looks_like_path
from regulode.io.tables.headings import is_plain_role, role_of
from regulode.io.tables.parsing import TableSource, read_table
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.design import Entry, Measurements
from regulode.study.names import counted, match_names, some


def read_steady_states(
    source: TableSource,
    what: str,
    strength: float | None,
    genes: Sequence[str],
    options: ReadOptions,
) -> Measurements:
    """Read a table whose labels name perturbed genes, or wild type if ``strength`` is None."""
    table = read_table(source, f"the {what} table")
    require_header(table)
    matrix = _oriented(table, genes)
    if "time" in map(role_of, matrix.sample_labels.header):
        raise InputError(
            f"{table.name} has times, but the {what} table is for steady states. Put these samples "
            "in the expression table, and name their genes in a column called perturbed."
        )
    naming = options.gene_names
    if isinstance(naming, str) and not looks_like_path(naming) and naming not in table.header:
        options = replace(options, gene_names=None)  # It is a column of the main table only.
    measured, values = named_genes(matrix, options)
    if not _known(measured, genes):
        raise InputError(
            f"{table.name} has none of the study's genes. It has {some(measured)}, and the study "
            f"has {some(genes)}. Use the same names in both."
        )

    every = list(dict.fromkeys([*genes, *measured]))
    labels = [""] * len(values) if strength is None else _labels(matrix, measured, every)
    perturbations = parse_perturbations(labels, genes, strength)
    if strength is not None and not _known([p.gene for each in perturbations for p in each], every):
        raise InputError(
            f"{table.name} names no gene of the study as perturbed: it has {some(labels)}. "
            "Put each row's perturbed gene in the first column, and wt for wild type."
        )
    wild = sum(not found for found in perturbations)
    kinds = [counted(len(values) - wild, what)] * (wild < len(values))
    kinds += [counted(wild, "wild-type sample")] * (wild > 0)
    note(f"{table.name}: {' and '.join(kinds)}.")
    entries = [
        Entry(row, factors=() if found else ("wild type",), perturbations=found)
        for row, found in enumerate(perturbations)
    ]
    return Measurements(table.name, measured, [""] * len(values), values, entries)


def _known(names: Sequence[str], genes: Sequence[str]) -> int:
    return int(np.count_nonzero(match_names(list(set(names)), genes) >= 0))


def _oriented(table: Table, genes: Sequence[str]) -> Matrix:
    """The axis with more of the study's genes holds them. With a tie, rows are perturbations."""
    first = name_column(table)
    if first is None and table.header[0] not in genes and _known(table.text(0), genes):
        first, table = 0, replace(table, header=["gene", *table.header[1:]])  # Numeric ids.
    if first is not None:
        down, across = _known(table.text(first), genes), _known(table.header, genes)
        if down > across or (down == across == 0 and len(table) > len(table.header)):
            return samples_in_columns(table)
    labels = {c for c, heading in enumerate(table.header) if is_plain_role(heading)}
    labels.update(table.text_columns(), [] if first is None else [first])
    return samples_in_rows(table, sorted(labels))


def _labels(matrix: Matrix, measured: Sequence[str], genes: Sequence[str]) -> list[str]:
    """The column that names most perturbed genes. With none, row i perturbs gene i."""
    table = matrix.sample_labels

    def merit(column: int) -> tuple[int, bool]:
        found = parse_perturbations(table.text(column), genes, 0.0)
        known = _known([each.gene for sample in found for each in sample], genes)
        return known, role_of(table.header[column]) == "perturbed"

    if table.header:
        best = max(range(len(table.header)), key=merit)
        if merit(best)[0] or table.text_columns():
            return table.text(best)
    if len(table) != len(measured):
        raise InputError(
            f"{table.name} has {counted(len(table), 'row')} and {counted(len(measured), 'gene')}, "
            "and does not say which gene each row perturbs. Name it in a first column, or give one "
            "row for each gene, in the order of the columns."
        )
    return list(measured)
