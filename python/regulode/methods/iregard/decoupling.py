"""One gene's decoupled problem, and the checks that a study can pose it."""

from dataclasses import dataclass

import numpy as np

from regulode._core import Control, DecoupledGene
from regulode.methods.iregard.iregard_options import IregardOptions
from regulode.methods.powerlaw import Prepared
from regulode.types import Floats, Indices

ALPHA, BETA, OWN_H, OWN_G, REGULATORS = range(5)
"""Positions in a vector of parameters. From `REGULATORS` on come all g and, for REGARD, all h."""


@dataclass(frozen=True, eq=False)
class GeneEquation:
    """A target with the stretches of the courses in which it can be followed."""

    gene: DecoupledGene
    stretches: tuple[tuple[int, int], ...]
    """For each, the course and the position of its first time."""

    def courses(
        self, prepared: Prepared, parameters: Floats, control: Control
    ) -> dict[int, Floats]:
        """By course, the rescaled levels that ``parameters`` give, from the stretch's start on."""
        values = np.array(self.gene.predict(parameters.tolist(), control))
        sizes = [len(prepared.times[course]) - first for course, first in self.stretches]
        parts = np.split(values, np.cumsum(sizes)[:-1])
        return {course: part for (course, _), part in zip(self.stretches, parts, strict=True)}


def stretches(prepared: Prepared, target: int) -> tuple[tuple[int, int], ...]:
    """A course counts from the target's first known value, if another follows.

    One in which the target is knocked out does not: its relative error there is all noise.
    """
    known = (np.flatnonzero(~np.isnan(logs[:, target])) for logs in prepared.logs)
    return tuple(
        (course, int(times[0]))
        for course, times in enumerate(known)
        if len(times) > 1 and prepared.doses[course, target] > 0
    )


def points_to_fit(prepared: Prepared, target: int) -> int:
    """The number of terms in the target's Eq. 2."""
    logs = (prepared.logs[course][:, target] for course, _ in stretches(prepared, target))
    return sum(int((~np.isnan(values)).sum()) - 1 for values in logs)


def pose(
    prepared: Prepared, target: int, regulators: Indices, options: IregardOptions
) -> GeneEquation:
    """``regulators`` must not include ``target``, whose own orders are always free."""
    spans = stretches(prepared, target)
    columns = [target, *regulators]
    logs = np.vstack([prepared.logs[course][first:, columns] for course, first in spans]).T
    gene = DecoupledGene(
        times=[prepared.times[course][first:].tolist() for course, first in spans],
        steps=options.steps,
        target=logs[0].tolist(),
        regulators=logs[1:].tolist(),
        dose=[prepared.doses[course, target] for course, _ in spans],
        regulated_degradation=options.regulated_degradation,
    )
    return GeneEquation(gene, spans)
