"""A model's fit, drawn beside the data that it was fitted to."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from regulode.errors import InputError, require
from regulode.model import Model
from regulode.model.scenario import Genes, listed, positions
from regulode.plot import style
from regulode.study.means import mean_of
from regulode.study.names import some
from regulode.types import Indices

GENES_DRAWN = 4
MOST_GENES = 36
_GAP = 0.3
"""The room between two panels, as a share of one."""


def trajectories(
    model: Model, genes: Genes = (), *, course: str | None = None, ax: Axes | None = None
) -> Axes:
    """Observed levels (points) and the model's (lines), with all genes simulated together.

    Each gene has a panel, and each course keeps its colour in every panel and every call. By
    default these are the four genes that vary the most, in the first six courses. The panels of
    several genes are the ``child_axes`` of the result.
    """
    numbers = [i for i, each in enumerate(model.courses) if course in (None, each.name)]
    if not numbers:
        known = some(each.name for each in model.courses) or "none"
        raise InputError(f"Give one of the time courses that the model keeps. It has {known}.")
    chosen = _genes(model, genes)
    ax = style.prepare(ax, style.PANEL if len(chosen) == 1 else style.WIDE)
    panels = [ax] if len(chosen) == 1 else _panels(ax, len(chosen))
    keys, names = [], []
    for number in numbers[: len(style.SERIES)]:
        observed, turn = model.courses[number], number % len(style.SERIES)
        fitted, colour = model.replay(observed).to_numpy(), style.SERIES[turn]
        for gene, panel in zip(chosen, panels, strict=True):
            panel.plot(fitted[:, 0], fitted[:, 1 + gene], color=colour, lw=1.2)
            points = observed.times, observed.levels[:, gene], style.MARKERS[turn]
            key = panel.plot(*points, color=colour, ms=3.5, mec="white", mew=0.3, zorder=3)
        keys += key
        names.append(style.plain(observed.name))
    for gene, panel in zip(chosen, panels, strict=True):
        panel.set_ylim(bottom=0)
        panel.set_title(style.plain(model.genes[gene]), fontsize=style.TEXT, loc="left", pad=3)
    style.legend(ax, keys, names)
    ax.set_xlabel(style.time_label(model.time_unit), fontsize=style.TEXT)
    ax.set_ylabel("Level: data (points) and model (lines)", fontsize=style.TEXT)
    return ax


def _genes(model: Model, genes: Genes) -> Indices:
    if names := listed(genes, model.genes):
        require(
            len(names) <= MOST_GENES, "The number of genes", f"at most {MOST_GENES}", len(names)
        )
        return positions(names, model.genes)
    levels = np.vstack([course.levels for course in model.courses])
    relative = levels / np.fmax(mean_of(levels), np.finfo(float).tiny)
    return np.argsort(-mean_of((relative - 1) ** 2, 0), kind="stable")[:GENES_DRAWN]


def _panels(ax: Axes, count: int) -> list[Axes]:
    """Fill ``ax`` with a grid of panels, and keep only its labels."""
    ax.spines[:].set_visible(False)
    ax.set(xticks=[], yticks=[])
    ax.xaxis.labelpad, ax.yaxis.labelpad = 18, 32
    columns = int(np.ceil(np.sqrt(count)))
    rows = -(-count // columns)
    width, height = (1 / (n + (n - 1) * _GAP) for n in (columns, rows))
    panels = []
    for row, column in (divmod(place, columns) for place in range(count)):
        corner = column * width * (1 + _GAP), 1 - height - row * height * (1 + _GAP)
        panel = style.prepare(ax.inset_axes((*corner, width, height)))
        panel.yaxis.set_major_locator(MaxNLocator(3))
        panel.tick_params(labelbottom=row * columns + column + columns >= count)
        panels.append(panel)
    return panels
