"""A GEO series matrix: lines about the samples, then the table."""

import csv
from collections import defaultdict

from regulode.errors import InputError
from regulode.io.tables.parsing import parse_table
from regulode.io.tables.table import Table

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series_matrix(content: str) -> bool:
    return content[:100].lstrip('" \n').startswith(("!Series_", "!Sample_")) and _BEGIN in content


def read_series_matrix(content: str, name: str) -> tuple[Table, Table]:
    """The expression table, and a sheet of each sample's accession, title and characteristics."""
    begin, end = content.index(_BEGIN), content.rfind(_END)
    if end < 0:
        raise InputError(f"{name} ends before {_END}, so it is cut short. Download it again.")
    body = content[begin : content.rindex("\n", 0, end)].partition("\n")[2]
    if "\n" not in body.strip():
        raise InputError(
            f"{name} describes its samples but holds no values, as is usual for sequencing. "
            "Give the table of counts from the series' supplementary files."
        )
    table = parse_table("\n" * (content.count("\n", 0, begin) + 1) + body, name)
    accessions = table.header[1:]
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(accessions))
    columns["geo_accession"], columns["title"] = accessions, list(accessions)
    lines = (line for line in content[:begin].split("\n") if line.startswith("!Sample_"))
    for field, *cells in csv.reader(lines, delimiter="\t"):
        for sample, cell in enumerate(cells[: len(accessions)]):
            key, colon, value = cell.partition(":")
            if field == "!Sample_title":
                columns["title"][sample] = cell
            elif field == "!Sample_characteristics_ch1" and colon:
                columns[key.strip()][sample] = value
    return table, Table.of_labels(name, list(columns), list(columns.values()))
