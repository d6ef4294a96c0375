"""What is worth showing of a network: its leading edges, its hubs and a few time courses."""

import zlib
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.network import Network
from regulode.study import Course, Study
from regulode.study.means import mean_of, replicate_means, summarise_replicates
from regulode.study.names import match_names, some
from regulode.types import Flags, Floats

LIKELY = 0.5
EDGES_PER_TARGET = 2
RECORDED_TARGETS, PROFILED_REGULATORS = 4, 4
OVERLAID_CONDITIONS, OVERLAID_REGULATORS = 6, 2
REGULATORS_DRAWN = 8
MOST_TIMES = 200


class Trace(TypedDict):
    """A gene's mean at each time and its standard error, as z-scores over the whole study."""

    gene: str
    sign: int
    mean: list[float | None]
    error: list[float | None]


class Profile(TypedDict):
    """A target (the first trace) and its regulators in one time course, as plain JSON values."""

    course: str
    time_unit: str
    times: list[float]
    traces: list[Trace]
    conditions: NotRequired[list["Profile"]]
    """If the study has several, the target and its best regulators in each, to be overlaid."""


def leading_edges(network: Network) -> tuple[Network, str]:
    """The edges to take seriously, and what they are in words.

    These are the likely ones, if there are probabilities; else two for each target, on average.
    """
    if len(likely := likely_edges(network)):
        return likely, f"edges of probability \N{GREATER-THAN OR EQUAL TO} {LIKELY:g}"
    targets = np.count_nonzero(np.bincount(network.target))
    count = min(EDGES_PER_TARGET * targets, np.count_nonzero(network.columns["score"]))
    return network.top(int(count)), f"best {count:,} edges"


def spread_edges(network: Network, count: int) -> Network:
    """``count`` edges that show several regulators, where the best alone would be one star.

    The regulators with the most edges take turns. Each gives first its edges to the others
    or to their targets, which join the picture up, and by turns a known edge and a new one.
    """
    hubs = ranked_regulators(network).index[:REGULATORS_DRAWN]
    regulators = pd.Index(network.genes).get_indexer(hubs)
    rows = np.flatnonzero(np.isin(network.regulator, regulators))
    if len(rows) <= count:
        return network.top(count)
    edges = pd.DataFrame({"from": network.regulator[rows], "known": known_edges(network)[rows]})
    place = edges.groupby("from").cumcount().to_numpy()
    near = np.bincount(network.target[rows[place < count]], minlength=len(network.genes))
    near[regulators] += 1
    joining = (near[network.target[rows]] > 1) & (place < count)
    joining &= pd.Series(joining).groupby(edges["from"]).cumsum().to_numpy() <= 2
    edges = edges.iloc[np.argsort(~joining, kind="stable")]
    edges = edges.iloc[np.argsort(edges.groupby(["from", "known"]).cumcount(), kind="stable")]
    taken = np.argsort(edges.groupby("from").cumcount().to_numpy(), kind="stable")[:count]
    return network.select(np.sort(rows[edges.index[taken]]))


def regulon_edges(network: Network) -> Network:
    """The edges that make regulons: the likely and the known ones, and two for each target."""
    count = EDGES_PER_TARGET * np.count_nonzero(np.bincount(network.target))
    kept = (np.arange(len(network)) < count) | known_edges(network)
    if has_probabilities(network):
        kept |= network.columns["probability"] >= LIKELY
    return network.select(kept)


def known_edges(network: Network) -> Flags:
    """For each edge, whether the run's prior listed it."""
    return np.asarray(network.columns.get("known", np.zeros(len(network))) == 1)


def sample_keys(study: Study) -> list[str]:
    """Checksums of each sample's name and of its values, by which to know it in another study."""
    return [f"{zlib.crc32(name.encode()):08x}" for name in study.samples] + value_keys(study)


def value_keys(study: Study) -> list[str]:
    """Checksums of the samples' values alone, since unrelated studies may share names."""
    return [f"{zlib.crc32(row.data):08x}" for row in np.ascontiguousarray(study.values)]


def likely_edges(network: Network) -> Network:
    """Empty, if the network has no probabilities."""
    if not has_probabilities(network):
        return network.top(0)
    return network.select(network.columns["probability"] >= LIKELY)


def has_probabilities(network: Network) -> bool:
    return "probability" in network.columns and network.columns["probability"].dtype.kind == "f"


