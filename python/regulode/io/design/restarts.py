"""Series that are told apart only by time starting again, as in the DREAM challenges."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from regulode.notes import note
from regulode.study.design import Entry, group_of
from regulode.types import Floats, Indices


def split_at_restarts(entries: list[Entry], source: str) -> list[Entry]:
    """Within each group of rows, begin a new series wherever time starts again."""
    groups = defaultdict(list)
    for row, entry in enumerate(entries):
        if not math.isnan(entry.time):
            groups[group_of(entry)].append(row)
    split, unordered = list(entries), False
    for rows in groups.values():
        times = np.array([entries[row].time for row in rows])
        runs = _runs(times)
        pieces = [np.unique(times[runs == run]) for run in range(runs[-1] + 1)]
        if sum(map(len, pieces)) == len(np.unique(times)):
            continue  # No time comes back, so this is one series in whatever order.
        if not _are_series(pieces):
            unordered = True
            continue
        for row, run in zip(rows, runs, strict=True):
            label = entries[row].series
            split[row] = replace(
                entries[row], series=f"{label}.{run + 1}" if label else f"series {run + 1}"
            )
    if unordered:
        note(
            f"{source}: rows are not in the order of time, so those at one time are taken as "
            "replicates. If they are separate cultures, add a series column."
        )
    return split


def _runs(times: Floats) -> Indices:
    steps = np.sign(np.diff(times))
    backwards = steps > 0 if steps.sum() < 0 else steps < 0
    return np.concatenate([[0], np.cumsum(backwards)])


def _are_series(pieces: list[Floats]) -> bool:
    """Series start at the start or skip few times. The runs of shuffled rows do neither."""
    every = np.unique(np.concatenate(pieces))
    sound = 0
    for times in pieces:
        spanned = int(np.count_nonzero((every >= times[0]) & (every <= times[-1])))
        dense = len(times) >= 3 and 4 * len(times) >= 3 * spanned
        sound += len(times) > 1 and (times[0] == every[0] or dense)
    return 5 * sound >= 4 * len(pieces)
