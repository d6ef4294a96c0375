"""Choosing the times of samples, from all the columns that may give them."""

import re
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.design.clocks import WITH_TIMES, Clock, Evidence, read_clocks
from regulode.io.design.columns import BY_OPTION, Column, Sheet, with_role
from regulode.io.tables.headings import heading_key, words_of
from regulode.io.tables.read_options import NONE, ReadOptions
from regulode.study.names import some
from regulode.study.times import converted, parse_time
from regulode.types import Floats

_TIME_OF_DAY = re.compile(r"(zt|ct)[\s_-]?\d+([.,]\d+)?|\d\d?:\d\d(:\d\d)?", re.IGNORECASE)


def find_clock(sheet: Sheet, columns: list[Column], options: ReadOptions) -> Clock | None:
    """The times, if there are any. Other columns about time are left to be judged as labels."""
    clocks = [] if options.time_column == NONE else list(read_clocks(sheet, columns, options))
    chosen = _choose(sheet.table.name, clocks, options)
    if options.time_order is not None and chosen is None:
        raise InputError(
            f"{sheet.table.name} has none of the labels of --time-order. Check their spelling."
        )
    for column in with_role(columns, "time", "date", "unit"):
        if column.evidence not in (BY_OPTION, WITH_TIMES) and not (
            chosen and column is chosen.column
        ):
            if column.role != "time":
                column.settle("handling", "not the time of sampling")
            elif "age" in words_of(column.heading) and options.time_column != NONE:
                column.settle("trait", column.evidence)
            else:
                column.settle(None, "")
    return chosen


def _choose(source: str, clocks: list[Clock], options: ReadOptions) -> Clock | None:
    """The clock with the best evidence, once the others have had their say."""
    if options.time_order is not None:
        clocks = [clock for clock in clocks if not clock.question] or [
            clock
            for clock in clocks
            if set(map(str.casefold, clock.cells)) & set(map(str.casefold, options.stages))
        ]
    stated = [clock for clock in clocks if clock.evidence == Evidence.HEADING]
    # A column of times that was left empty says that there are none.
    if stated and not any(clock.column.levels for clock in stated):
        return stated[0]
    varying = [
        clock
        for clock in clocks
        if clock.varies and (clock.evidence < Evidence.SUSPICION or len(set(clock.cells)) > 2)
    ]
    if not varying:
        return next((clock for clock in stated if not clock.question), None)
    chosen, *others = sorted(
        varying, key=lambda clock: (clock.evidence, bool(clock.question), not clock.unit)
    )
    for other in others if chosen.evidence < Evidence.SUSPICION else ():
        if chosen.question or (other.question and np.isnan(other.times).all()):
            continue
        if merged := _day_and_hour(chosen, other, options) or _day_and_hour(other, chosen, options):
            for clock in (chosen, other):
                clock.column.evidence = clock.column.evidence if clock.rests else WITH_TIMES
                clock.column.role = clock.column.role if clock.rests else "time"
            chosen = merged
        elif other.evidence < Evidence.SUSPICION:
            chosen = _reconciled(source, chosen, other, others)
    return chosen


def _day_and_hour(day: Clock, hour: Clock, options: ReadOptions) -> Clock | None:
    """Day 2 at ZT6 is 30 hours after day 1 at ZT0."""
    dated = day.column.role == "date"
    if not (dated or day.unit == "d" or options.time_column) or np.isnan(day.times).all():
        return None
    days = converted(day.times, day.unit or "d", "h")
    days = days - np.nanmin(days)
    hours = converted(hour.times, hour.unit or "h", "h")
    if options.time_column:
        both = (
            day.unit != hour.unit
            and converted(np.ones(1), day.unit or "d", hour.unit or "h")[0] > 1
        )
        if not both and not (dated and hour.column.role != "date"):
            return None
    else:
        of_day = heading_key(hour.column.heading) in ("zt", "ct") or all(
            _TIME_OF_DAY.fullmatch(cell) for cell in hour.cells if cell
        )
        successive = (np.diff(np.unique(days[~np.isnan(days)])) == 24).all()
        elapsed = (
            any(":" in cell for cell in hour.cells)
            and np.nanmin(hours) == 0
            and np.nanmax(hours) < 12
        )
        if (
            not of_day
            or np.nanmax(hours) > 24
            or elapsed
            or not (successive or (_orders(days, hours) is None and ":" in hour.cells[0]))
        ):
            return None
    best = min(day, hour, key=lambda clock: clock.evidence)
    rests = best.rests
    if day.rests and hour.rests and day.column is hour.column:
        rests = [rest.replace(cell, " ") for rest, cell in zip(day.rests, hour.cells, strict=True)]
    return replace(
        best,
        times=days + hours,
        unit="h",
        question="",
        rests=rests,
        cells=[f"{t:g}" for t in days + hours],
    )