def ranked_regulators(network: Network) -> pd.DataFrame:
    """Each regulator's numbers of targets, by sign (1, -1, 0). Ties go to the better edge."""
    counts = {
        sign: np.bincount(
            network.regulator[network.columns["sign"] == sign], minlength=len(network.genes)
        )
        for sign in (1, -1, 0)
    }
    table = pd.DataFrame(counts, index=list(network.genes)).iloc[pd.unique(network.regulator)]
    return table.iloc[np.argsort(-table.sum(axis=1).to_numpy(), kind="stable")]


def record_profiles(study: Study, network: Network) -> list[Profile]:
    """What a report needs of the data: the time courses of the top regulators' best targets."""
    if not study.courses:
        return []
    best = network.top(1000)
    first = np.sort(np.unique(best.regulator, return_index=True)[1])
    targets = pd.unique(np.concatenate([best.target[first], best.target]))[:RECORDED_TARGETS]
    leading, _ = leading_edges(network)
    return [_profile(study, network, leading, gene, PROFILED_REGULATORS, None) for gene in targets]


def profile(
    study: Study,
    network: Network,
    target: str,
    regulators: int = PROFILED_REGULATORS,
    course: str | None = None,
) -> Profile:
    """``target`` and its leading regulators, by default in the course where they move the most."""
    gene = _position(target, network.genes, "network")
    return _profile(study, network, leading_edges(network)[0], gene, regulators, course)


def _profile(
    study: Study, network: Network, leading: Network, gene: int, regulators: int, course: str | None
) -> Profile:
    source = leading if (leading.target == gene).any() else network
    edges = source.select(source.target == gene)
    measured = match_names([network.genes[at] for at in edges.regulator], study.genes) >= 0
    edges = edges.select(np.flatnonzero(measured)[:regulators])
    names = [network.genes[position] for position in [gene, *edges.regulator]]
    values = study.values[:, [_position(name, study.genes, "study") for name in names]]
    values = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
    courses = [c for c in study.courses if course in (None, c.name)]
    if not courses:
        known = some(c.name for c in study.courses) or "none, as its samples have no times"
        raise InputError(f"Give one of the study's time courses. It has {known}.")

    def movement(course: Course) -> float:
        """The product of the variances of the target and of its best regulator."""
        means = replicate_means(values[:, :2], course.samples)
        return float(mean_of((means - mean_of(means)) ** 2, empty=0).prod())

    signs = [0, *edges.columns["sign"].tolist()]

    def traced(course: Course, genes: int) -> Profile:
        stride = -(-len(course.times) // MOST_TIMES)
        means, counts, squares = summarise_replicates(values[:, :genes], course.samples[::stride])
        errors = np.sqrt(squares / np.where(counts > 1, counts * (counts - 1), np.nan))
        traces = [
            Trace(gene=name, sign=sign, mean=_plain(mean), error=_plain(error))
            for name, sign, mean, error in zip(names, signs, means.T, errors.T, strict=False)
        ]
        times = course.times[::stride].tolist()
        return Profile(course=course.name, time_unit=study.time_unit, times=times, traces=traces)

    found = traced(max(courses, key=movement), len(names))
    if len(conditions := _merged(courses)) > 1:
        chosen = sorted(conditions, key=movement, reverse=True)[:OVERLAID_CONDITIONS]
        chosen.sort(key=lambda course: course.name)
        found["conditions"] = [traced(each, 1 + OVERLAID_REGULATORS) for each in chosen]
    return found


def _merged(courses: list[Course]) -> list[Course]:
    """One course for each condition, whose series become its replicates."""
    points: dict[str, dict[float, set[int]]] = {}
    for course in courses:
        own = points.setdefault(course.condition or course.name, {})
        for time, rows in zip(course.times.tolist(), course.samples, strict=True):
            own.setdefault(time, set()).update(rows.tolist())
    return [
        Course(name, name, np.array(times), tuple(np.array(sorted(own[time])) for time in times))
        for name, own in points.items()
        for times in [sorted(own)]
    ]


def _position(name: str, genes: tuple[str, ...], holder: str) -> int:
    position = genes.index(name) if name in genes else int(match_names([name], genes)[0])
    if position < 0:
        raise InputError(f"The {holder} has no gene named {name}. It has {some(genes)}.")
    return position


def _plain(values: Floats) -> list[float | None]:
    return [round(value, 3) if np.isfinite(value) else None for value in values.tolist()]
