"""Tables of knockouts, knockdowns and wild type: steady states beside the time courses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.matrices import has_row_names, named_genes, samples_in_columns, samples_in_rows
from regulode.io.options import ReadOptions
from regulode.io.perturbations import parse_perturbations
from regulode.io.tables import Table, TableSource, read_table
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
    named = has_row_names(table) or _labelled_by_number(table, genes)
    if named and _genes_in_rows(table, genes, options):
        matrix = samples_in_columns(table)
    else:
        matrix = samples_in_rows(table, sorted({*table.text_columns(), *[0] * named}))
    own_column = options.gene_names is not None and _names_a_column(options)
    measured, values = named_genes(
        matrix,
        replace(options, gene_names=None)
        if own_column and len(matrix.gene_labels.header) == 1
        else options,
    )
    if (match_names(genes, measured) < 0).all():
        raise InputError(
            f"{table.name} has none of the study's genes. It has {some(measured)}, and the study "
            f"has {some(genes)}. Use the same names in both."
        )

    labels = [""] * len(values)
    if strength is not None:
        labels = _labels(matrix.sample_labels, measured, len(values))
    perturbations = parse_perturbations(labels, genes, strength)
    perturbed = {each.gene for found in perturbations for each in found}
    if (
        strength is not None
        and not (match_names(sorted(perturbed), [*genes, *measured]) >= 0).any()
    ):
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


def _names_a_column(options: ReadOptions) -> bool:
    return isinstance(options.gene_names, str) and "." not in options.gene_names


def _labelled_by_number(table: Table, genes: Sequence[str]) -> bool:
    """Gene ids such as Entrez's are numbers."""
    return table.header[0] not in genes and bool((match_names(table.text(0), genes) >= 0).all())


def _genes_in_rows(table: Table, genes: Sequence[str], options: ReadOptions) -> bool:
    """The axis with more of the study's genes holds them. With a tie, rows are perturbations."""
    down, across = (
        np.count_nonzero(match_names(genes, n) >= 0) for n in (table.text(0), table.header)
    )
    if down == across == 0:
        return len(table) > len(table.header)
    return down > across


def _labels(labels: Table, measured: Sequence[str], rows: int) -> list[str]:
    if labels.header:
        columns = [labels.text(column) for column in range(len(labels.header))]
        named = [c for c in columns if not all(map(str.isdigit, c)) or set(c) <= set(measured)]
        if named:
            return (
                max(
                    named,
                    key=lambda c: (
                        sum(map(bool, parse_perturbations(c, measured, 0.0)))
                        and np.count_nonzero(match_names(c, measured) >= 0)
                    ),
                )
                if len(named) > 1
                else named[0]
            )
    if rows != len(measured):
        raise InputError(
            f"{labels.name} has {counted(rows, 'row')} and {counted(len(measured), 'gene')}, and "
            "does not say which gene each row perturbs. Name it in a first column, or give one row "
            "for each gene, in the order of the columns."
        )
    return list(measured)
