"""GCT 1.3, whose first rows describe the samples."""

import csv

from regulode.errors import InputError
from regulode.io.tables.parsing import parse_table
from regulode.io.tables.table import Table

_NO_LABEL = {"na", "-666"}


def is_annotated_gct(content: str) -> bool:
    """Whether a text is GCT 1.3. Version 1.2 is a plain table below two lines."""
    return content[:20].split()[:1] == ["#1.3"]


def read_gct(content: str, name: str) -> tuple[Table, Table]:
    """The expression table, and a sheet of each sample's id and annotations."""
    try:
        _, sizes, rest = content.split("\n", 2)
        _, samples, gene_labels, sample_labels = map(int, sizes.split())
        *head, body = rest.split("\n", sample_labels + 1)
        rows = list(csv.reader(head, delimiter="\t"))
        columns = [row[1 + gene_labels :][:samples] for row in rows]
        if set(map(len, columns)) != {samples}:
            raise ValueError("a line has too few cells")
    except ValueError as error:
        raise InputError(
            f"{name} does not have the numbers of genes, samples and labels that line 2 of GCT 1.3 "
            f"must give ({error}). Export it again."
        ) from error
    table = parse_table("\n\n" + head[0] + "\n" * (sample_labels + 1) + body, name)
    columns[1:] = [["" if x in _NO_LABEL else x for x in cells] for cells in columns[1:]]
    described = [c for c in table.text_columns() if 0 < c <= gene_labels]
    kept = table.columns([0, *described, *range(1 + gene_labels, len(table.header))])
    return kept, Table.of_labels(name, ["sample", *(row[0] for row in rows[1:])], columns)
