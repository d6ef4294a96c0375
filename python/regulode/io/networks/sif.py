"""The edges of a SIF file, as a table for `read_edges`."""

from regulode.errors import InputError
from regulode.io.networks.weights import SIGNS
from regulode.io.tables.dialect import is_number
from regulode.io.tables.table import Table

_HEAD_CHARACTERS = 10_000


def is_sif(content: str) -> bool:
    """Whether the first lines are like ``A activates B`` or ``A -| B``."""
    lines = _lines(content[:_HEAD_CHARACTERS])
    lines = lines[:-1] if len(content) > _HEAD_CHARACTERS else lines
    kinds = all(len(cells) == 3 and cells[1].lower() in SIGNS for cells in lines)
    return kinds and not all(is_number(cells[2]) for cells in lines)


def sif_table(content: str, name: str) -> Table:
    """Each line is a regulator, a kind of edge, and any number of targets."""
    lines = _lines(content)
    edges = [(cells[0], end, cells[1]) for cells in lines for end in cells[2:] if end.strip()]
    if not edges:
        raise InputError(f"{name} has no edges. Each line needs a regulator, a kind and a target.")
    columns = list(zip(*edges, strict=True))
    return Table.of_labels(name, ["regulator", "target", "interaction"], columns)


def _lines(content: str) -> list[list[str]]:
    """Cytoscape puts the kind of an edge in brackets when it names the edge."""
    delimiter = "\t" if "\t" in content else None
    lines = [line.split(delimiter) for line in content.split("\n") if line.strip()]
    for cells in lines:
        cells[1:2] = [kind.strip("()") for kind in cells[1:2]]
    return lines
