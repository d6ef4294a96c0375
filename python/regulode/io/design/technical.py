"""Technical replicates: the runs or lanes of one library, which together are one sample."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from regulode.io.design.columns import LIBRARY_ACCESSION, Column, joined_labels, with_role
from regulode.io.design.conditions import splits

_RUN = re.compile(r"[SED]RR\d+|run.*|.*[_.-](L|lane|run)_?\d+.*", re.IGNORECASE)
_RUN_IN_NAME = re.compile(
    r"[_.-](L00\d|lane_?\d+|run_?\d+|tech(nical)?_?(rep)?_?\d+|TR\d+)(?![^\W_])", re.IGNORECASE
)
_Found = tuple[Sequence[Hashable], Column | None]
"""A key for each row's library, and the column that gave them if it may mean something else."""


def without_run(name: str) -> str:
    """``wt_1`` for ``wt_1_L002`` and ``wt_1_tech2``."""
    return _RUN_IN_NAME.sub("", name)


def find_libraries(
    columns: list[Column], cells: Sequence[Hashable], names: Sequence[str]
) -> tuple[list[str], Column | None]:
    """For each row the library that it shares with others, or empty text; and any unsure column.

    ``cells`` is all that is known of each row's biology, in which a library's runs must agree.
    """
    # Lanes and ids say that samples are one only where nothing says that they are two.
    counters = with_role(columns, "replicate", "individual")
    biology = list(zip(cells, joined_labels(counters, len(cells)), strict=True))
    runs = [c for c in with_role(columns, "technical replicate") if len(c.levels) > 1]
    found, unsure = (
        _by_id(with_role(columns, "library"), runs, biology, names)
        or _by_runs(runs, bool(counters), biology, names)
        or (_by_name(cells, names), None)
    )
    members: dict[Hashable, set[str]] = defaultdict(set)
    for key, name in zip(found, names, strict=True):
        members[key].add(name)
    libraries = [min(members[key]) if len(members[key]) > 1 else "" for key in found]
    for column in with_role(columns, "technical replicate", "library"):
        if not any(libraries) or (column.role == "library" and splits(column.labels, found)):
            column.settle("description", "it joins no samples")
    return libraries, unsure


def _by_id(
    ids: list[Column], runs: list[Column], biology: Sequence[Hashable], names: Sequence[str]
) -> _Found | None:
    """By the finest column of ids that stays within one condition, time and replicate."""
    for column in sorted(ids, key=lambda column: -len(column.levels)):
        keys = [label or row for row, label in enumerate(column.labels)]
        if not column.levels or splits(biology, keys):
            continue
        if all(map(LIBRARY_ACCESSION.fullmatch, column.levels)):
            return keys, None
        if not splits(names, keys):
            continue
        lanes = list(zip(keys, joined_labels(runs, len(keys)), strict=True))
        of_runs = all(map(_RUN.fullmatch, names))
        # A label that covers a whole condition at one time may as well name that group.
        if not splits(names, lanes) or (of_runs and splits(keys, biology)):
            return keys, None
        if re.search("lib|sample" if of_runs else "lib|biosample", column.heading.lower()):
            return keys, column
    return None


def _by_runs(
    runs: list[Column], counted: bool, biology: Sequence[Hashable], names: Sequence[str]
) -> _Found | None:
    """Rows that differ only in their run. Lanes say so only beside a column of replicates."""
    told = [column for column in runs if counted or "tech" in column.heading.lower()]
    apart = list(zip(biology, joined_labels(told, len(names)), strict=True))
    if not told or not splits(names, biology) or splits(names, apart):
        return None
    # A run may also be a repeat of the whole experiment.
    sure = any(re.search("tech|lane|seq", column.heading.lower()) for column in told)
    return biology, None if sure else told[0]


def _by_name(cells: Sequence[Hashable], names: Sequence[str]) -> Sequence[Hashable]:
    """Names that differ only in a lane, or in a run within a named replicate."""
    shortened = list(map(without_run, names))
    runs = any(re.search(r"run_?\d", name.lower()) for name in names)
    sure = splits(shortened, cells) or not runs
    return shortened if sure and not splits(cells, shortened) else names
