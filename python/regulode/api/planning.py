"""What is settled before a method runs: its options, and whether the job fits."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType
from typing import Any, Self

import psutil

from regulode import __version__
from regulode.api import reading
from regulode.errors import InputError, require
from regulode.methods import DEFAULT_SEED
from regulode.methods.tables import Cost

GIB = 2**30
_NUMBERS = {int: (Integral, "a whole number"), float: (Real, "a number")}


@dataclass(frozen=True)
class Plan:
    """A method and its settings, from the keywords of `infer` or `fit`."""

    method: str
    module: ModuleType
    settings: Any
    """The method's dataclass of options."""
    seed: int
    inputs: dict[str, Any]
    """The keywords that are for `reading.ask`."""

    @classmethod
    def of(
        cls,
        methods: Mapping[str, tuple[str, str]],
        method: str,
        seed: int | None,
        options: Mapping[str, Any],
    ) -> Self:
        require(method in methods, "method", f"one of {', '.join(methods)}", method)
        seed = DEFAULT_SEED if seed is None else seed
        require(isinstance(seed, Integral) and 0 <= seed < 2**63, "seed", "0 to 2^63 - 1", seed)
        home, options_class = methods[method]
        module = import_module(f"regulode.methods.{home}")
        inputs = {name: value for name, value in options.items() if name in reading.OPTIONS}
        own = {name: value for name, value in options.items() if name not in inputs}
        settings = _settings(getattr(module, options_class), method, own)
        return cls(method, module, settings, int(seed), inputs)

    def job(self, command: str, data: object) -> dict[str, object]:
        """All that decides the result, for a checkpoint."""
        method = f"{command} {self.method}"
        return {"data": data, "method": method, "seed": self.seed, "options": self.settings}

    def record(self, notes: Iterable[str], **options: object) -> dict[str, Any]:
        """How a result was made, as plain JSON values."""
        return {
            "version": __version__,
            "method": self.method,
            "seed": self.seed,
            "options": {**asdict(self.settings), **options},
            "notes": list(dict.fromkeys(notes)),
        }


def _settings(kind: Any, method: str, given: Mapping[str, Any]) -> Any:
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


def check_memory(cost: Cost, remedy: str) -> None:
    """Refuse a job that needs more memory than is free."""
    free = psutil.virtual_memory().available
    if cost.bytes > free:
        raise InputError(
            f"This job needs about {cost.bytes / GIB:,.1f} GiB of memory, "
            f"and {free / GIB:,.1f} GiB are free. {remedy}"
        )
