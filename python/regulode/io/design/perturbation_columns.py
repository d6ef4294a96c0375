"""The columns of a sample sheet that say which genes were perturbed."""

import re
from collections.abc import Sequence

from regulode.errors import InputError
from regulode.io.design.columns import Column, with_role
from regulode.io.design.genotypes import STRENGTHS, Perturbations, parse_perturbations
from regulode.io.tables.headings import heading_key
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.model import KNOCKOUT
from regulode.study.names import some


def stated_perturbations(
    table: Table, columns: Sequence[Column], genes: Sequence[str]
) -> list[Perturbations]:
    """From a ``perturbed`` or ``knockdown`` column, with any ``kind`` or ``strength``."""
    found: list[Perturbations] = [()] * len(table)
    for column in with_role(columns, "perturbed"):
        labels = table.text(column.index or 0)
        if {label.lower() for label in labels} & {"yes", "true", "false", "1"}:
            raise InputError(
                f"{table.name}: the column {column.heading!r} must name the perturbed gene "
                "of each sample, and be empty for wild type. Fill it so, or rename it condition."
            )
        usual = STRENGTHS.get(heading_key(column.heading), KNOCKOUT)
        strengths = [usual] * len(table)
        for stated in with_role(columns, "strength")[:1]:
            strengths = [
                _strength(cell, table, row) if cell and label else usual
                for row, (cell, label) in enumerate(zip(stated.labels, labels, strict=True))
            ]
        parsed = {value: parse_perturbations(labels, genes, value) for value in set(strengths)}
        found = [tuple(sorted({*found[i], *parsed[s][i]})) for i, s in enumerate(strengths)]
    # A factor of 1 changes nothing.
    found = [tuple(each for each in sample if each.strength != 1) for sample in found]
    if absent := {each.gene for sample in found for each in sample}.difference(genes):
        note(f"{table.name}: perturbed, but not in the expression table: {some(absent)}.")
    return found


def _strength(cell: str, table: Table, row: int) -> float:
    if re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", cell):
        return float(cell.replace(",", "."))
    if heading_key(cell) in ("wt", "wildtype", "none", "control", ""):
        return 1.0
    if heading_key(cell) not in STRENGTHS:
        raise InputError(
            f"{table.place(row)}: {cell!r} is no kind of perturbation. Write knockout, knockdown, "
            "overexpression, or the factor on the gene's production, such as 0.2."
        )
    return STRENGTHS[heading_key(cell)]


def implied_perturbations(
    source: str, columns: Sequence[Column], genes: Sequence[str], rows: int
) -> list[Perturbations]:
    """A strain or a sample called ``G7(-/-)`` or ``gal4_KO`` is a knockout."""
    for column in columns:
        if any(found := parse_perturbations(column.labels, genes, None)):
            note(f"{source}: took perturbed genes from the column {column.heading!r}.")
            return found
    return [()] * rows
