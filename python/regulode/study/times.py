"""Times as people type them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from regulode.errors import InputError
from regulode.types import Floats

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "wk": 604_800}
SECONDS |= {"mo": 2_629_800, "y": 31_557_600}
_SPELLINGS = {
    "s": "s sec secs second seconds",
    "min": "m min mins minute minutes minuten minutos mpi '",
    "h": "h hr hrs hour hours stunden heures horas hpi hpf hpt hps hpa hpe hai hat",
    "d": "d day days tage jours dias dpi dpf dpt dpa dpc dpe dap dag dai das dat daf",
    "wk": "w wk wks week weeks wochen wpi wpa wpf",
    "mo": "mo month months",
    "y": "y yr yrs year years",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_NO_TIME = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "ss", "steady", "steady state"}
_START = {"baseline", "pre", "untreated", "control", "ctrl", "start", "before"}
_PREFIXES = {"", "t", "tp", "time", "timepoint", "time point", "time interval"}
_PREFIXES |= {"zt", "ct", "e", "p"}
_PREFIXES |= {"x"}  # R puts it before a heading that starts with a digit.

_AMOUNT = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_TYPED = re.compile(
    rf"([a-z ]*?)(?:(?<=[a-z])\.|[\s_=:]*)([-+]?)({_AMOUNT})[\s_-]*([a-z']*)\.?\s*(.*)"
)
_SINCE = re.compile(r"(?<=[a-z]) (post|after)\b[a-z -]*$")
DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\d\d?([./-])(\d\d?|[A-Za-z]{3})\1\d{4}")
CLOCK_TIME = re.compile(r"(\d\d?)(?::([0-5]\d)(?::00)?|(?= ?[ap]m)) ?([ap]m)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


class Typed(NamedTuple):
    amount: Fraction
    """Exact, so that 0.1 h and 6 min are one time."""
    unit: str = ""
    prefix: str = ""


def unit_of(word: str) -> str:
    """The short form of a unit of time, or empty text if the word is none."""
    return _UNITS.get(word, "")


def converted(times: Floats, unit: str, other: str) -> Floats:
    """Times in ``unit``, put in the ``other`` unit."""
    return times * SECONDS[unit] / SECONDS[other]


def parse_time(cell: str) -> Typed | None:
    """Read ``30``, ``30min``, ``day 2``, ``T10``, ``1h30`` or ``1:30`` (hours and minutes)."""
    cell = " ".join(normalize("NFKC", cell).lower().replace("\N{MINUS SIGN}", "-").split())
    cell = _SINCE.sub("", cell)
    if (half := CLOCK_TIME.fullmatch(cell)) and half[3]:
        cell = f"{int(half[1]) % 12 + 12 * (half[3] == 'pm')}:{half[2] or '00'}"
    if clock := _CLOCK.fullmatch(cell):
        days, hours, minutes, seconds = (Fraction(part or 0) for part in clock.groups())
        return Typed(24 * days + hours + minutes / 60 + seconds / 3600, "h")
    if len(cell) > 40 or not (found := _TYPED.fullmatch(cell)):
        return None
    prefix, sign, digits, suffix, rest = found.groups()
    # M3 is the third month, where 3m is mostly minutes.
    unit = unit_of(suffix) if suffix else unit_of("mo" if prefix == "m" else prefix)
    if (suffix and not unit) or not (prefix in _PREFIXES or unit_of(prefix)):
        return None
    if re.search(r"e[-+]?\d{3}", digits):
        return None
    amount = Fraction(digits.replace(",", "."))
    if rest:
        # 1h30 is a time, but 1h.2 and 1h 2 are replicates.
        more = parse_time(
            f"{rest}min" if re.search(r"[a-z] ?\d\d$", cell) and unit == "h" else rest
        )
        if not more or not unit or not 0 < SECONDS.get(more.unit, 0) < SECONDS[unit]:
            return None
        amount += more.amount * SECONDS[more.unit] / SECONDS[unit]
    return Typed(-amount if sign == "-" else amount, unit, "" if unit_of(prefix) else prefix)


def parse_times(cells: Sequence[str], unit: str, place: Callable[[int], str]) -> tuple[Floats, str]:
    """Numbers in one unit, with NaN for a steady state, and that unit if it is known.

    ``unit`` is that of bare numbers, and ``place`` says where a cell is, for messages.
    """

    def refuse(cell: str, cause: str) -> InputError:
        return InputError(f"{place(cells.index(cell))}: the time {cell!r} {cause}")

    distinct = [cell for cell in dict.fromkeys(cells) if cell.lower() not in _NO_TIME]
    typed = _dates(distinct) or {cell: found for cell in distinct if (found := parse_time(cell))}
    # In day-1, day-3 and day-7 the dash is no minus, as it is in D-1, D0 and D3.
    if all(re.match("[A-Za-z]+-", cell) for cell in typed):
        typed = {cell: found._replace(amount=abs(found.amount)) for cell, found in typed.items()}
    after_zero = bool(typed) and min(found.amount for found in typed.values()) > 0
    for cell in distinct:
        if cell not in typed:
            if not (after_zero and cell.lower() in _START):
                raise refuse(
                    cell,
                    "is not understood. Write it like 30, 30min, 2h, T10 or 2024-05-31, or leave "
                    "it empty for a steady state. For named stages, give --time-order A,B,C.",
                )
            typed[cell] = Typed(Fraction(0))

    if late := _before_midnight(typed):
        raise refuse(
            late,
            "may be a time of day before midnight, and others after it. "
            "Write the time since the start, like 90min or 23h.",
        )
    units = Counter(found.unit for found in set(typed.values()) if found.unit and found.amount)
    prefixes = {found.prefix for found in typed.values()}
    for cell, found in typed.items():
        if units and not unit and not found.unit and found.amount:
            raise refuse(cell, "has no unit, and other times do. Give each time its unit.")
        if found.prefix == "p" and "e" in prefixes:
            raise refuse(
                cell,
                "counts from birth, and others from conception. Add the day of birth and write "
                "numbers, or list the stages with --time-order, as in E18.5=18.5,P0=19.",
            )
        if cell.lower().endswith("m") and units.keys() & {"d", "wk", "y"} and "h" not in units:
            raise refuse(cell, "may be in minutes or months. Write min or mo.")
    unit = unit or min(units, key=lambda each: (-units[each], SECONDS[each]), default="")
    numbers = {
        cell: float(t.amount * SECONDS[t.unit] / SECONDS[unit] if t.unit and unit else t.amount)
        for cell, t in typed.items()
    }
    return np.array([numbers.get(cell, np.nan) for cell in cells], dtype=float), unit


def _before_midnight(typed: dict[str, Typed]) -> str:
    """Of times such as 22:00, 23:00, 0:00 and 1:00, the first after their gap of over 12 hours."""
    if not all(_CLOCK.fullmatch(cell) and found.amount < 24 for cell, found in typed.items()):
        return ""
    cells = sorted(typed, key=typed.__getitem__)
    return next((b for a, b in pairwise(cells) if typed[b].amount - typed[a].amount > 12), "")


def stage_times(
    cells: Sequence[str], stages: Mapping[str, float], place: Callable[[int], str]
) -> Floats:
    """The times of named stages, with NaN for a steady state."""
    known = {stage.casefold(): time for stage, time in stages.items()}
    for row, cell in enumerate(cells):
        if cell.casefold() not in known and cell.lower() not in _NO_TIME:
            raise InputError(f"{place(row)}: {cell!r} is not in --time-order. Add it in its place.")
    return np.array([known.get(cell.casefold(), np.nan) for cell in cells])


def _dates(cells: list[str]) -> dict[str, Typed]:
    """Dates as hours since the first, unless day and month could be either way round."""
    if not cells or not all(map(DATE.match, cells)):
        return {}
    readings = []
    for day_first in (False, True):
        with suppress(ValueError, TypeError):
            dates = {cell: _date(cell, day_first) for cell in cells}
            first = min(dates.values())
            seconds = {cell: (date - first).total_seconds() for cell, date in dates.items()}
            readings.append({c: Typed(Fraction(time) / 3600, "h") for c, time in seconds.items()})
    return readings[0] if readings and readings[0] == readings[-1] else {}


def _date(cell: str, day_first: bool) -> datetime:
    if re.search("[A-Za-z]{3}", cell):
        return datetime.strptime(re.sub("[./]", "-", cell), "%d-%b-%Y")
    if not (found := re.fullmatch(r"(\d\d?)[./-](\d\d?)[./-](\d{4})( \d\d?:\d\d)?", cell)):
        return datetime.fromisoformat(cell.replace("/", "-"))
    month, day = (found[2], found[1]) if day_first else (found[1], found[2])
    hour, minute = (found[4] or "0:0").split(":")
    return datetime(int(found[3]), int(month), int(day), int(hour), int(minute))
