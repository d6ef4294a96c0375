"""From what is said of each sample to time courses."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regulode.errors import InputError
from regulode.notes import note
from regulode.study.means import mean_of
from regulode.study.model import Course, Perturbation, Study
from regulode.study.names import counted, some
from regulode.study.scale import ScaleFinding
from regulode.types import Floats

_UNTREATED = {"", "control", "ctrl", "untreated", "none", "mock", "vehicle", "dmso", "baseline"}
_UNTREATED |= {"unstimulated", "unstim", "uninfected", "ctl", "veh", "pbs", "0"}


@dataclass(frozen=True)
class Entry:
    """One line of a sample sheet. A sample that is shared has several."""

    sample: int
    """Its row in the values."""
    time: float = math.nan
    factors: tuple[str, ...] = ()
    """Its value in each column that gives conditions."""
    series: str = ""
    batch: str = ""
    perturbations: tuple[Perturbation, ...] = ()
    library: str = ""
    """Samples that share one are technical replicates, and are merged."""
    shared: bool = False
    """Whether this line only lends a baseline, which is listed elsewhere too, to another course."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """What a reader found, in the order of its file."""

    source: str
    genes: Sequence[str]
    samples: Sequence[str]
    """Empty text for a sample without a name."""
    values: Floats
    """Samples x genes, float64. It is the reader's own copy, which `assemble` uses up."""
    entries: Sequence[Entry]
    time_unit: str = ""
    scale: ScaleFinding | None = None
    """Set if the source itself tells."""


class _Group(NamedTuple):
    """What the samples of one course have in common."""

    factors: tuple[str, ...]
    series: str
    perturbed: str

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.factors, self.series, self.perturbed)

    @property
    def condition(self) -> str:
        return " ".join(filter(None, self.factors)) or self.perturbed

    @property
    def name(self) -> str:
        return " ".join(filter(None, dict.fromkeys(self.labels))) or "series 1"


_Points = dict[float, set[int]]
"""The samples at each time."""


def lay_out(found: Measurements) -> Study:
    """A study with its courses, still in the order and on the scale of the file."""
    listed: list[list[Entry]] = [[] for _ in found.samples]
    for entry in found.entries:
        if not entry.shared:
            listed[entry.sample].append(entry)
    courses = tuple(
        Course(
            group.name,
            group.condition,
            np.array(sorted(points)),
            tuple(np.array(sorted(points[time])) for time in sorted(points)),
        )
        for group, points in _groups(found.entries).items()
        if len(points) > 1
    )
    times = np.full(len(listed), np.nan)
    for course in courses:
        for time, rows in zip(course.times, course.samples, strict=True):
            times[rows] = time

    alone, conditions = 0, []
    for name, time, entries in zip(found.samples, times, listed, strict=True):
        if len(entries) > 1 and len({(str(e.time), e.batch, e.perturbations) for e in entries}) > 1:
            raise InputError(
                f"The sample {name!r} is listed twice, with another time, batch or perturbed gene. "
                "Correct the sheet: only the condition and the series of a sample may differ."
            )
        condition = " & ".join(sorted({group_of(entry).condition for entry in entries}))
        if math.isnan(time) and not math.isnan(entries[0].time):
            alone += 1
            condition = f"{condition} at {entries[0].time:g}".strip()
        conditions.append(condition)
    if alone:
        note(
            f"Taken as steady states, since their series has one time: {counted(alone, 'sample')}."
        )
    return Study(
        genes=tuple(found.genes),
        samples=tuple(found.samples),
        values=found.values,
        scale="linear",
        times=times,
        conditions=tuple(conditions),
        batches=tuple(entries[0].batch for entries in listed),
        series=tuple(" & ".join(sorted({e.series for e in entries})) for entries in listed),
        perturbations=tuple(entries[0].perturbations for entries in listed),
        courses=courses,
        time_unit=found.time_unit if courses else "",
    )


def group_of(entry: Entry) -> _Group:
    """What an entry shares with the others of its course."""
    # A named series is one culture, even if a gene is perturbed part of the way through.
    perturbed = "" if entry.series else "+".join(map(str, entry.perturbations))
    return _Group(entry.factors, entry.series, perturbed)


