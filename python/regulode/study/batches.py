"""Removing batch effects without removing the biology."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from regulode.notes import note
from regulode.study.model import Study
from regulode.types import Floats, Indices


def remove_batches(study: Study) -> Floats:
    """The values less each batch's mean, on a log scale unless they can be negative.

    A batch's mean is judged only among samples of the same condition and time, so a batch that
    happens to hold the late samples does not take the time course with it.
    """
    batches = _codes(study.batches)
    count = batches.max() + 1
    if count == 1:
        return study.values
    times = list(map(str, study.times))
    cells = _codes(list(zip(study.conditions, times, study.perturbations, strict=True)))
    rank = np.linalg.matrix_rank(_centred(np.eye(count)[batches], cells))
    if rank < count - 1:
        with_time = np.linalg.matrix_rank(_centred(np.eye(count)[batches], _codes(times)))
        other = "time" if with_time < count - 1 else "condition"
        if rank == 0:
            note(f"Batch is confounded with {other}, so batch means were not removed.")
            return study.values
        note(
            f"Batch is partly confounded with {other}. Means were removed only between batches "
            "that share a condition and a time."
        )
    else:
        note(f"Removed the means of {count} batches.")

    values = study.values
    if study.scale == "log" or np.fmin.reduce(values, axis=None) < 0:
        return values - _effects(values, batches, cells)
    logs = replace(study, scale="linear").log2_values()
    return np.asarray(values / np.exp2(_effects(logs, batches, cells)))


def _codes(labels: Sequence[Hashable]) -> Indices:
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels])


def _centred(matrix: Floats, cells: Indices) -> Floats:
    sums = np.zeros((cells.max() + 1, matrix.shape[1]))
    np.add.at(sums, cells, matrix)
    return np.asarray(matrix - sums[cells] / np.bincount(cells)[cells, None])


def _effects(values: Floats, batches: Indices, cells: Indices) -> Floats:
    """Each sample's batch effect on each gene: least squares with one mean for each cell."""
    member = np.eye(batches.max() + 1)[batches]
    alike = defaultdict(list)
    for gene, pattern in enumerate(np.packbits(np.isnan(values), axis=0).T):
        alike[pattern.tobytes()].append(gene)
    effects = np.zeros((member.shape[1], values.shape[1]))
    for genes in alike.values():
        if len(rows := np.flatnonzero(~np.isnan(values[:, genes[0]]))):
            solve = np.linalg.pinv(_centred(member[rows], cells[rows]), 1e-9)
            effects[:, genes] = np.dot(solve, values[:, genes][rows])
    return effects[batches]