def _orders(fine: Floats, coarse: Floats) -> bool | None:
    """Whether later by one is never earlier by the other. None if one time has two of the other."""
    known = ~np.isnan(fine) & ~np.isnan(coarse)
    pairs = np.unique(np.column_stack([fine, coarse])[known], axis=0)
    return None if (np.diff(pairs[:, 0]) == 0).any() else bool((np.diff(pairs[:, 1]) >= 0).all())


def _reconciled(source: str, chosen: Clock, other: Clock, others: list[Clock]) -> Clock:
    """The better of two clocks if they tell one story, and else the first with a question."""
    forwards, backwards = _orders(chosen.times, other.times), _orders(other.times, chosen.times)
    headings = sorted({clock.column.heading or "sample" for clock in (chosen, other)})
    rival = other.evidence == chosen.evidence or (chosen.evidence, other.evidence) == (
        Evidence.VALUES,
        Evidence.AGE,
    )
    if forwards and backwards:
        complete = (
            np.isnan(other.times).sum() <= np.isnan(chosen.times).sum() and not other.question
        )
        if chosen.only_counts and other.unit and complete:
            return replace(
                other, evidence=chosen.evidence, rests=other.rests if chosen.rests else None
            )
        if not rival or other.only_counts or other.rests or _same_gaps(chosen, other):
            return chosen
    elif other.rests and not (rival and other.column is chosen.column):
        agreed = any(o.column is other.column and _orders(o.times, chosen.times) for o in others)
        if agreed or not (rows := _contradictions(chosen, other)):
            return chosen
        return replace(
            chosen,
            question=f"{source}: the times under {chosen.column.heading!r} contradict the labels "
            f"{some(other.column.labels[row] for row in rows)}. Correct the times, or give "
            f"--time-column {chosen.column.heading!r} if they are right.",
        )
    elif not rival or (forwards and chosen.unit != other.unit):
        return chosen
    elif backwards and chosen.unit != other.unit and not other.question:
        return other
    if len(headings) == 1:
        question = (
            f"the labels under {headings[0]!r} hold two times, such as {max(chosen.cells)} and "
            f"{max(other.cells)}. Give the times in a sample sheet."
        )
    else:
        question = (
            f"several columns of times: {some(headings)}. Name one with --time-column, "
            "or a day and an hour that add up, with a comma between them."
        )
    return replace(
        chosen,
        question=f"{source} has {question}" if len(headings) > 1 else f"{source}: {question}",
    )


def _same_gaps(one: Clock, other: Clock) -> bool:
    known = ~np.isnan(one.times) & ~np.isnan(other.times)
    gaps, others = (np.diff(np.unique(clock.times[known])) for clock in (one, other))
    ratios = gaps / (converted(others, other.unit, one.unit) if one.unit and other.unit else others)
    return bool(np.allclose(ratios, 1 if one.unit and other.unit else ratios[:1], rtol=0.05))


def _contradictions(stated: Clock, named: Clock) -> list[int]:
    """The rows at which labels that have the sheet's own times put them in another order."""
    typed = np.array(
        [float(t.amount) if (t := parse_time(cell)) else np.nan for cell in named.cells]
    )
    readings = [
        typed,
        converted(named.times, named.unit, stated.unit)
        if named.unit and stated.unit
        else named.times,
    ]
    known = ~np.isnan(stated.times) & ~np.isnan(typed)
    agrees = np.isclose(readings[0], stated.times) | np.isclose(readings[1], stated.times)
    shared = np.isin(stated.times, readings)[known].mean() if known.any() else 0
    if not known.any() or (
        agrees[known].mean() < 0.7 and (shared < 0.9 or len(set(typed[known])) < 3)
    ):
        return []
    wrong = known & ~agrees
    # All may agree as numbers, where 30min and 1h were typed as 30 and 1.
    return np.flatnonzero(wrong if wrong.any() else known & (typed != named.times)).tolist()
