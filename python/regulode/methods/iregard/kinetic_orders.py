"""From each gene's parameters to signed edges, or to a model."""

import numpy as np

from regulode._core import Control
from regulode.methods.iregard.decoupling import ALPHA, BETA, OWN_G, OWN_H, REGULATORS, pose
from regulode.methods.iregard.iregard_options import IregardOptions
from regulode.methods.iregard.searches import Searches, plan, search
from regulode.methods.tables import Inference
from regulode.model import Candidates, Fit, Kinetics
from regulode.parallel import Runner
from regulode.study import Question, Study
from regulode.types import Array, Floats


def infer(question: Question, options: IregardOptions, runner: Runner, seed: int) -> Inference:
    """An edge's score is the size of its kinetic order, as a mean over the runs.

    With several runs, ``frequency`` is the share of them that have the edge.
    """
    candidates = [question.regulators] * len(question.targets)
    searches = plan(question.study, question.targets, candidates, options, seed)
    parameters, _ = search(searches, runner)
    shape = len(searches.targets), len(question.regulators)
    size, effect, frequency = np.zeros((3, *shape), np.float32)
    for row, target in enumerate(searches.targets):
        g, h = _orders(searches, row, parameters[row])
        others = question.regulators != target
        size[row, others] = np.maximum(abs(g), abs(h)).mean(axis=0)
        effect[row, others] = (g - h).mean(axis=0)
        frequency[row, others] = ((g != 0) | (h != 0)).mean(axis=0)
    tables: dict[str, Array] = {"score": size, "sign": np.sign(effect).astype(np.int8)}
    return Inference(tables | {"frequency": frequency} if options.runs > 1 else tables)


def fit(
    study: Study, candidates: Candidates, options: IregardOptions, runner: Runner, seed: int
) -> Fit:
    """The S-System of each gene's fittest run."""
    genes = np.arange(len(study.genes))
    searches = plan(
        study, genes, [np.flatnonzero(row) for row in candidates.probability], options, seed
    )
    parameters, fitness = search(searches, runner)
    best = parameters[genes, fitness.argmin(axis=1)].astype(float)
    g, h = np.diag(best[:, OWN_G]), np.diag(best[:, OWN_H])
    for gene, regulators in enumerate(searches.regulators):
        g[gene, regulators], h[gene, regulators] = _orders(searches, gene, best[gene])
    prepared = searches.prepared
    kinetics = Kinetics(
        alpha=prepared.rate_in_study_units(best[:, ALPHA], g),
        beta=prepared.rate_in_study_units(best[:, BETA], h),
        g=g,
        h=h,
        floor=prepared.floor,
        unit=prepared.unit,
    )
    return Fit(kinetics, _decoupled_courses(searches, best))


def _orders(searches: Searches, position: int, parameters: Floats) -> tuple[Floats, Floats]:
    """The g and the h of one target's candidates, along the last axis."""
    count = len(searches.regulators[position])
    g = parameters[..., REGULATORS : REGULATORS + count]
    h = parameters[..., REGULATORS + count : REGULATORS + 2 * count]
    return g, h if searches.options.regulated_degradation else np.zeros_like(g)


def _decoupled_courses(searches: Searches, best: Floats) -> tuple[Floats, ...]:
    """Where a gene was not followed, it stays at its first known level, or else its typical one."""
    prepared, control = searches.prepared, Control(1)
    courses = []
    for logs in prepared.logs:
        first_known = logs[np.isnan(logs).argmin(axis=0), searches.targets]
        courses.append(np.tile(np.exp2(np.nan_to_num(first_known)), (len(logs), 1)))
    for gene, regulators in enumerate(searches.regulators):
        problem = pose(prepared, gene, regulators, searches.options)
        parameters = best[gene, : problem.gene.parameters]
        for course, levels in problem.courses(prepared, parameters, control).items():
            courses[course][-len(levels) :, gene] = levels
    return tuple(np.fmax(course, 0) * prepared.unit for course in courses)
