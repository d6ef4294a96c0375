"""What is settled before a method runs: its options, and whether the job fits."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import psutil

from regulode.errors import InputError, require
from regulode.methods.tables import Cost

GIB = 2**30
_NUMBERS = {int: (Integral, "a whole number"), float: (Real, "a number")}


def method_options(kind: Any, method: str, given: Mapping[str, Any]) -> Any:
    """The options dataclass ``kind``, with the values in ``given`` that are not None."""
    known: dict[str, Any] = {field.name: field.type for field in fields(kind)}
    values = {}
    for name, value in given.items():
        if value is None:
            continue
        if name not in known:
            raise InputError(
                f"{name} is not an option of the method {method}, "
                f"whose options are {', '.join(known)}."
            )
        if known[name] in _NUMBERS:
            accepted, expected = _NUMBERS[known[name]]
            require(isinstance(value, accepted), name, expected, value)
            value = known[name](value)
        values[name] = value
    return kind(**values)


def check_seed(seed: int) -> None:
    require(isinstance(seed, Integral) and 0 <= seed < 2**63, "seed", "from 0 to 2^63 - 1", seed)


def check_memory(cost: Cost, remedy: str) -> None:
    """Refuse a job that needs more memory than is free."""
    free = psutil.virtual_memory().available
    if cost.bytes > free:
        raise InputError(
            f"This job needs about {cost.bytes / GIB:,.1f} GiB of memory, "
            f"and {free / GIB:,.1f} GiB are free. {remedy}"
        )
