"""Plots of a network: its best edges, and its regulators."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.legend_handler import HandlerPatch
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from regulode.errors import require
from regulode.highlights import leading_edges, ranked_regulators
from regulode.io.edges import EdgeSource
from regulode.io.networks import read_network
from regulode.plot import style
from regulode.plot.layout import arrange

EDGES_DRAWN, MOST_EDGES = 40, 200
PADDING = 0.3
"""Around a name in its box, in font sizes."""
BEND = 16
"""In points: what keeps apart the two edges between a pair of genes."""
_HEADS = {1: "-|>", -1: "-[,widthB=0.38,lengthB=0", 0: "->"}


def network(edges: EdgeSource, top: int | None = None, *, ax: Axes | None = None) -> Axes:
    """The ``top`` edges; by default the leading ones, up to 40.

    An arrow activates, a bar represses, and a wider line has a higher score. Regulators are in
    dark boxes.
    """
    require(top is None or 1 <= top <= MOST_EDGES, "top", f"from 1 to {MOST_EDGES}", top)
    whole = read_network(edges)
    drawn = whole.top(top) if top else leading_edges(whole)[0].top(EDGES_DRAWN)
    ax = style.prepare(ax, style.WIDE)
    if not len(drawn):
        return style.say(ax, "No edges")
    genes = sorted(drawn.connected.tolist(), key=drawn.genes.__getitem__)
    node = {gene: i for i, gene in enumerate(genes)}
    ends = [(node[r], node[t]) for r, t in zip(drawn.regulator, drawn.target, strict=True)]
    names = [style.plain(drawn.genes[gene]) for gene in genes]
    font = FontProperties(size=style.SMALL)
    widths = [text_to_path.get_text_width_height_descent(name, font, False)[0] for name in names]
    boxes = np.array([(width, style.SMALL) for width in widths]) + 2 * PADDING * style.SMALL
    room = np.array(ax.get_window_extent().size) * 72 / ax.figure.dpi
    centres, scale = arrange(np.array(ends), boxes, room)

    labels = []
    for gene, name, centre in zip(genes, names, centres, strict=True):
        face, ink = ("#3b4451", "white") if gene in drawn.regulator else (style.PALE, style.INK)
        box = {"boxstyle": f"round,pad={PADDING}", "fc": face, "ec": "#9aa0a8", "lw": 0.5 * scale}
        placed: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False, "zorder": 2}
        labels.append(ax.text(*centre, name, size=style.SMALL * scale, c=ink, bbox=box, **placed))
    scores, signs = drawn.columns["score"], drawn.columns["sign"].tolist()
    strengths = (scores - min(scores.min(), 0)) / (np.ptp([*scores, 0]) or 1)
    for (start, end), sign, strength in zip(ends, signs, strengths, strict=True):
        bend = BEND / np.hypot(*(centres[end] - centres[start])) if (end, start) in ends else 0
        arrow = _arrow(centres[start], centres[end], sign, scale, 0.5 + strength)
        arrow.set_patchA(labels[start].get_bbox_patch())
        arrow.set_patchB(labels[end].get_bbox_patch())
        arrow.set_connectionstyle("arc3", rad=bend * scale)
        # Above the labels, whose boxes get their places only when they are drawn.
        ax.add_artist(arrow).set(zorder=3, clip_on=False, in_layout=False)
    ax.set(xlim=(0, room[0]), ylim=(room[1], 0))
    ax.set_axis_off()
    if any(signs):
        _explain_signs(ax, [sign for sign in _HEADS if sign in signs])
    return ax


def _arrow(start: Any, end: Any, sign: int, scale: float, width: float) -> FancyArrowPatch:
    return FancyArrowPatch(
        start,
        end,
        shrinkA=0,
        shrinkB=(3.5 if sign < 0 else 1.5) * scale,
        arrowstyle=_HEADS[sign],
        mutation_scale=9 * scale,
        color=style.SIGN_COLOURS[sign],
        linewidth=width * scale,
        joinstyle="miter",
    )


def _explain_signs(ax: Axes, signs: list[int]) -> None:
    keys = {_arrow((0, 0), (1, 0), sign, 1, 1.3): sign for sign in signs}

    def draw(orig_handle: FancyArrowPatch, width: float, height: float, **_: Any) -> Patch:
        return _arrow((0, height / 2), (width + 2, height / 2), keys[orig_handle], 1, 1.3)

    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
    handlers = {FancyArrowPatch: HandlerPatch(draw)}
    words = [style.SIGN_WORDS[sign] for sign in signs]
    style.legend(ax, list(keys), words, handler_map=handlers, **place)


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
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 3, "borderaxespad": 0}
        style.legend(ax, bars, [style.SIGN_WORDS[sign] for sign in signs], **place)
    return style.describe(ax, f"Targets among the {which}", "")
