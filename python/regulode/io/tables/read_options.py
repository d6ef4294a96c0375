"""The options that say how to read an expression table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from regulode.errors import require
from regulode.io.tables.parsing import TableSource
from regulode.study.scale import Scale

Axis = Literal["rows", "columns"]


@dataclass(frozen=True, eq=False)
class ReadOptions:
    """See `regulode.read` for the meaning of each."""

    samples: TableSource | None = None
    time_column: str | None = None
    condition_column: str | Sequence[str] | None = None
    pseudotime: TableSource | None = None
    bins: int | None = None
    layer: str | None = None
    scale: Scale | None = None
    genes_in: Axis | None = None
    gene_names: TableSource | None = None
    duplicates: Literal["sum", "mean"] | None = None
    expected: Sequence[str] = ()
    """Genes that the user asks about. They settle what a table leaves open."""

    def __post_init__(self) -> None:
        axis, merge, bins = self.genes_in, self.duplicates, self.bins
        require(axis in (None, "rows", "columns"), "genes_in", "rows or columns", axis)
        require(merge in (None, "sum", "mean"), "duplicates", "sum or mean", merge)
        scales = "counts, linear, log2, ln or log10"
        require(self.scale in (None, *get_args(Scale)), "scale", scales, self.scale)
        require(bins is None or bins >= 2, "bins", "at least 2", bins)

    def named_columns(self, header: Sequence[str]) -> list[str]:
        """The headings that options give to times and conditions."""
        times = [] if self.time_column is None else [self.time_column]
        return times + listed_headings(self.condition_column, header)


def listed_headings(given: str | Sequence[str] | None, header: Sequence[str]) -> list[str]:
    """An option's one heading or several, which may have commas between them."""
    if isinstance(given, str):
        return [given] if given in header else [part.strip() for part in given.split(",")]
    return list(given or [])
