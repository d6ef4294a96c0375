"""What is settled before a method runs: its record, its options and its seed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, Generic, TypeVar, get_args, get_type_hints

import numpy as np

from regulode import __version__
from regulode.api import reading
from regulode.errors import InputError, require
from regulode.methods import DEFAULT_SEED
from regulode.methods.interface import Method
from regulode.parallel import Job

Chosen = TypeVar("Chosen", bound=Method[Any])

_ACCEPTED: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool, np.bool_), "True or False"),
    int: ((Integral,), "a whole number"),
    float: ((Real,), "a number"),
    str: ((str,), "text"),
}


@dataclass(frozen=True)
class Plan(Generic[Chosen]):
    """A method and its settings, from the keywords of `infer` or `fit`."""

    method: Chosen
    settings: Any
    """An instance of ``method.options``."""
    seed: int
    inputs: dict[str, Any]
    """The keywords that are for `reading.ask`."""

    @staticmethod
    def of(
        methods: Mapping[str, Callable[[], Chosen]],
        name: str,
        seed: int | None,
        options: Mapping[str, Any],
        keywords: Iterable[str] = (),
    ) -> "Plan[Chosen]":
        """``keywords`` are the caller's other parameters, to suggest for a misspelled option."""
        known = isinstance(name, str) and name in methods
        require(known, "method", f"one of {', '.join(methods)}", name)
        seed = DEFAULT_SEED if seed is None else typed("seed", int, seed)
        require(0 <= seed < 2**63, "seed", "0 to 2^63 - 1", seed)
        method = methods[name]()
        inputs = {key: value for key, value in options.items() if key in reading.OPTIONS}
        own = {key: value for key, value in options.items() if key not in inputs}
        return Plan(method, _settings(method, own, keywords), seed, inputs)

    def job(self, command: str, data: object, *helpers: Method[Any]) -> Job:
        """All that decides the result. ``helpers`` are other methods that run in the same job."""
        revision = self.method.revision + sum(helper.revision - 1 for helper in helpers)
        return Job(f"{command} {self.method.name}", revision, data, self.seed, self.settings)

    def record(self, notes: Iterable[str], **options: object) -> dict[str, Any]:
        """How a result was made, as plain JSON values."""
        return {
            "version": __version__,
            "method": self.method.name,
            "seed": self.seed,
            "options": {**asdict(self.settings), **options},
            "notes": list(dict.fromkeys(notes)),
        }


def typed(name: str, kind: type, value: Any) -> Any:
    """``value`` as a plain ``kind``. Text is no switch, and a switch is no number."""
    accepted, expected = _ACCEPTED[kind]
    switch_for_number = kind is not bool and isinstance(value, bool)
    require(isinstance(value, accepted) and not switch_for_number, name, expected, value)
    return kind(value)


def _settings(method: Method[Any], given: Mapping[str, Any], keywords: Iterable[str]) -> Any:
    """The method's options, with the values in ``given`` that are not None."""
    hints = get_type_hints(method.options)
    known = {field.name: hints[field.name] for field in fields(method.options)}
    values = {}
    for name, value in given.items():
        if value is None:
            continue
        if name not in known:
            close = get_close_matches(name, [*known, *reading.OPTIONS, *keywords], 1, 0.75)
            raise InputError(
                f"{name} is not an option of the method {method.name}, whose options are "
                f"{', '.join(known)}." + (f" Did you mean {close[0]}?" if close else "")
            )
        kinds = [kind for kind in get_args(known[name]) or [known[name]] if kind in _ACCEPTED]
        values[name] = typed(name, kinds[0], value) if len(kinds) == 1 else value
    return method.options(**values)
