"""A GEO series matrix: lines about the samples, then the table."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import and_

from regulode.errors import InputError
from regulode.io.tables.parsing import parse_table
from regulode.io.tables.table import Table

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series_matrix(content: str) -> bool:
    """Whether a text begins as GEO's files do, and holds their table."""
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
    header, columns = ["geo_accession", "title"], [accessions, list(accessions)]
    traits: dict[str, list[Counter[str]]] = defaultdict(lambda: [Counter() for _ in accessions])
    lines = (line for line in content[:begin].split("\n") if line.startswith("!Sample_"))
    for field, *cells in csv.reader(lines, delimiter="\t"):
        for sample, cell in enumerate(cells[: len(accessions)]):
            if field == "!Sample_title":
                columns[1][sample] = cell
            elif field.startswith("!Sample_source_name"):
                traits["source_name"][sample][cell] += 1
            elif field.startswith("!Sample_characteristics"):
                for key, value in _characteristics(cell):
                    traits[key][sample][value] += 1
    for key, values in traits.items():
        # A key may stand twice, or in both channels. What all samples share then says nothing.
        shared = reduce(and_, values)
        own = [each - shared for each in values]
        header.append(key)
        columns.append(["; ".join(sorted(each)) for each in (own if any(own) else values)])
    return table, Table.of_labels(name, header, columns)


def _characteristics(cell: str) -> Iterator[tuple[str, str]]:
    """The keys and values of ``time: 2 h``, of several such, or of text with no key."""
    parts = cell.split(";")
    for part in parts if all(": " in part for part in parts) else [cell]:
        key, colon, value = part.partition(":")
        if part.strip():
            yield (key.strip().lower(), value.strip()) if colon else ("characteristics", part)
