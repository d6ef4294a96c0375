"""What a report takes from the record of a run, which may be old or edited by hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from regulode.highlights import Profile
from regulode.methods import METHODS
from regulode.methods.activity.result import Activity
from regulode.notes import note

MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What code raises when it is given JSON values of the wrong shape."""
MOST_NOTES, MOST_PROFILES = 200, 4
_NAMES = dict.fromkeys(("regulator", "condition"), str)
_SUMMARY = {**_NAMES, "direction": str, "against": str, "targets": int}
_SUMMARY |= dict.fromkeys(("strength", "peak", "peak_time", "onset", "q"), float)
_COURSES = _NAMES | dict.fromkeys(("time", "change", "low", "high"), float)

Part = TypeVar("Part")


@dataclass(frozen=True)
class RecordedActivity:
    result: Activity
    """Its leading regulators and conditions only, and no scores."""
    inferred: bool
    signed: bool
    regulators: int
    conditions: int
    significant: int | None


@dataclass
class RunRecord:
    """Each part of ``values`` that has its proper shape. The rest are named in `damaged`."""

    values: Mapping[str, Any]
    damaged: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.notes: list[str] = self._part(
            "notes", lambda lines: [*map(str, _listed(lines))][:MOST_NOTES], []
        )
        self.options: dict[str, Any] = self._part(
            "options", lambda options: dict(options.items()), {}
        )
        self.verdict: list[str] = self._part("validation", self._verdict, [])
        self.profiles: list[Profile] = self._part("profiles", _profiles, [])
        self.activity = self._part("activity", _activity, None)
        if self.damaged:
            note(f"Not shown, as the run's record is damaged there: {', '.join(self.damaged)}.")

    def _part(self, key: str, read: Callable[[Any], Part], absent: Part) -> Part:
        try:
            return absent if self.values.get(key) is None else read(self.values[key])
        except MALFORMED:
            self.damaged.append(key)
            return absent

    def _verdict(self, validation: Any) -> list[str]:
        """The sentences that the method itself makes of its numbers."""
        if (name := str(self.values.get("method"))) not in METHODS or not validation:
            return []
        return list(METHODS[name]().notes(self.values.get("findings", {}), dict(validation)))


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise TypeError
    return list(value)


def _profiles(profiles: Any) -> list[Profile]:
    """Only their titles are checked here. Any other fault shows when one is drawn."""
    chosen = _listed(profiles)[:MOST_PROFILES]
    if not all(isinstance(each["traces"][0]["gene"], str) for each in chosen):
        raise TypeError
    return chosen


def _activity(values: Any) -> RecordedActivity:
    summary, courses = (
        pd.DataFrame({name: _listed(values[key][name]) for name in types}).astype(types)
        for key, types in (("summary", _SUMMARY), ("courses", _COURSES))
    )
    if not len(summary):
        raise ValueError
    result = Activity(summary, pd.DataFrame(), pd.Series(), courses, str(values["time_unit"]))
    counts = int(values["regulators"]), int(values["conditions"])
    significant = None if values["significant"] is None else int(values["significant"])
    flags = bool(values["inferred"]), bool(values["signed"])
    return RecordedActivity(result, *flags, *counts, significant)
