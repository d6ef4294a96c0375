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


def without_run(name: str) -> str:
    """``wt_1`` for ``wt_1_L002`` and ``wt_1_tech2``."""
    return _RUN_IN_NAME.sub("", name)


def find_libraries(
    columns: list[Column], cells: Sequence[Hashable], names: Sequence[str]
) -> list[str]:
    """For each row the library that it shares with other rows, or empty text.

    ``cells`` is all that is known of each row's biology, in which a library's runs must agree.
    """
    # Lanes and ids say that samples are one only where nothing says that they are two.
    counters = with_role(columns, "replicate", "individual")
    biology = list(zip(cells, joined_labels(counters, len(cells)), strict=True))
    runs = [
        column for column in with_role(columns, "technical replicate") if len(column.levels) > 1
    ]
    by_id = _by_id(columns, biology, names, of_runs=bool(runs) or all(map(_RUN.fullmatch, names)))
    found = by_id or _by_runs(runs, bool(counters), biology, names) or _by_name(cells, names)
    members: dict[Hashable, set[str]] = defaultdict(set)
    for key, name in zip(found, names, strict=True):
        members[key].add(name)
    libraries = [min(members[key]) if len(members[key]) > 1 else "" for key in found]
    for column in with_role(columns, "technical replicate", "library"):
        if not any(libraries) or (column.role == "library" and splits(column.labels, found)):
            column.settle("description", "it joins no samples")
    return libraries


def _by_id(
    columns: list[Column], biology: Sequence[Hashable], names: Sequence[str], of_runs: bool
) -> Sequence[Hashable]:
    """The ids in the finest column of libraries, if they can be nothing else."""
    for column in sorted(with_role(columns, "library"), key=lambda column: -len(column.levels)):
        ids = [label or row for row, label in enumerate(column.labels)]
        accessions = bool(column.levels) and all(map(LIBRARY_ACCESSION.fullmatch, column.levels))
        # A label that covers a whole condition at one time may as well name that group.
        finer = (
            of_runs
            and splits(names, ids)
            and (splits(ids, biology) or _has_lanes(columns, ids, names))
        )
        if (accessions or finer) and not splits(biology, ids):
            return ids
    return ()


def _has_lanes(columns: list[Column], ids: Sequence[Hashable], names: Sequence[str]) -> bool:
    lanes = joined_labels(with_role(columns, "technical replicate"), len(ids))
    return not splits(names, list(zip(ids, lanes, strict=True)))


def _by_runs(
    runs: list[Column], counted: bool, biology: Sequence[Hashable], names: Sequence[str]
) -> Sequence[Hashable]:
    """Rows that differ only in their run. Lanes say so only beside a column of replicates."""
    told = [column for column in runs if counted or "tech" in column.heading.lower()]
    apart = list(zip(biology, joined_labels(told, len(names)), strict=True))
    return biology if told and splits(names, biology) and not splits(names, apart) else ()


def _by_name(cells: Sequence[Hashable], names: Sequence[str]) -> Sequence[Hashable]:
    """Names that differ only in a lane, or in a run within a named replicate."""
    shortened = list(map(without_run, names))
    sure = splits(shortened, cells) or not any(
        re.search("run_?\\d", name.lower()) for name in names
    )
    return shortened if sure and not splits(cells, shortened) else names
