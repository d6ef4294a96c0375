"""An expression table, with or without a sample sheet."""

import os
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from regulode.io.design.columns import Sheet
from regulode.io.design.drafts import lists_places, sample_labels
from regulode.io.design.matching import match_sheet
from regulode.io.design.sheets import read_design
from regulode.io.expression.gct import is_annotated_gct, read_gct
from regulode.io.expression.geo import is_series_matrix, read_series_matrix
from regulode.io.expression.matrices import (
    named_genes,
    require_header,
    samples_in_columns,
    samples_in_rows,
)
from regulode.io.expression.orientation import (
    by_itself,
    by_sheet,
    label_columns,
    require_experiment,
)
from regulode.io.expression.pseudotime import bin_cells, read_pseudotime
from regulode.io.expression.reshaping import widened
from regulode.io.expression.value_columns import only_samples
from regulode.io.tables.parsing import TableSource, parse_table, read_labels, read_table
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.io.tables.text import read_text
from regulode.study.design import Measurements
from regulode.study.names import repeated


def read_expression(source: TableSource, options: ReadOptions) -> Measurements:
    """Read a file or a DataFrame."""
    table, own_sheet = _open(source)
    require_header(table)
    if (wide := widened(table, options)) is not table:
        table, options = wide, replace(options, value_column=None)
    sheet = read_sheet(options.samples)
    if branches := read_pseudotime(sheet or table, options):
        if branches.cells is table:
            matrix = samples_in_rows(
                table, sorted({*label_columns(table, options), *branches.columns})
            )
            rows: Sequence[int] = range(len(table))
        else:
            matrix = by_sheet(table, branches.cells, options)
            rows = match_sheet(branches.cells, table.name, matrix.sample_names).samples
        genes, values = named_genes(matrix, options)
        return bin_cells(table.name, values, matrix.sample_names, genes, branches, rows, options)

    titles = [own_sheet.text(1)] if own_sheet and len(own_sheet.header) > 1 else []
    unnamed = sheet is not None and lists_places(sheet, table)
    if sheet is not None and not unnamed:
        matrix = only_samples(by_sheet(table, sheet, options, *titles), options, sheet)
        matched = match_sheet(sheet, table.name, matrix.sample_names, *titles)
    elif own_sheet is not None:
        matrix = samples_in_columns(replace(table, header=["gene", *table.header[1:]]))
        matched = Sheet(own_sheet, range(len(own_sheet)), key=0)
    else:
        matrix = only_samples(by_itself(table, options), options)
        rows = range(len(matrix.values))
        matched = Sheet(matrix.sample_labels, rows, matrix.naming_column, in_order=True)
        if sheet is not None:
            matched = match_sheet(sheet, table.name, sample_labels(matrix.sample_names))
    genes, values = named_genes(matrix, options)
    names = matrix.sample_names
    if sheet is None and options.genes_in is None:
        require_experiment(matrix)
    entries, unit = read_design(matched, names, genes, values, options)
    if (sheet is None or unnamed) and (all(map(str.isdigit, names)) or repeated(names)):
        names = [""] * len(names)  # Row numbers from R or pandas, or labels of series.
    return Measurements(table.name, genes, names, values, entries, unit)


def _open(source: TableSource) -> tuple[Table, Table | None]:
    """The table, and the sample sheet if the file has one of its own."""
    if isinstance(source, pd.DataFrame):
        turned = source.T if source.columns.nlevels > 1 else source
        return read_table(turned, "the expression table"), None
    content, name = read_text(source), os.fspath(source)
    if is_series_matrix(content):
        return read_series_matrix(content, name)
    if is_annotated_gct(content):
        return read_gct(content, name)
    return parse_table(content, name), None


def read_sheet(source: TableSource | None) -> Table | None:
    """The sample sheet as text, if one is given."""
    return None if source is None else read_labels(source, "the sample sheet")
