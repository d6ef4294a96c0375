"""The regulators of a network, ranked."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from regulode.errors import require
from regulode.highlights import leading_edges, ranked_regulators
from regulode.io.networks.edges import EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.plot import style


def regulators(edges: EdgeSource, top: int = 15, *, ax: Axes | None = None) -> Axes:
    """The ``top`` regulators, by their number of targets among the leading edges."""
    require(top >= 1, "top", "at least 1", top)
    leading, which = leading_edges(read_network(edges))
    table = ranked_regulators(leading).head(top)
    ax = style.prepare(ax, (style.PANEL[0], 1 + 0.19 * max(len(table), 5)))
    if not len(table):
        return style.say(ax, "No edges")
    rows, left = np.arange(len(table)), table.cumsum(axis=1) - table
    signs = [sign for sign in style.SIGN_COLOURS if table[sign].any()]
    bars = [
        ax.barh(rows, table[s], 0.72, left[s], color=style.SIGN_COLOURS[s], ec="white", lw=0.5)[0]
        for s in signs
    ]
    ax.set_yticks(rows, [style.plain(name) for name in table.index])
    ax.set(ylim=(len(table) - 0.4, -0.6), xlim=(0, 1.03 * table.sum(axis=1).max()))
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if signs != [0]:
        style.legend(ax, bars, [style.SIGN_WORDS[sign] for sign in signs], **style.ABOVE, ncols=3)
    return style.describe(ax, f"Targets\namong the {which}", "")
