"""Choosing the times of samples, from all the columns that may give them."""

import re
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.design.clocks import WITH_TIMES, Clock, Evidence, read_clocks
from regulode.io.design.columns import BY_OPTION, Column, Sheet, with_role
from regulode.io.design.conditions import splits
from regulode.io.tables.headings import is_time_of_day, words_of
from regulode.io.tables.read_options import NONE, ReadOptions
from regulode.study.names import some
from regulode.study.times import SECONDS, converted, parse_time

_TIME_OF_DAY = re.compile(r"(zt|ct)[\s_-]?[\d.,]+|\d\d?:[\d:]+|[\d:]+ ?[ap]m", re.IGNORECASE)


def find_clock(sheet: Sheet, columns: list[Column], options: ReadOptions) -> Clock | None:
    """The times, if there are any. Other columns about time are left to be judged as labels."""
    clocks = [] if options.time_column == NONE else list(read_clocks(sheet, columns, options))
    if options.time_order is not None:
        stages = set(map(str.casefold, options.stages))
        clocks = [c for c in clocks if not stages.isdisjoint(map(str.casefold, c.cells))]
        if not clocks:
            raise InputError(f"{sheet.table.name} has none of the labels of --time-order.")
    chosen = _choose(sheet.table.name, clocks, added=options.time_column is not None)
    for column in with_role(columns, "time", "date", "unit"):
        if (chosen and column is chosen.column) or column.evidence in (BY_OPTION, WITH_TIMES):
            column.role = "unit" if column.role == "unit" else "time"
        elif column.role != "time":
            column.settle("description", "not about the time of sampling")
        elif "age" in words_of(column.heading) and options.time_column != NONE:
            column.settle("trait", column.evidence)
        else:
            column.settle(None, "")
    return chosen


def _choose(source: str, clocks: list[Clock], added: bool) -> Clock | None:
    """The clock with the best evidence, once each of the others has had its say.

    With ``added`` the user has named the columns, and two of them add up.
    """
    stated = [clock for clock in clocks if clock.evidence == Evidence.HEADING]
    # A column of times that was left empty says that there are none.
    if stated and not any(clock.levels for clock in stated):
        return stated[0]
    varying = [clock for clock in clocks if clock.levels > 1]
    varying.sort(key=lambda clock: (clock.evidence, bool(clock.question), not clock.unit))
    # Two labels are too few to suspect a course.
    likely = [clock for clock in varying if clock.evidence < Evidence.SUSPICION or clock.levels > 2]
    if not likely:
        return next((clock for clock in stated if not clock.question), None)
    chosen, others = likely[0], [clock for clock in varying if clock is not likely[0]]
    for other in others:
        if chosen.question:
            break
        read, pairs = len(other.distinct) > 0, [(chosen, other), (other, chosen)]
        divides = splits(other.cells, list(map(str, chosen.times)))
        within_day = chosen.unit == "d" and is_time_of_day(other.column.heading)
        if read and (summed := [_sum(*pair) for pair in pairs if _add_up(*pair, added)]):
            chosen = summed[0]
        elif read and not (within_day and divides and other.distinct[-1] > 24):
            chosen = _reconciled(source, chosen, other, others)
        elif divides and (within_day or other.evidence == Evidence.HEADING):
            # Labels such as AM, evening or 0800 matter only if they divide the chosen times.
            chosen = _in_question(source, chosen, other)
    return chosen


def _add_up(day: Clock, hour: Clock, added: bool) -> bool:
    """Whether one clock gives the day and the other the time within it."""
    unit = "d" if day.column.role == "date" else day.unit
    if added:
        return hour.column.role != "date" and SECONDS[unit or "d"] > SECONDS[hour.unit or "h"]
    cells = set(hour.cells) - {""}
    of_day = is_time_of_day(hour.column.heading) or all(map(_TIME_OF_DAY.fullmatch, cells))
    by_clock = not any(cell[0].isalpha() for cell in cells) and hour.unit == "h"
    elapsed = by_clock and hour.distinct[0] == 0 and hour.distinct[-1] < 12
    if unit != "d" or not of_day or elapsed or hour.distinct[-1] > 24:
        return False
    # Circadian courses on days that lie apart are repeats of one another.
    return by_clock or bool((np.diff(converted(day.distinct, day.unit, "d")) == 1).all())


