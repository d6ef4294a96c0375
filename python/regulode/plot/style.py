"""What all plots share. Colours are Okabe and Ito's, and never the only cue for a line or arrow."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from regulode.types import Floats

INK, GREY, PALE = "#222222", "#808080", "#f2f2f2"
BLUE, VERMILION = "#0072b2", "#d55e00"
GREEN, PINK, ORANGE, SKY = "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
SERIES = (BLUE, VERMILION, GREEN, PINK, ORANGE, SKY)
MARKERS = "osD^vP"
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2)), (0, (2.5, 2.5)))

SIGN_COLOURS = {1: BLUE, -1: VERMILION, 0: GREY}
SIGN_SHADES = {1: (BLUE, GREEN, SKY), -1: (VERMILION, ORANGE, PINK), 0: SERIES}
"""For several lines of one sign."""
SIGN_WORDS = {1: "activates", -1: "represses", 0: "sign unknown"}

TEXT, SMALL = 9, 8
PANEL, WIDE = (4.6, 3.1), (7.0, 4.8)
"""Figure sizes in inches."""
LONGEST_NAME = 24
ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
"""The place of a legend above its axes."""


def prepare(ax: Axes | None, size: tuple[float, float] = PANEL) -> Axes:
    """Style ``ax``, or new axes, and leave matplotlib's global settings alone."""
    if ax is None:
        from matplotlib.pyplot import subplots

        _, ax = subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL, length=3)
    return ax


def describe(ax: Axes, x: str, y: str, title: str = "") -> Axes:
    ax.set_xlabel(x, fontsize=TEXT)
    ax.set_ylabel(y, fontsize=TEXT)
    ax.set_title(title, fontsize=TEXT, loc="left")
    return ax


def legend(ax: Axes, handles: Sequence[Artist], texts: Sequence[str], **options: Any) -> None:
    """By default to the right of the axes, where it hides no data."""
    options = options or {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    # Matplotlib would skip a label that starts with an underscore, so the texts are set afterwards.
    box = ax.legend(handles, ["."] * len(handles), frameon=False, fontsize=SMALL, **options)
    for label, text in zip(box.get_texts(), texts, strict=True):
        label.set_text(text)


def plain(name: str, longest: int = LONGEST_NAME) -> str:
    """A user's name as text that fits, and that is not taken for mathematics."""
    name = "".join(character if character.isprintable() else " " for character in name)
    if len(name) > longest:
        name = name[: longest // 2] + "\N{HORIZONTAL ELLIPSIS}" + name[1 - longest // 2 :]
    return name.replace("$", r"\$")


def time_label(unit: str) -> str:
    if unit == "pseudotime":
        return "Pseudotime"
    return f"Time ({plain(unit)})" if unit else "Time"


def fit_times(ax: Axes, courses: Sequence[Floats]) -> None:
    """Make time logarithmic if a course of days would squeeze one of minutes out of sight."""
    ends = [times.max() for times in courses]
    if ends and min(times.min() for times in courses) >= 0 and 0 < 20 * min(ends) < max(ends):
        ax.set_xscale("symlog", linthresh=10 ** math.floor(math.log10(min(ends) / 2)), linscale=0.5)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set_xlim(0, 1.3 * max(ends))


def series_styles() -> "cycle[tuple[str, str, Any]]":
    """A colour, a marker and a dash pattern for each line."""
    return cycle(zip(SERIES, MARKERS, DASHES, strict=True))


def say(ax: Axes, text: str) -> Axes:
    """In place of a plot that would be empty."""
    ax.text(0.5, 0.5, text, ha="center", va="center", fontsize=TEXT, transform=ax.transAxes)
    ax.set_axis_off()
    return ax
