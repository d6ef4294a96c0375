"""Eq. 10: what knockouts and knockdowns say of each edge."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from regulode.study import Question, Study
from regulode.study.means import mean_of
from regulode.types import Floats, Indices

FEWEST_FOR_OWN_NULL = 20
"""A z-score across n experiments cannot exceed the root of n - 1. An incomplete set of fewer than
this is compared with wild type instead."""


@dataclass(frozen=True)
class Effects:
    """One kind of perturbation."""

    regulators: Indices
    """Positions in `Question.regulators`."""
    z: Floats
    """Targets x those regulators: above 0 where the regulator activates; NaN if unknown."""
    kind: str
    """``knockout``, ``knockdown`` or ``over-expression``."""
    against: str
    """The samples whose mean and spread the z-scores use."""


def perturbation_effects(question: Question, values: Floats) -> list[Effects]:
    """The z-scores of knockouts, of knockdowns and of over-expression, for those that there are."""
    study = question.study
    position = {study.genes[gene]: i for i, gene in enumerate(question.regulators)}
    values = values[:, question.targets]
    effects = []
    for kind, experiments in _single_perturbations(study, values).items():
        tested = [gene for gene in experiments if gene in position]
        if not tested:
            continue
        complete = len(experiments) >= len(study.genes) >= 5
        if complete or len(experiments) >= FEWEST_FOR_OWN_NULL:
            levels = np.array(list(experiments.values()))
            centre = mean_of(levels)
            spread = np.sqrt(mean_of((levels - centre) ** 2, empty=0))
            null = f"all {kind}s"
        else:
            centre, spread = _wild_type(study, values)
            null = "wild type"
        z = knockout_z(np.array([experiments[gene] for gene in tested]), centre, spread)
        direction = 1 if kind == "over-expression" else -1
        regulators = np.array([position[gene] for gene in tested])
        effects.append(Effects(regulators, direction * z.T, kind, null))
    return effects


def knockout_z(levels: Floats, centre: Floats, spread: Floats) -> Floats:
    """Eq. 10 before its absolute value, for experiments x targets."""
    return ((levels - centre) / np.where(spread > 0, spread, np.nan)).astype(np.float32)


def _single_perturbations(study: Study, values: Floats) -> dict[str, dict[str, Floats]]:
    """By kind and by gene, the mean levels of the samples in which only that gene is perturbed.

    A sample of a time course counts by its difference from wild type at the same time.
    """
    plain = np.array([not perturbations for perturbations in study.perturbations])
    levels: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    baseline = mean_of(values[_resting_samples(study)], empty=0)
    for sample, perturbations in enumerate(study.perturbations):
        if len(perturbations) != 1:
            continue
        level = values[sample]
        if np.isfinite(study.times[sample]):
            controls = plain & (study.times == study.times[sample])
            if not controls.any():
                continue
            level = level - mean_of(values[controls]) + baseline
        strength = perturbations[0].strength
        kind = "knockout" if strength == 0 else "knockdown" if strength < 1 else "over-expression"
        levels[kind][perturbations[0].gene].append(level)
    return {
        kind: {gene: mean_of(np.array(rows)) for gene, rows in genes.items()}
        for kind, genes in levels.items()
    }


def _resting_samples(study: Study) -> Indices:
    """The unperturbed steady states and first time points."""
    resting = np.isnan(study.times)
    for course in study.courses:
        resting[course.samples[0]] = True
    return np.flatnonzero(resting & [not p for p in study.perturbations])


def _wild_type(study: Study, values: Floats) -> tuple[Floats, Floats]:
    """The resting level of each target, and its spread among resting samples and replicates.

    Where those are too few, the steps of the time courses bound the noise from above.
    """
    resting = _resting_samples(study)
    groups = [resting, *(rows for c in study.courses for rows in c.samples[1:] if len(rows) > 1)]
    if sum(max(len(rows) - 1, 0) for rows in groups) < 3:
        for course in study.courses:
            groups += map(np.concatenate, zip(course.samples, course.samples[1:], strict=False))
    squares = sum(np.nansum((values[g] - mean_of(values[g], empty=0)) ** 2, axis=0) for g in groups)
    freedom = sum((np.isfinite(values[g]).sum(axis=0) - 1).clip(0) for g in groups)
    return mean_of(values[resting]), np.sqrt(squares / np.maximum(freedom, 1))
