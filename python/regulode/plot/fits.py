"""A model's fit, drawn beside the data that it was fitted to."""

import numpy as np
from matplotlib.axes import Axes

from regulode.errors import InputError
from regulode.model import Model
from regulode.model.scenario import Genes
from regulode.plot import style
from regulode.plot.courses import _chosen
from regulode.study.names import some


def trajectories(
    model: Model, genes: Genes = (), *, course: str | None = None, ax: Axes | None = None
) -> Axes:
    """Observed levels (points) and the model's (lines), with all genes simulated together.

    By default, the four genes that vary the most in the first course. Several genes are each
    divided by their mean, so that they can share an axis.
    """
    observed = next((c for c in model.courses if course in (None, c.name)), None)
    if observed is None:
        known = some(c.name for c in model.courses) or "none"
        raise InputError(f"Give one of the time courses that the model keeps. It has {known}.")
    fitted = model.replay(observed).to_numpy()
    levels = np.ma.masked_invalid(observed.levels)
    means = np.ma.masked_less_equal(levels.mean(axis=0), 0)
    chosen = _chosen(model, genes, (levels.std(axis=0) / means).filled(0))
    ax = style.prepare(ax)
    keys = []
    for gene, (colour, marker, _) in zip(chosen, style.series_styles(), strict=False):
        unit = means.filled(1)[gene] if len(chosen) > 1 else 1
        ax.plot(fitted[:, 0], fitted[:, 1 + gene] / unit, color=colour, lw=1.4)
        points = observed.times, observed.levels[:, gene] / unit
        keys += ax.plot(*points, marker, color=colour, ms=4, mec="white", mew=0.4, zorder=3)
    style.legend(ax, keys, [style.plain(model.genes[gene]) for gene in chosen])
    ax.set_ylim(bottom=0)
    level = "Level / its observed mean" if len(chosen) > 1 else "Level"
    title = f"Data (points) and model (lines): {style.plain(observed.name)}"
    return style.describe(ax, style.time_label(model.time_unit), level, title)
