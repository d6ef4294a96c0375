"""The study as the regression sees it: one row for each state, however often it was measured."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from regulode.methods.fused.components import similar_samples
from regulode.methods.fused.numbers import MAD_TO_SD
from regulode.parallel import in_threads
from regulode.study import Study
from regulode.study.means import mean_of, median_of, summarise_replicates
from regulode.types import Flags, Floats, Indices

# More unperturbed steady states than this under one label are a cohort and not replicates.
MOST_REPLICATES = 8
# More single steady states than this, such as cells with no pseudotime, are pooled by likeness.
MOST_SINGLE_ROWS, POOLS = 512, 256
# Below these powers, the bending of the dynamics costs more than uneven noise does.
LEAST_POWERS = {"linear": 0.55, "counts": 0.35}
# A lag below this many median gaps is lost between the samples.
INSTANT_LAG = 0.12
BLOCK = 1024


@dataclass(frozen=True)
class Rows:
    """Means of replicates, on a scale of even noise, with each gene at mean 0 and variance 1."""

    means: Floats
    counts: Floats
    """Rows x genes: the measurements behind each mean."""
    scatter: Floats
    """Each gene's sum of squares among replicates."""
    noise: Floats
    """Each gene's standard deviation of one measurement."""
    zero: Floats
    """Each gene's value when it is not expressed."""
    parents: Indices
    """The row before each row, or -1."""
    gaps: Floats
    """The time since the parent, in units of the median gap."""
    courses: tuple[Indices, ...]
    conditions: tuple[str, ...]
    """For each course."""
    stimulated: bool
    """Whether something may have been done at the start of a course; not so in pseudotime."""
    time_step: float
    """The median gap, in the study's unit; 0 without courses."""
    coverage: float
    """The rows as a share of the study's states, which is below 1 if some were pooled."""
    perturbed: Indices
    """One line for each perturbed gene of each row: the row, the gene, and 1 for a knockout."""

    def row_noise(self, genes: Indices) -> Floats:
        """The variance of the noise in a typical row, which is also its share of the gene's."""
        variance: Floats = self.noise[genes] ** 2 * np.mean(
            1 / np.maximum(self.counts[:, genes], 1), 0
        )
        return variance

    def undirected(self, lag: float) -> float:
        """From 0 to 1: how far direction is unidentifiable, with no visible lag or perturbation."""
        instant = 1 / (1 + (lag / INSTANT_LAG) ** 4) if self.courses else 1.0
        return instant * (1 - len(np.unique(self.perturbed[:, 0])) / len(self.parents))

    def novelty(self) -> float:
        """From 0 to 1: the share of the rows that is new evidence, where courses repeat each other.

        Courses with the same gaps may be replicates in all but name, as a wild type and a mild
        mutant are. Each counts by one over its design effect, which is the sum of its squared
        correlations with them all, in the changes of every gene.
        """
        alike: dict[bytes, list[Floats]] = {}
        for course in self.courses:
            changes = np.diff(self.means[course], axis=0)
            alike.setdefault(self.gaps[course[1:]].round(2).tobytes(), []).append(changes)
        repeated = 0.0
        for courses in alike.values():
            unit = np.array([each.ravel() / (np.linalg.norm(each) + 1e-12) for each in courses])
            effects = np.maximum(np.maximum(unit @ unit.T, 0) ** 2 @ np.ones(len(unit)), 1)
            repeated += (len(courses[0]) + 1) * float((1 - 1 / effects).sum())
        return max(1 - repeated / len(self.parents), 1 / (len(self.courses) or 1))

    @property
    def timed(self) -> Flags:
        """The rows that belong to a course."""
        return ~self.steady

    @property
    def steady(self) -> Flags:
        """The rows that belong to no course."""
        steady = np.ones(len(self.parents), dtype=bool)
        for course in self.courses:
            steady[course] = False
        return steady


