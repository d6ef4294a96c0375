"""The options that say how to read an expression table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from regulode.errors import require
from regulode.io.atomic import FilePath
from regulode.io.tables.dialect import is_number
from regulode.io.tables.parsing import TableSource
from regulode.study.scale import Scale

Axis = Literal["rows", "columns"]
NONE = "none"
"""In place of a column's heading, this says that there is no such column."""


@dataclass(frozen=True, eq=False)
class ReadOptions:
    """See `regulode.read` for the meaning of each."""

    samples: TableSource | None = None
    time_column: str | None = None
    time_order: str | Sequence[str] | Mapping[str, float] | None = None
    value_column: str | None = None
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
    draft: FilePath | None = None
    """Where to write the design as a sample sheet, even if it is in question."""

    def __post_init__(self) -> None:
        axis, merge, bins = self.genes_in, self.duplicates, self.bins
        require(axis in (None, "rows", "columns"), "genes_in", "rows or columns", axis)
        require(merge in (None, "sum", "mean"), "duplicates", "sum or mean", merge)
        scales = "counts, linear, log2, ln or log10"
        require(self.scale in (None, *get_args(Scale)), "scale", scales, self.scale)
        require(bins is None or bins >= 2, "bins", "at least 2", bins)

    def named_columns(self, header: Sequence[str]) -> list[str]:
        """The headings that options give to times and conditions."""
        given = self.time_column, self.condition_column
        return [heading for each in given for heading in listed_headings(each, header)]

    @property
    def stages(self) -> dict[str, float]:
        """The time of each stage in `time_order`: as given after ``=``, or else 0, 1, 2."""
        if isinstance(self.time_order, Mapping):
            return {str(stage): float(time) for stage, time in self.time_order.items()}
        parts = [str(part).rpartition("=") for part in listed_headings(self.time_order, [])]
        stages = {stage: float(place) for place, (*_, stage) in enumerate(parts)}
        if any(stage for stage, *_ in parts):
            stages = {stage.strip(): float(x) for stage, _, x in parts if stage and is_number(x)}
        expected = "two or more different stages, all or none of them with =NUMBER"
        sound = len(stages) == len(parts) != 1 and "" not in stages
        require(sound, "time_order", expected, self.time_order)
        return stages


def listed_headings(given: str | Sequence[str] | None, header: Sequence[str]) -> list[str]:
    """An option's one heading or several, which may have commas between them, or `NONE`."""
    if not isinstance(given, str):
        return list(given or [])
    if given == NONE:
        return []
    return [given] if given in header else [part.strip() for part in given.split(",")]
