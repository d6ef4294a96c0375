"""Runs the search for every target through the shared runner."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from regulode._core import Control
from regulode.errors import InputError
from regulode.methods.iregard.decoupling import REGULATORS, points_to_fit, pose
from regulode.methods.iregard.iregard_options import IregardOptions
from regulode.methods.powerlaw import Prepared, prepare
from regulode.methods.tables import Cost
from regulode.notes import note
from regulode.parallel import Block, Result, Runner
from regulode.study import Question, Study, name_key
from regulode.types import Floats, Indices

MAX_REGULATORS = 200
"""For one target. The work grows with the square of this, and the search loses its way."""
LEAST_POINTS = 5
"""After each course's first: one more than the parameters of a gene with one regulator."""
MEMBERS_PER_PARAMETER = 5
SECONDS_PER_STEP = 1.5e-9


@dataclass(frozen=True, eq=False)
class Searches:
    """All that the searches need."""

    prepared: Prepared
    genes: tuple[str, ...]
    targets: Indices
    regulators: tuple[Indices, ...]
    """For each target its candidates, without itself."""
    options: IregardOptions
    seed: int


def cost(question: Question, options: IregardOptions) -> Cost:
    """The forecast for `infer`."""
    study, targets, regulators = question.study, len(question.targets), len(question.regulators)
    _check_candidates(regulators - int(np.isin(question.targets, question.regulators).all()))
    seconds = fit_seconds(study, regulators, options) * targets / len(study.genes)
    results = 8 * targets * options.runs * _width(regulators, options)
    return Cost(seconds, results + 4 * study.values.nbytes)


def fit_seconds(study: Study, candidates: int, options: IregardOptions) -> float:
    """The forecast for a search on every gene, each with this many candidates."""
    steps = options.steps * sum(len(course.times) - 1 for course in study.courses)
    generations = options.generations + options.refinement_generations
    trials = options.runs * generations * _population(_width(candidates, options), options)
    return len(study.genes) * trials * steps * SECONDS_PER_STEP


def plan(
    study: Study,
    targets: Indices,
    candidates: Sequence[Indices],
    options: IregardOptions,
    seed: int,
) -> Searches:
    """Refuse what the method cannot do, before any work."""
    regulators = tuple(c[c != target] for target, c in zip(targets, candidates, strict=True))
    _check_candidates(max(map(len, regulators)))
    prepared = prepare(study)
    points = [points_to_fit(prepared, target) for target in targets]
    if (fewest := min(points)) < LEAST_POINTS:
        name = study.genes[targets[points.index(fewest)]]
        who = "The study" if max(points) == fewest else name
        raise InputError(
            f"{who} has {fewest} time points to fit (after the first of each course), but an "
            f"S-System needs at least {LEAST_POINTS}. Add time points or courses"
            + (", or leave the gene out." if who == name else ".")
        )
    if missing := sum(int(np.isnan(logs).sum()) for logs in prepared.logs):
        note(f"{missing:,} missing values are skipped as targets, and interpolated as regulators.")
    if steady := int(np.isnan(study.times).sum()):
        note(f"iregard and regard fit time courses only: {steady:,} steady states are not used.")
    return Searches(prepared, study.genes, targets, regulators, options, seed)


def search(searches: Searches, runner: Runner) -> tuple[Floats, Floats]:
    """Targets x runs x parameters (rescaled, padded with zeros), and each run's Eq. 3."""
    names = [searches.genes[target] for target in searches.targets]
    result = runner.round("Evolving S-Systems", _search_block, searches, names, block_size=1)
    parameters, fitness = result["parameters"], result["fitness"]
    if (failed := np.flatnonzero(np.isinf(fitness).all(axis=1))).size:
        raise InputError(
            f"Every equation that was tried for {names[failed[0]]} blew up: its levels span too "
            "wide a range for the gaps between samples. Use more steps, or leave the gene out."
        )
    return parameters, fitness


def _search_block(searches: Searches, _: None, block: Block, control: Control) -> Result:
    options = searches.options
    width = _width(max(map(len, searches.regulators)), options)
    parameters = np.zeros((len(block), options.runs, width), np.float32)
    fitness = np.zeros((len(block), options.runs))
    for row, position in enumerate(block):
        target = searches.targets[position]
        gene = pose(searches.prepared, target, searches.regulators[position], options).gene
        settings = asdict(options) | {
            # With all of a genome as N, Eq. 3 would charge nothing for an edge.
            "genes": min(len(searches.genes), MAX_REGULATORS),
            "population": _population(gene.parameters, options),
        }
        for run in range(options.runs):
            key = name_key(f"{run}:{searches.genes[target]}")
            best = gene.evolve(
                settings=settings,
                seed=searches.seed,
                key=key,
                share=1 / options.runs,
                control=control,
            )
            parameters[row, run, : gene.parameters] = best["parameters"]
            fitness[row, run] = best["fitness"]
    return {"parameters": parameters, "fitness": fitness}


def _width(regulators: int, options: IregardOptions) -> int:
    return REGULATORS + regulators * (1 + options.regulated_degradation)


def _population(parameters: int, options: IregardOptions) -> int:
    return options.population or MEMBERS_PER_PARAMETER * parameters


def _check_candidates(count: int) -> None:
    if count > MAX_REGULATORS:
        raise InputError(
            f"iregard and regard take at most {MAX_REGULATORS} candidate regulators for a gene, "
            f"but there are {count:,}. Give a list of regulators (infer), or edges or fewer "
            "genes (fit), or use the default method."
        )
