"""The canonical order of genes, samples and courses, which makes a file's order irrelevant."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import as_strided

from regulode.study.model import Course, Study, name_keys
from regulode.types import Flags, Floats, Indices


def canonical(study: Study, keep: Flags | None = None, *, overwrite: bool = False) -> Study:
    """Order genes by `name_key`, and samples by condition, time and then content.

    Only the genes marked in ``keep`` remain. Samples without a name are given one. With
    ``overwrite`` the memory of the old values may be reused, and they are then lost.
    """
    genes = np.argsort(name_keys(study.genes), kind="stable")
    if keep is not None:
        genes = genes[keep[genes]]
    content = _content_keys(study.values, genes)

    def key(row: int) -> tuple[object, ...]:
        time = study.times[row]
        steady = math.isnan(time)
        when = steady, study.conditions[row], 0 if steady else time
        return *when, study.perturbations[row], content[row], study.batches[row], study.samples[row]

    rows = sorted(range(len(study.samples)), key=key)
    values = _rearranged(study.values, rows, genes, overwrite)
    moved = np.argsort(rows)
    courses = [
        replace(course, samples=tuple(np.sort(moved[each]) for each in course.samples))
        for course in study.courses
    ]
    courses.sort(key=lambda course: (course.condition, np.concatenate(course.samples).tolist()))
    return replace(
        study,
        genes=tuple(np.array(study.genes, dtype=object)[genes]),
        samples=_named(study, rows),
        values=values,
        times=study.times[rows],
        conditions=tuple(study.conditions[row] for row in rows),
        batches=tuple(study.batches[row] for row in rows),
        series=tuple(study.series[row] for row in rows),
        perturbations=tuple(study.perturbations[row] for row in rows),
        courses=tuple(courses),
    )


def _rearranged(values: Floats, rows: list[int], columns: Indices, overwrite: bool) -> Floats:
    """``values[rows][:, columns]`` in C order. A large table is not held twice."""
    step, item = values.strides
    if not (overwrite and item == values.itemsize and step >= item * values.shape[1]):
        return np.ascontiguousarray(values[np.array(rows)[:, None], columns])
    # Rows only shrink and move towards the start, so none is overwritten before it is read.
    packed = as_strided(values, (len(rows), len(columns)), (item * len(columns), item))
    for row in range(len(rows)):
        packed[row] = values[row].take(columns, mode="clip")
    waiting = dict(enumerate(rows))
    while waiting:
        first, source = waiting.popitem()
        row, held = first, packed[first].copy()
        while source != first:
            packed[row], row, source = packed[source], source, waiting.pop(source)
        packed[row] = held
    return packed


def _content_keys(values: Floats, genes: Indices) -> list[bytes]:
    """Keys that compare samples gene by gene, so that a gene's unit does not change their order."""
    keys: list[bytes] = []
    for columns in (genes[:64], genes):
        part = np.nan_to_num(values[:, columns], nan=np.inf) + 0.0
        keys = [row.tobytes() for row in part.astype(">f8", order="C")]
        if len(set(keys)) == len(keys):
            break
    return keys


def _named(study: Study, rows: list[int]) -> tuple[str, ...]:
    course_of: dict[int, Course] = {}
    for course in study.courses:
        course_of.update(dict.fromkeys(np.concatenate(course.samples).tolist(), course))
    names, seen = [], Counter(study.samples)
    for row in rows:
        name = study.samples[row]
        if not name:
            name = study.conditions[row] or "steady state"
            if row in course_of:
                name = f"{course_of[row].name} at {study.times[row]:g}"
            seen[name] += 1
            name += f" ({seen[name]})" * (seen[name] > 1)
        names.append(name)
    return tuple(names)


def frozen(study: Study) -> Study:
    """Make the study's arrays read-only."""
    arrays = [study.values, study.times, *(course.times for course in study.courses)]
    for array in [*arrays, *(rows for course in study.courses for rows in course.samples)]:
        array.flags.writeable = False
    return study
