"""The samples of each condition, through time or at rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulode.errors import InputError
from regulode.study import Course, Study
from regulode.study.names import match_names, some
from regulode.types import Floats, Indices

MOST_TIMES = 60
"""Beyond this many, neighbouring times are taken as one."""
_CONTROLS = {"control", "ctrl", "untreated", "mock", "vehicle", "dmso", "baseline", "unperturbed"}
_CONTROLS |= {"wt", "wildtype", "wild type", "wild-type", "wild_type"}


@dataclass(frozen=True, eq=False)
class Cohort:
    """All the series of one condition, or all its steady states."""

    name: str
    rows: Indices
    """Its samples, as increasing rows of the study."""
    times: Floats
    """For each sample its time, or NaN for a steady state."""
    control: bool = False

    @property
    def steady(self) -> bool:
        return bool(np.isnan(self.times[0]))


def cohorts_of(study: Study) -> list[Cohort]:
    """Time courses and then steady states. A branch of pseudotime counts as a condition.

    Samples of one condition are parted if their perturbed genes differ. Steady states of which
    nothing is known are each a condition of their own.
    """

    def genotype(row: int) -> str:
        return "+".join(map(str, study.perturbations[row]))

    groups: dict[tuple[bool, str, str], set[int]] = defaultdict(set)
    apart = study.time_unit == "pseudotime" or not _alike(study.courses)
    for course in study.courses:
        label = course.name if apart else course.condition
        groups[False, label, genotype(course.samples[-1][0])].update(*course.samples)
    resting = np.flatnonzero(np.isnan(study.times)).tolist()
    described = any(study.conditions[row] for row in resting)
    for row in resting:
        label = study.conditions[row] if described else study.samples[row]
        groups[True, label, genotype(row)].add(row)
    genotypes = defaultdict(set)
    for _, label, perturbed in groups:
        genotypes[label].add(perturbed)
    cohorts: dict[str, Cohort] = {}
    for (steady, label, perturbed), members in sorted(groups.items()):
        name = f"{label} {perturbed}".strip() if len(genotypes[label]) > 1 else label
        name = name or ("unperturbed" if steady else "all")
        control = name.casefold() in _CONTROLS
        while name in cohorts:
            name += " (steady)" if steady else " (course)"
        rows = np.array(sorted(members))
        cohorts[name] = Cohort(name, rows, _coarse(study.times[rows]), control)
    return list(cohorts.values())


def _alike(courses: Sequence[Course]) -> bool:
    """Whether series without a condition were sampled alike, as repeats of one experiment are."""
    if any(course.condition for course in courses):
        return True
    times = set().union(*(course.times.tolist() for course in courses))
    return all(2 * len(course.times) > len(times) for course in courses)


def _coarse(times: Floats) -> Floats:
    distinct, place = np.unique(times, return_inverse=True)
    if len(distinct) <= MOST_TIMES:
        return times
    bins = place * MOST_TIMES // len(distinct)
    return np.asarray(np.bincount(bins, times) / np.bincount(bins))[bins]


def named_pair(given: str | Sequence[str], cohorts: list[Cohort]) -> tuple[Cohort, Cohort]:
    """The two conditions of ``"A,B"`` or of a pair. Their names may have commas of their own."""
    names, pairs = [cohort.name for cohort in cohorts], [list(given)]
    if isinstance(given, str):
        pairs = [[given[:at], given[at + 1 :]] for at, mark in enumerate(given) if mark == ","]
    # A condition that was sampled at one time only is named like "mutant at 12".
    keys = (str.casefold, lambda name: name.casefold().rsplit(" at ", 1)[0])
    for pair in pairs:
        wanted = [str(name).strip() for name in pair]
        found = match_names(wanted, names, keys[:1] if " at " in "".join(wanted) else keys)
        if len(found) == 2 and (found >= 0).all():
            return cohorts[found[0]], cohorts[found[1]]
    raise InputError(
        f"{given!r} does not name two of the study's conditions. "
        f"Give two of these, with a comma between them: {some(names, 12)}."
    )


def holds_ratios(study: Study, cohorts: list[Cohort]) -> bool:
    """Whether some course lacks time 0 because its values are log ratios to that time.

    Such values lie about 0, and are nearer to it at a course's first time than later. Values that
    were only centred are furthest from 0 at the ends of a course.
    """
    late = [cohort for cohort in cohorts if cohort.times.min() > 0]
    if not late or study.scale != "log" or study.time_unit == "pseudotime":
        return False
    if np.nanmean(study.values < 0) < 0.3:
        return False
    sizes = np.nanmean(study.values**2, axis=1)
    first = [sizes[c.rows[c.times == c.times.min()]].mean() / sizes[c.rows].mean() for c in late]
    return bool(np.median(first) < 0.8)


def from_reference(cohort: Cohort, reference: int) -> Cohort:
    """A course that lacks time 0, started from the row ``reference``."""
    if not cohort.times.min() > 0:
        return cohort
    return replace(cohort, rows=np.append(cohort.rows, reference), times=np.append(cohort.times, 0))