def _sum(day: Clock, hour: Clock) -> Clock:
    """Day 2 at ZT6 is 30 hours after day 1 at ZT0."""
    times = converted(day.times - day.distinct[0], day.unit or "d", "h")
    times += converted(hour.times, hour.unit or "h", "h")
    for clock in (day, hour):
        if not clock.rests or clock.column.role is None:
            clock.column.settle("time", WITH_TIMES)
    best = min(day, hour, key=lambda clock: clock.evidence)
    rests = best.rests
    if day.rests and day.column is hour.column:
        rests = [rest.replace(cell, " ") for rest, cell in zip(day.rests, hour.cells, strict=True)]
    cells = [f"{time:g}" for time in times]
    return replace(best, cells=cells, times=times, unit="h", question="", rests=rests)


def _reconciled(source: str, chosen: Clock, other: Clock, others: list[Clock]) -> Clock:
    """The better of two clocks if they tell one story, and else the first with a question."""
    forwards, backwards = _orders(chosen, other), _orders(other, chosen)
    suspected = other.evidence == Evidence.SUSPICION
    evidence = chosen.evidence, other.evidence
    rival = len(set(evidence)) == 1 or evidence == (Evidence.VALUES, Evidence.AGE)
    if forwards and backwards:
        if _same_gaps(chosen, other) or other.only_counts or other.column.role == "date":
            return chosen
        complete = np.isnan(other.times).sum() <= np.isnan(chosen.times).sum()
        if chosen.only_counts and complete:
            # The other has the real gaps, if it is about time at all.
            if not other.question:
                return replace(other, evidence=chosen.evidence, rests=chosen.rests and other.rests)
        elif not rival or other.rests:
            return chosen
    elif other.rests and not suspected and not (rival and other.column is chosen.column):
        agreed = any(clock.column is other.column and _orders(clock, chosen) for clock in others)
        if agreed or not (labels := _contradictions(chosen, other)):
            return chosen
        heading = chosen.column.name
        question = (
            f"{source}: the times under {heading!r} contradict the labels {some(labels)}. Correct "
            f"the times, or give --time-column {heading!r} if they are right."
        )
        return replace(chosen, question=question)
    elif not rival or (forwards and chosen.unit != other.unit):
        return chosen  # The other is weaker, or is the same time in a coarser unit.
    elif backwards and chosen.unit != other.unit and not other.question:
        return other
    return _in_question(source, chosen, other)


def _in_question(source: str, chosen: Clock, other: Clock) -> Clock:
    question = (
        f"{source} has several columns of times: {some([chosen.column.name, other.column.name])}. "
        "Name one with --time-column, or a day and an hour that add up, with a comma between them."
    )
    if chosen.column is other.column:
        question = (
            f"{source}: the labels under {chosen.column.name!r} hold two times, such as "
            f"{max(chosen.cells)} and {max(other.cells)}. Give the times in a sample sheet."
        )
    return replace(chosen, question=question)


def _orders(fine: Clock, coarse: Clock) -> bool:
    """Whether each time of one clock has one of the other, and later is never earlier."""
    pairs = np.column_stack([fine.times, coarse.times])
    steps = np.diff(np.unique(pairs[~np.isnan(pairs).any(axis=1)], axis=0), axis=0)
    return bool((steps[:, 0] > 0).all() and (steps[:, 1] >= 0).all())


def _same_gaps(one: Clock, other: Clock) -> bool:
    """Whether two clocks that agree in order differ only in their origin and their unit."""
    known = ~np.isnan(one.times + other.times)
    gaps, others = (np.diff(np.unique(clock.times[known])) for clock in (one, other))
    if one.unit and other.unit:
        return np.allclose(gaps, converted(others, other.unit, one.unit), rtol=0.05)
    return np.allclose(gaps / others, gaps[:1] / others[:1], rtol=0.05)


def _contradictions(stated: Clock, named: Clock) -> list[str]:
    """The labels that are out of step, where most labels repeat the times of the sheet."""
    typed = np.array([float(t.amount) if (t := parse_time(x)) else np.nan for x in named.cells])
    meant = named.times
    if named.unit and stated.unit:
        meant = converted(meant, named.unit, stated.unit)
    if not (known := ~np.isnan(stated.times + typed)).any():
        return []
    agrees = np.isclose(typed, stated.times) | np.isclose(meant, stated.times)
    shuffled = np.isin(stated.times[known], [typed, meant]).mean() >= 0.9 and named.levels > 2
    if agrees[known].mean() < 0.7 and not shuffled:
        return []
    # All may agree as numbers, where 30min and 1h were typed as 30 and 1.
    wrong = known & (typed != named.times if agrees[known].all() else ~agrees)
    return [named.column.labels[row] for row in np.flatnonzero(wrong)]