def build_rows(study: Study, threads: int = 1) -> Rows:
    """Groups replicates, links each row to the one before it, and evens out the noise."""
    members, parents, gaps, courses = _link(study)
    n_states, values = len(members), study.values
    firsts = [group[0] for group in members]
    single = _single_rows(study, members, courses)
    if len(single) > MOST_SINGLE_ROWS:
        values, members = _pool(study, members, single)
        kept = np.delete(np.arange(len(parents)), single)
        firsts = [firsts[row] for row in kept]
        parents = np.r_[parents[kept], np.full(len(members) - len(kept), -1, dtype=np.int32)]
        gaps = np.r_[gaps[kept], np.zeros(len(members) - len(kept))]
    if study.scale != "log":
        values = np.maximum(values, 0)
        values = values / np.maximum(np.nanmean(values, axis=0), 1e-30)
        values **= max(
            _even_power(*_summarise(values, members), parents), LEAST_POWERS[study.scale]
        )
    blocks = np.array_split(values, -(-values.shape[1] // BLOCK), axis=1)
    standardised = partial(_standardised, members, parents, study.scale == "log")
    means, counts, scatter, noise, zero = (
        np.concatenate(parts, axis=-1, dtype=np.float32)
        for parts in zip(*in_threads(threads, standardised, blocks), strict=True)
    )
    columns = {gene: column for column, gene in enumerate(study.genes)}
    perturbed = [
        (row, columns[change.gene], change.strength == 0)
        for row, sample in enumerate(firsts)
        for change in study.perturbations[sample]
        if change.gene in columns
    ]
    time_step = float(np.median(gaps[gaps > 0])) if courses else 0.0
    return Rows(
        means=means,
        counts=counts,
        scatter=scatter,
        noise=noise,
        zero=zero,
        parents=parents,
        gaps=(gaps / (time_step or 1)).astype(np.float32),
        courses=tuple(courses),
        conditions=tuple(course.condition for course in study.courses),
        stimulated=study.time_unit != "pseudotime",
        time_step=time_step,
        coverage=len(members) / n_states,
        perturbed=np.array(perturbed, dtype=np.intp).reshape(-1, 3),
    )


def count_rows(study: Study) -> int:
    """The number of rows that `build_rows` would give."""
    members, _, _, courses = _link(study)
    single = len(_single_rows(study, members, courses))
    return len(members) - (single - POOLS) * (single > MOST_SINGLE_ROWS)


def _single_rows(study: Study, members: list[tuple[int, ...]], courses: list[Indices]) -> list[int]:
    """The unperturbed steady states that were measured once."""
    timed = max((int(course.max()) + 1 for course in courses), default=0)
    return [
        row
        for row in range(timed, len(members))
        if len(members[row]) == 1 and not study.perturbations[members[row][0]]
    ]


def _link(study: Study) -> tuple[list[tuple[int, ...]], Indices, Floats, list[Indices]]:
    """The samples, the parent and the gap of each row, and the rows of each course."""
    rows: dict[tuple[int, ...], int] = {}
    parents, gaps, courses = [], [], []
    for course in study.courses:
        path = [-1]
        for samples, gap in zip(
            course.samples, np.diff(course.times, prepend=course.times[0]), strict=True
        ):
            group = tuple(sorted(samples.tolist()))
            if group not in rows:
                rows[group] = len(rows)
                parents.append(path[-1])
                gaps.append(gap)
            path.append(rows[group])
        courses.append(np.array(path[1:]))
    groups = _steady_states(study, {sample for group in rows for sample in group})
    parents += [-1] * len(groups)
    gaps += [0.0] * len(groups)
    return [*rows, *groups], np.array(parents, dtype=np.int32), np.array(gaps), courses


def _pool(
    study: Study, members: list[tuple[int, ...]], single: list[int]
) -> tuple[Floats, list[tuple[int, ...]]]:
    """Values and groups in which the means of similar samples replace the `single` rows, last."""
    samples, pooled = np.array([members[row][0] for row in single]), set(single)
    means = [mean_of(study.values[pool]) for pool in similar_samples(study, samples, POOLS)]
    kept = [group for row, group in enumerate(members) if row not in pooled]
    values = np.vstack([*(study.values[list(group)] for group in kept), *means])
    ends = np.cumsum([0, *map(len, kept), *[1] * len(means)]).tolist()
    return values, [tuple(range(start, end)) for start, end in pairwise(ends)]


def _steady_states(study: Study, timed: set[int]) -> list[tuple[int, ...]]:
    """The samples outside the courses, with replicates together."""
    states: dict[Hashable, list[int]] = {}
    for sample, key in enumerate(
        zip(study.perturbations, study.conditions, study.times.astype(str), strict=True)
    ):
        if sample not in timed:
            states.setdefault(key, []).append(sample)
    # With a handful of states, the differences among replicates are most of what there is.
    few = not timed and len(states) < 6
    groups: list[tuple[int, ...]] = []
    for samples in states.values():
        labelled = study.conditions[samples[0]] and len(samples) <= MOST_REPLICATES
        together = not few and (labelled or study.perturbations[samples[0]])
        groups += [tuple(samples)] if together else [(sample,) for sample in samples]
    return groups


def _summarise(values: Floats, members: list[tuple[int, ...]]) -> tuple[Floats, Floats, Floats]:
    """Each row's mean, count and sum of squares. A row with no value takes the gene's mean."""
    means, counts, squares = summarise_replicates(values, members)
    return np.where(counts > 0, means, mean_of(values, empty=0)), counts, squares


def _standardised(
    members: list[tuple[int, ...]], parents: Indices, logs: bool, values: Floats
) -> tuple[Floats, ...]:
    """The `means`, `counts`, `scatter`, `noise` and `zero` of `Rows`, for some genes' values."""
    means, counts, squares = _summarise(values, members)
    centre = means.mean(0)
    spread = np.maximum(means.std(0), 1e-3 * np.nanstd(values, axis=0) + 1e-30)
    zero = ((means.min(0) if logs else 0) - centre) / spread
    means, squares = (means - centre) / spread, squares / spread**2
    return means, counts, squares.sum(0), _noise(means, counts, squares, parents), zero


def _bends(means: Floats, parents: Indices) -> tuple[Floats, Floats]:
    """The size of second differences along the courses, as noise of one row, and their levels."""
    last = np.flatnonzero((parents >= 0) & (parents[parents] >= 0))
    a, b, c = means[parents[parents[last]]], means[parents[last]], means[last]
    return np.abs(a - 2 * b + c) / np.sqrt(6), (a + b + c) / 3


def _even_power(means: Floats, counts: Floats, squares: Floats, parents: Indices) -> float:
    """The power that evens out the noise, from how it grows with the level within genes."""
    repeated = np.median(counts, axis=1) > 1
    if repeated.sum() >= 4:
        noise = np.sqrt(squares[repeated] / np.maximum(counts[repeated] - 1, 1))
        level = means[repeated]
    else:
        noise, level = _bends(means, parents)
    half = len(level) // 2
    if half < 2:
        return 0.5
    order = np.argsort(level, axis=0, kind="stable")

    def rise(values: Floats) -> Floats:
        ranked = np.take_along_axis(values, order, axis=0) + 1e-3
        ratio: Floats = np.log(median_of(ranked[half:]) / median_of(ranked[:half]))
        return ratio

    in_level, in_noise = rise(level), rise(noise)
    return round(float(np.clip(1 - in_level @ in_noise / (in_level @ in_level + 1e-9), 0, 1)), 2)


def _noise(means: Floats, counts: Floats, squares: Floats, parents: Indices) -> Floats:
    """From replicates where there are some, and otherwise from the roughness of the courses."""
    bends = _bends(means, parents)[0]
    rough = MAD_TO_SD * median_of(bends) if len(bends) >= 4 else np.full(means.shape[1], 0.5)
    spare = np.maximum(counts - 1, 0).sum(0)
    noise: Floats = np.sqrt((squares.sum(0) + 2 * rough**2) / (spare + 2)) + 1e-3
    return noise