def _groups(entries: Sequence[Entry]) -> dict[_Group, _Points]:
    groups: dict[_Group, _Points] = defaultdict(lambda: defaultdict(set))
    for entry in entries:
        if not math.isnan(entry.time):
            groups[group_of(entry)][entry.time].add(entry.sample)
    return groups


def replicates(entries: Sequence[Entry]) -> list[list[int]]:
    """The samples at each time of each series."""
    return [sorted(samples) for points in _groups(entries).values() for samples in points.values()]


def stranded(entries: Sequence[Entry]) -> int:
    """How many timed samples are in a series that has one time only."""
    alone = (points for points in _groups(entries).values() if len(points) == 1)
    return sum(len(samples) for points in alone for samples in points.values())


def with_baselines(entries: Sequence[Entry]) -> list[Entry]:
    """Start each course that lacks the first time from the untreated samples of that time.

    These must agree with the course in all but the treatment: a mutant's course never starts
    from the wild type's baseline if the mutant has its own, nor one donor's from another's.
    """
    if len(groups := _groups(entries)) < 2:
        return list(entries)
    start = min(min(points) for points in groups.values())
    baselines = [group for group, points in groups.items() if start in points]
    later = [group for group, points in groups.items() if max(points) > start]
    continued = [set(labels) for labels in zip(*(group.labels for group in later), strict=True)]

    def differences(baseline: _Group, group: _Group) -> float:
        count = 0
        for index, (own, other) in enumerate(zip(baseline.labels, group.labels, strict=True)):
            if own != other:
                untreated = index < len(group.factors) and own.lower() in _UNTREATED
                if own in continued[index] and not untreated:
                    return math.inf
                count += 1
        return count

    member = {group_of(entry): entry for entry in entries if not math.isnan(entry.time)}
    started, lent = [], []
    for group in [group for group in later if start not in groups[group]]:
        distance = {baseline: differences(baseline, group) for baseline in baselines}
        least = min(distance.values())
        nearest = [baseline for baseline in baselines if distance[baseline] == least]
        if least < math.inf and len({(each.factors, each.perturbed) for each in nearest}) == 1:
            first = replace(member[group], time=start, batch="", library="", shared=True)
            samples = sorted(set().union(*(groups[each][start] for each in nearest)))
            lent += [replace(first, sample=sample) for sample in samples]
            started.append(group.name)
    if started:
        note(f"The untreated samples at time {start:g} also start the series {some(started)}.")
    return [*entries, *lent]


def only_listed(found: Measurements) -> Measurements:
    """Leave out the samples that have no entry."""
    kept = sorted({entry.sample for entry in found.entries})
    if len(kept) == len(found.samples):
        return found
    row = {sample: index for index, sample in enumerate(kept)}
    return replace(
        found,
        samples=[found.samples[sample] for sample in kept],
        values=found.values[kept],
        entries=[replace(entry, sample=row[entry.sample]) for entry in found.entries],
    )


def merge_libraries(found: Measurements, summed: bool) -> Measurements:
    """Make one sample of each library's technical replicates, by their sum or else their mean."""
    runs: dict[str | int, list[int]] = defaultdict(list)
    for sample, library in sorted({(e.sample, e.library) for e in found.entries if not e.shared}):
        runs[library or sample].append(sample)
    if len(runs) >= len(found.samples):
        return found
    row = {sample: index for index, members in enumerate(runs.values()) for sample in members}
    # Sorted, so that rounding does not depend on the order of the file.
    parts = (np.sort(found.values[members], axis=0) for members in runs.values())
    values = np.array([part.sum(axis=0) if summed else mean_of(part) for part in parts])
    moved = [replace(entry, sample=row[entry.sample], library="") for entry in found.entries]
    # The runs of one library may be in several batches, and then the last in order counts.
    entries = {repr(replace(e, batch="")): e for e in sorted(moved, key=lambda e: e.batch)}
    names = [min(found.samples[sample] for sample in members) for members in runs.values()]
    note(
        f"{'Summed' if summed else 'Averaged'} technical replicates: "
        f"{len(found.samples):,} runs make {counted(len(names), 'sample')}."
    )
    return replace(found, samples=names, values=values, entries=list(entries.values()))
