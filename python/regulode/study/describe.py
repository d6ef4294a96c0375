"""A study in a few lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regulode.study.means import mean_of
from regulode.study.model import Study
from regulode.study.names import counted, some
from regulode.study.question import Question

_FEWEST_SAMPLES, _FEWEST_STEPS, _SMOOTH_COURSE = 4, 4, 8
_LEAST_KEPT = 0.6


def size_of(study: Study) -> str:
    """Its numbers of genes and of samples, in words."""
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
    if unchanged := _unchanged_knockouts(study):
        lines.append(
            f"Said to be knocked out, but expressed as in the wild type: {some(unchanged, 10)}. "
            "A frameshift can leave the RNA in place; otherwise, check the samples' labels."
        )
    if missing := int(np.count_nonzero(np.isnan(study.values))):
        share = missing / study.values.size
        lines.append(f"Missing, and skipped: {counted(missing, 'value')} ({share:.1%}).")
    return lines


def prospects(question: Question) -> list[str]:
    """What a study's design can and cannot support, as lines for the user."""
    study = question.study
    steps = sum(len(course.times) - 1 for course in study.courses)
    longest = max((len(course.times) for course in study.courses), default=0)
    cells = Counter(zip(study.conditions, map(str, study.times), study.perturbations, strict=True))
    perturbed = {each.gene for sample in study.perturbations for each in sample}
    needs = {
        "ranking edges": (
            len(study.samples) >= _FEWEST_SAMPLES,
            f"it takes {_FEWEST_SAMPLES} samples",
        ),
        "telling cause from effect": (
            longest >= 3 or bool(perturbed),
            "it takes a course of 3 times, or perturbed genes",
        ),
        "telling change from noise": (
            max(cells.values()) > 1 or longest >= _SMOOTH_COURSE,
            f"it takes replicates, or a course of {_SMOOTH_COURSE} times",
        ),
        "regulators' activities": (question.prior is not None, "it takes --prior"),
        "fitting a model": (
            steps >= _FEWEST_STEPS,
            f"it takes {_FEWEST_STEPS} steps from one time to the next, and there are {steps}",
        ),
    }
    can = [aim for aim, (met, _) in needs.items() if met]
    lines = [f"Can support: {'; '.join(can)}."] * bool(can)
    lines += [f"Cannot support {aim}: {need}." for aim, (met, need) in needs.items() if not met]
    if question.prior is None and len(question.regulators) > len(cells):
        lines.append(
            f"{counted(len(question.regulators), 'candidate regulator')} outnumber the "
            f"{len(cells):,} distinct conditions and times, so many will explain a target equally "
            "well. --regulators and --prior narrow them down."
        )
    if study.scale_in_doubt:
        lines.append("Fitting a model needs --scale, since the values do not decide it.")
    return lines


def _unchanged_knockouts(study: Study) -> list[str]:
    """The genes that are said to be knocked out, but keep most of their level in the wild type."""
    wild = np.array([not each for each in study.perturbations])
    if wild.all() or not wild.any():
        return []
    columns = {gene: column for column, gene in enumerate(study.genes)}
    rows = defaultdict(list)
    for row, done in enumerate(study.perturbations):
        for gene in (each.gene for each in done if not each.strength and each.gene in columns):
            rows[gene].append(row)
    if not rows:
        return []
    part = study.values[:, [columns[gene] for gene in rows]]
    levels = replace(study, values=part).linear_values()
    usual = mean_of(levels[wild])
    own = np.array([mean_of(levels[each])[column] for column, each in enumerate(rows.values())])
    return [gene for gene, kept in zip(rows, own > _LEAST_KEPT * usual, strict=True) if kept]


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
