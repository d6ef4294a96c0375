"""Which columns of an edge list name its regulators and its targets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.networks.weights import SIGNS, column_key, distinct_cells
from regulode.io.tables.headings import vocabulary, words_of
from regulode.io.tables.table import Table
from regulode.study.names import match_names
from regulode.types import Indices

REGULATOR = vocabulary(
    "sourcegenesymbol regulatorgenename regulator tf source gene1 from regulatorygene "
    "transcriptionfactor regulators regulatorname tfname node1 genea"
)
TARGET = vocabulary(
    "targetgenesymbol target gene2 to targetgene targets targetname regulatedgene regulatedname "
    "regulatedgenename node2 geneb gene"
)
"""Whole headings, from the most to the least telling."""
_REGULATOR_WORDS, _TARGET_WORDS = {"regulator", "tf", "source"}, {"target", "regulated", "tg"}
_ID_WORDS = {"id", "ids", "entrez", "ensembl", "uniprot", "locus", "tag", "orf", "accession"}
_NAME_WORDS = {"gene", "name", "symbol", "genesymbol", "systematic", "standard"}
_SEVERAL_GENES = "regulatorgenename"
"""RegulonDB lists the genes of a complex under this heading."""


def end_columns(table: Table, genes: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that may name the regulators and those for the targets, each with the best first.

    The best is the one that names most of the study's ``genes``, and else one of names, not of ids.
    """
    free = list(range(len(table.header)))
    if len(free) > 2 and not table.header[0] and table.header[1]:
        free.remove(0)  # Row numbers from R or pandas.
    if len(free) < 2:
        raise InputError(
            f"{table.name} has one column. An edge list needs a regulator and a target on each "
            "line, separated by a tab or a comma."
        )

    def known(column: int) -> int:
        return (
            int((match_names(distinct_cells(table, column)[1], genes) >= 0).sum()) if genes else 0
        )

    targets = _headed(table, TARGET, _TARGET_WORDS)
    regulators = [c for c in _headed(table, REGULATOR, _REGULATOR_WORDS) if c not in targets]
    if regulators and targets:
        regulators, targets = (
            sorted(each, key=lambda c: -known(c)) for each in (regulators, targets)
        )
        return regulators, targets
    first, second = free[:2]
    if first in targets or (second in regulators and first not in regulators):
        return [second], [first]
    if len(free) == 3 and all(cell.lower() in SIGNS for cell in distinct_cells(table, second)[1]):
        return [first], [free[2]]  # The order of SIF.
    # Names may stand among ids and descriptions, and then the study's genes tell which they are.
    naming = [c for c in table.text_columns() if c in free and known(c)]
    if len(naming) < 2 or (known(first) and known(second) and not regulators):
        return [first], [second]
    regulator = max([c for c in naming if c in regulators] or naming[:1], key=known)
    others = [c for c in naming if c != regulator]
    return [regulator], [max(others, key=known)]


def _headed(table: Table, headings: Iterable[str], words: set[str]) -> list[int]:
    keys = list(map(column_key, table.header))
    whole = [keys.index(heading) for heading in headings if heading in keys]
    worded = {
        c: {w for w in words_of(heading) if not w.isdigit()}
        for c, heading in enumerate(table.header)
    }
    found = [
        c
        for c, own in worded.items()
        if own & words and own <= words | _ID_WORDS | _NAME_WORDS and c not in whole
    ]
    return whole + sorted(found, key=lambda column: bool(worded[column] & _ID_WORDS))


def read_ends(table: Table, *sides: list[int]) -> tuple[tuple[str, ...], list[Indices]]:
    """All the genes, and each side's positions among them. A side's next column fills its gaps."""
    positions: dict[str, int] = {}
    ends: list[Indices] = []
    for first, *others in sides:
        codes, names = distinct_cells(table, first)
        for column in others if "" in names else ():
            more_codes, more = distinct_cells(table, column)
            blank = np.array([not name for name in names])[codes]
            used, codes = np.unique(
                np.where(blank, more_codes + len(names), codes), return_inverse=True
            )
            names = np.array(names + more, dtype=object)[used].tolist()
        if "" in names:
            row = int(np.argmax(codes == names.index("")))
            raise InputError(
                f"{table.place(row)}: an edge needs a regulator and a target. "
                "Fill in the missing name, or remove the line."
            )
        ends.append(np.array([positions.setdefault(n, len(positions)) for n in names])[codes])
    return tuple(positions), ends


def one_regulator_a_row(table: Table, column: int) -> Table:
    """Give each gene of a complex, such as ``flhC;flhD``, a row of its own."""
    if column_key(table.header[column]) != _SEVERAL_GENES:
        return table
    parts = [re.split(r"\s*[;,]\s*", cell) for cell in table.text(column)]
    longer = table.rows(np.repeat(np.arange(len(table)), list(map(len, parts))))
    names = np.array([name for row in parts for name in row], dtype=object)
    return replace(longer, unparsed={**longer.unparsed, column: names})
