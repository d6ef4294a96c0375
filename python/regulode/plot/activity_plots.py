"""Regulators' activities: a heat map in order of onset, and courses with conditions overlaid."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from regulode.errors import InputError, require
from regulode.io.atomic import FilePath, atomic_write
from regulode.methods.activity.result import SIGNIFICANT, Activity, leading
from regulode.plot import style
from regulode.study.names import match_names, some

_COLOURS = LinearSegmentedColormap.from_list(
    "activity", ["#6b2f00", style.VERMILION, "white", style.BLUE, "#00324e"]
)
_LETTERS_ACROSS, _MOST_STEADY, _COURSES_DRAWN = 48, 30, 6


def activity_heatmap(
    result: Activity, condition: str | None = None, top: int = 20, *, ax: Axes | None = None
) -> Axes:
    """The ``top`` regulators by time, in order of onset, in one ``condition``.

    By default it is the course with the strongest change. Regulators with q < 0.05 are chosen
    first, and are starred. A study without times is drawn by condition instead.
    """
    require(top >= 1, "top", "at least 1", top)
    summary, timed = result.summary, result.summary.dropna(subset="onset")
    ax = style.prepare(ax, (style.PANEL[0], 1.2 + 0.17 * min(top, summary["regulator"].nunique())))
    if not len(summary):
        return style.say(ax, "No times or conditions to compare")
    if condition is not None:
        condition = _named(condition, summary["condition"], "condition")
        timed = timed[timed["condition"] == condition]
    if len(timed):
        condition = leading(timed, 1)["condition"].iloc[0]
        rows = leading(timed[timed["condition"] == condition], top)
        rows = rows.sort_values("onset", kind="stable")
        courses = result.courses[result.courses["condition"] == condition]
        table = courses.pivot(index="regulator", columns="time", values="change")
        labels = [f"{time:.{'3g' if abs(time) < 100 else '0f'}}" for time in table.columns]
        below, width = style.time_label(result.time_unit), max(map(len, labels)) + 1
        step = -(-len(labels) * width // _LETTERS_ACROSS)
    else:
        steady = summary if condition is None else summary[summary["condition"] == condition]
        rows = leading(steady, top)
        order = pd.unique(pd.concat([rows, steady])["condition"])[:_MOST_STEADY]
        rows = rows.iloc[
            np.argsort(pd.Index(order).get_indexer(pd.Index(rows["condition"])), kind="stable")
        ]
        table = steady.pivot(index="regulator", columns="condition", values="peak")[order]
        labels, below, step = [style.plain(name) for name in order], "", 1
    values = table.loc[rows["regulator"]].to_numpy()
    limit = np.abs(values).max() or 1
    mesh = ax.pcolormesh(values, cmap=_COLOURS, vmin=-limit, vmax=limit)
    stars = np.where(rows["q"] < SIGNIFICANT, " *", "")
    names = [style.plain(name) + star for name, star in zip(rows["regulator"], stars, strict=True)]
    ax.set_yticks(np.arange(len(rows)) + 0.5, names)
    ax.set_xticks(np.arange(len(labels))[::step] + 0.5, labels[::step], rotation=0 if below else 90)
    ax.set_ylim(len(rows), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(mesh, ax=ax, aspect=30, shrink=0.8)
    bar.set_label("Change in activity" + f" (* q < {SIGNIFICANT})" * any(stars), size=style.SMALL)
    bar.ax.tick_params(labelsize=style.SMALL, length=2)
    return style.describe(ax, below, "", style.plain(condition or "", 40))


def activity_course(
    result: Activity,
    regulator: str,
    conditions: Sequence[str] | str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """One regulator's smooth course and 95% band in each of ``conditions``.

    By default these are the six in which it changes the most.
    """
    if not len(result.courses):
        raise InputError("These activities have no times. Draw them with activity_heatmap.")
    regulator = _named(regulator, result.courses["regulator"], "regulator")
    own = result.courses[result.courses["regulator"] == regulator]
    if conditions is None:
        sizes = own["change"].abs().groupby(own["condition"]).max()
        conditions = sorted(sizes.nlargest(len(style.SERIES)).index)
    listed = [conditions] if isinstance(conditions, str) else conditions
    chosen = [_named(name, own["condition"], "time course") for name in listed]
    ax = style.prepare(ax)
    ax.axhline(0, color=style.GREY, lw=0.6)
    lines = []
    for condition, (colour, marker, dashes) in zip(chosen, style.series_styles(), strict=False):
        course = own[own["condition"] == condition]
        times, size = course["time"], 3 * (len(course) <= 30)
        lines += ax.plot(times, course["change"], c=colour, ls=dashes, marker=marker, ms=size)
        ax.fill_between(times, course["low"], course["high"], color=colour, alpha=0.15, lw=0)
    style.fit_times(ax, [own["time"][own["condition"] == name].to_numpy() for name in chosen])
    if chosen != ["all"]:
        style.legend(ax, lines, [style.plain(name) for name in chosen])
    time = style.time_label(result.time_unit)
    return style.describe(ax, time, "Change in activity", style.plain(regulator))


def save_overview(result: Activity, path: FilePath) -> None:
    """Heat maps of the three strongest conditions, above the strongest regulators' courses."""
    timed = result.summary.dropna(subset="onset")
    conditions = list(pd.unique(leading(timed)["condition"])[:3]) or [None]
    regulators = leading(timed, _COURSES_DRAWN)["regulator"]
    rows = -(-len(regulators) // 3)
    figure = Figure(figsize=(13 if rows else 8, 4.6 + 2.5 * rows), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=[4.6, 2.5 * rows or 0.01])
    parts = [figure.add_subfigure(grid[row]) for row in range(2)]
    for number, condition in enumerate(conditions, 1):
        activity_heatmap(result, condition, ax=parts[0].add_subplot(1, len(conditions), number))
    for number, regulator in enumerate(regulators, 1):
        activity_course(result, regulator, ax=parts[1].add_subplot(rows, 3, number))
    with atomic_write(path) as file:
        figure.savefig(file, format=Path(path).suffix.lower()[1:], dpi=150)


def _named(name: str, column: "pd.Series[str]", role: str) -> str:
    names = list(pd.unique(column))
    if (position := match_names([name], names)[0]) < 0:
        raise InputError(f"The activities have no {role} named {name}. They have {some(names, 6)}.")
    return str(names[position])
