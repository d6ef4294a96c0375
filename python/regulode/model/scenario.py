"""What to simulate: a first state, and what is done to which genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from regulode.arrays import Floats, Indices
from regulode.errors import InputError, require
from regulode.model.evidence import Observed

if TYPE_CHECKING:
    from regulode.model.ssystem import SSystem

Genes = str | Iterable[str]
"""Names, or one string of names with commas between them."""
Changes = Genes | Mapping[str, float]
"""`Genes`, each with an optional factor (``"A=0.2,B"``), or factors by name."""
Start = str | Mapping[str, float] | pd.Series | pd.DataFrame | None

KNOCKDOWN = 0.5
OVEREXPRESSION = 2.0
STEADY = "steady"


@dataclass(frozen=True, eq=False)
class Scenario:
    start: Floats
    factors: Floats
    """On each gene's production."""
    settle_first: bool = False
    """Whether the unperturbed system comes to rest from `start` before time 0."""

    @classmethod
    def of(
        cls,
        model: "SSystem",
        knockout: Genes = (),
        knockdown: Changes = (),
        overexpress: Changes = (),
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
        factors = np.ones(len(model.genes))
        factors[list(chosen)] = list(chosen.values())
        return cls(_first_state(model, start), factors, isinstance(start, str) and start == STEADY)

    @classmethod
    def of_course(cls, model: "SSystem", course: Observed) -> Self:
        return cls(course.start, np.array([course.factors.get(gene, 1.0) for gene in model.genes]))


def listed(names: Genes, known: Sequence[str] = ()) -> list[str]:
    """The names in a list, or in one string. A known name is never split at its commas."""
    if not isinstance(names, str):
        return [str(name) for name in names]
    return [names] if names in known else [n.strip() for n in names.split(",") if n.strip()]


def positions(names: Sequence[str], genes: Sequence[str], holder: str = "model") -> Indices:
    """Where each name is in ``genes``. Refuses a name that is not there."""
    index = {gene: position for position, gene in enumerate(genes)}
    found = np.array([index.get(name, -1) for name in names], dtype=int)
    absent = [name for name, position in zip(names, found, strict=True) if position < 0]
    if absent:
        close = get_close_matches(absent[0], genes)
        hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {_some(genes)}."
        raise InputError(f"The {holder} has no gene named {_some(absent)}. {hint}")
    return found


def _some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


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


def _first_state(model: "SSystem", start: Start) -> Floats:
    if start is None:
        return model.start
    if isinstance(start, str):
        states = {course.name: course.start for course in model.courses} | {STEADY: model.start}
        if start not in states:
            raise InputError(
                f"The model has no starting state named {start!r}. It has {_some([*states], 20)}."
            )
        return states[start]
    if isinstance(start, pd.DataFrame):
        start = start.iloc[-1]
    levels = {
        str(name): level for name, level in start.items() if name != "time" or name in model.genes
    }
    for name, level in levels.items():
        require(0 <= level < np.inf, f"The starting level of {name}", "at least 0", float(level))
    state = model.start.copy()
    state[positions([*levels], model.genes)] = list(levels.values())
    return state
