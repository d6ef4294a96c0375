"""The regulons of a GMT file, as a table for `read_edges`."""

import re
from collections.abc import Sequence

from regulode.errors import InputError
from regulode.io.tables.table import Table
from regulode.study.names import match_names

_DECORATION = re.compile(
    r"(_extended)?\s*(\([+-]\)|\(\d+g\))+$|_TARGET_GENES$|_regulon$|_extended$"
)
"""What SCENIC and MSigDB add to a regulator's name."""
_NO_DESCRIPTION = re.compile(r"|na|NA|https?://.*")
_HEAD_CHARACTERS = 200_000


def is_gmt(content: str) -> bool:
    """Whether lines of several lengths all have a link, or nothing, in their second cell."""
    lines = [
        line.rstrip("\t").split("\t")
        for line in content[:_HEAD_CHARACTERS].split("\n", 20)[:-1]
        if line
    ]
    described = all(len(cells) > 2 and _NO_DESCRIPTION.fullmatch(cells[1]) for cells in lines)
    return described and len(set(map(len, lines))) > 1


def gmt_table(content: str, name: str, genes: Sequence[str]) -> Table:
    """Each line is the name of a set, a description, and the set's genes."""
    lines = [line.split("\t") for line in content.split("\n") if line.strip() and line[0] != "#"]
    sets = [_DECORATION.sub("", cells[0].strip()) for cells in lines]
    # Enrichr follows the regulator with the study that it came from.
    firsts = [re.split(r"[\s_]", each)[0] for each in sets]
    shorter = (match_names(firsts, genes) >= 0) & (match_names(sets, genes) < 0)
    edges = [
        (
            first if short else whole,
            target.partition(",")[0],
            "+" * ("(+)" in cells[0]) + "-" * ("(-)" in cells[0]),
        )
        for cells, whole, first, short in zip(lines, sets, firsts, shorter, strict=True)
        for target in cells[2:]
        if target.strip()
    ]
    if not edges:
        raise InputError(
            f"{name} has no edges. Each line of a GMT file needs a regulator, a description and "
            "the targets, with tabs between them."
        )
    return Table.of_labels(name, ["regulator", "target", "sign"], list(zip(*edges, strict=True)))
