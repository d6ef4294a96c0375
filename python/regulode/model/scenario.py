"""What to simulate: a first state, and what is done to which genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.model.evidence import Observed
from regulode.model.fitted import FittedSystem
from regulode.model.kinetics import Stimuli, common_stimuli
from regulode.study.model import KNOCKDOWN, OVEREXPRESSION
from regulode.study.names import match_names, some
from regulode.types import Floats, Indices

Genes = str | Iterable[str]
"""Names, or one string of names with commas between them."""
Changes = Genes | Mapping[str, float]
"""`Genes`, each with an optional factor (``"A=0.2,B"``), or factors by name."""
Start = str | Mapping[str, float] | pd.Series | pd.DataFrame | None

STEADY = "steady"


@dataclass(frozen=True, eq=False)
class Scenario:
    start: Floats
    factors: Floats
    """The factor on each gene's production."""
    settle_first: bool = False
    """Whether the unperturbed system comes to rest from `start` before time 0."""
    courses: Sequence[int] = ()
    """The stimuli that these courses share act."""

    def stimuli(self, by_course: Sequence[Stimuli]) -> Stimuli:
        """Pick the stimuli that act, from those of each course in the model or in a refit."""
        return common_stimuli([by_course[course] for course in self.courses if by_course])

    @classmethod
    def of(
        cls,
        model: FittedSystem,
        knockout: Genes = (),
        knockdown: Changes = (),
        overexpress: Changes = (),
        course: str | Observed | None = None,
        start: Start = None,
    ) -> Self:
        lowered = _factors(knockdown, KNOCKDOWN, model.genes)
        raised = _factors(overexpress, OVEREXPRESSION, model.genes)
        for name, factor in lowered:
            require(0 <= factor <= 1, f"The knockdown of {name}", "from 0 to 1", factor)
        for name, factor in raised:
            require(1 <= factor < np.inf, f"The over-expression of {name}", "at least 1", factor)
        changes = [(name, 0.0) for name in listed(knockout, model.genes)] + lowered + raised
        chosen: dict[int, float] = {}
        found = positions([name for name, _ in changes], model.genes).tolist()
        for position, (name, factor) in zip(found, changes, strict=True):
            if chosen.setdefault(position, factor) != factor:
                raise InputError(f"{name} is perturbed in two ways. Keep one of them.")
        number = None if course is None else _course_number(model, course)
        own = {} if number is None else model.courses[number].factors
        factors = np.array([own.get(gene, 1.0) for gene in model.genes])
        factors[list(chosen)] = list(chosen.values())
        first = model.start if number is None else model.courses[number].start
        by_default = range(len(model.courses)) if start is None else ()
        courses = by_default if number is None else (number,)
        return cls(_first_state(model, first, start), factors, isinstance(start, str), courses)


def listed(names: Genes, known: Sequence[str] = ()) -> list[str]:
    """The names in a list, or in one string. A known name is never split at its commas."""
    if not isinstance(names, str):
        return [str(name) for name in names]
    return [names] if names in known else [n.strip() for n in names.split(",") if n.strip()]


def positions(
    names: Sequence[str], genes: Sequence[str], holder: str = "model", remark: str = ""
) -> Indices:
    """Where each name is in ``genes``. Refuses a name that is not there."""
    found = match_names(names, genes)
    absent = [name for name, position in zip(names, found, strict=True) if position < 0]
    if absent:
        close = get_close_matches(min(absent), genes)
        hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {some(genes)}."
        raise InputError(f"The {holder} has no gene named {some(absent)}. {hint}{remark}")
    return found


def _course_number(model: FittedSystem, course: str | Observed) -> int:
    """Find a course by its name, or else the first course of that condition."""
    if isinstance(course, Observed):
        return model.courses.index(course)
    names = [each.name for each in model.courses]
    for labels in names, [each.condition for each in model.courses]:
        if (found := match_names([str(course)], labels)[0]) >= 0:
            return labels.index(labels[found])
    raise InputError(
        f"The model has no course named {course!r}. It has {some(names, 10) or 'none'}."
    )


def _factors(changes: Changes, default: float, genes: Sequence[str]) -> list[tuple[str, float]]:
    if isinstance(changes, Mapping):
        return [(name, float(factor)) for name, factor in changes.items()]
    return [_factor(entry, default, genes) for entry in listed(changes, genes)]


def _factor(entry: str, default: float, genes: Sequence[str]) -> tuple[str, float]:
    name, equals, factor = entry.rpartition("=")
    if entry in genes or not equals:
        return entry, default
    try:
        return name.strip(), float(factor)
    except ValueError:
        raise InputError(f"In {entry!r}, write a number after the '=', as in GAL4=0.2.") from None


def _first_state(model: FittedSystem, usual: Floats, start: Start) -> Floats:
    if start is None or isinstance(start, str):
        require(start in (None, STEADY), "start", f"{STEADY!r} or levels by gene", start)
        return usual
    if isinstance(start, pd.DataFrame):
        start = start.iloc[-1]
    levels = {
        str(name): level for name, level in start.items() if name != "time" or name in model.genes
    }
    for name, level in levels.items():
        require(0 <= level < np.inf, f"The starting level of {name}", "at least 0", float(level))
    state = usual.copy()
    state[positions([*levels], model.genes)] = list(levels.values())
    return state
