"""A study in a few lines."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from regulode.study.model import Study
from regulode.study.names import counted, some


def size_of(study: Study) -> str:
    return f"{counted(len(study.genes), 'gene')}, {counted(len(study.samples), 'sample')}"


def describe(study: Study) -> list[str]:
    """Its size, its series and their times, its steady states and what is missing."""
    steady = int(np.isnan(study.times).sum())
    if not study.courses:
        lines = [f"{size_of(study)}: all are steady states, with no times."]
    else:
        rest = f", and {counted(steady, 'steady state')}" if steady else ""
        lines = [f"{size_of(study)}: {len(study.courses):,} series{rest}.", _times(study)]
    if conditions := {course.condition for course in study.courses} - {""}:
        lines.append(f"Conditions: {some(conditions, 6)}.")
    if perturbed := sum(map(bool, study.perturbations)):
        kinds = Counter(each.kind for each in set().union(*study.perturbations))
        genes = ", ".join(f"{counted(kinds[kind], 'gene')} {kind}" for kind in sorted(kinds))
        lines.append(f"Perturbed: {genes}, in {counted(perturbed, 'sample')}.")
    if missing := int(np.count_nonzero(np.isnan(study.values))):
        share = missing / study.values.size
        lines.append(f"Missing, and skipped: {counted(missing, 'value')} ({share:.1%}).")
    return lines


def _times(study: Study) -> str:
    times = np.unique(np.concatenate([course.times for course in study.courses]))
    shown = ", ".join(f"{time:g}" for time in times)
    if len(times) > 10:
        shown = f"{times[0]:g} to {times[-1]:g}"
    line = f"Times: {shown} {study.time_unit}".strip()
    line += f"; {_span(len(course.times) for course in study.courses)} in each series"
    replicates = {len(rows) for course in study.courses for rows in course.samples}
    return line + (f", with {_span(replicates)} replicates of each." if replicates != {1} else ".")


def _span(counts: Iterable[int]) -> str:
    distinct = sorted(set(counts))
    return f"{distinct[0]:,}" + (f" to {distinct[-1]:,}" if len(distinct) > 1 else "")
