"""The top of a network, as boxes and signed arrows."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.legend_handler import HandlerPatch
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from regulode.errors import require
from regulode.highlights import known_edges, leading_edges, spread_edges
from regulode.io.networks.edges import EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.network import Network
from regulode.plot import style
from regulode.plot.placement import arrange
from regulode.types import Floats

EDGES_DRAWN = (40, 30, 22, 16, 10)
MOST_EDGES = 200
SMALLEST_FONT = 6
PADDING = 0.3
"""Around a name in its box, in font sizes."""
BEND = 14
"""In points: what keeps apart the two edges between a pair of genes."""
LEGEND_HEIGHT = 34
_HEADS = {1: "-|>", -1: "-[,widthB=0.38,lengthB=0", 0: "->"}


def network(edges: EdgeSource, top: int | None = None, *, ax: Axes | None = None) -> Axes:
    """The ``top`` edges; by default up to 40 leading ones, shared between several regulators.

    An arrow activates, a bar represses, and a wider line has a higher score. Regulators are in
    dark boxes. An edge that the prior already listed is pale and dashed.
    """
    require(top is None or 1 <= top <= MOST_EDGES, "top", f"from 1 to {MOST_EDGES}", top)
    pool = read_network(edges) if top else leading_edges(read_network(edges))[0]
    ax = style.prepare(ax, style.WIDE)
    if not len(pool):
        return style.say(ax, "No edges")
    ax.set_axis_off()
    room = _room(ax)
    for count in [top] if top else EDGES_DRAWN:
        drawn = pool.top(top) if top else spread_edges(pool, count)
        plan = _plan(drawn, room)
        if plan.scale * style.SMALL >= SMALLEST_FONT:
            break
    labels = [_label(ax, plan, node) for node in range(len(plan.names))]
    scores, signs = drawn.columns["score"], drawn.columns["sign"].tolist()
    strengths = (scores - min(scores.min(), 0)) / (np.ptp([*scores, 0]) or 1)
    known = known_edges(drawn)
    for (start, end), sign, strength, old in zip(plan.ends, signs, strengths, known, strict=True):
        arrow = _Arrow(labels[start], labels[end], **_look(sign, plan.scale, 0.5 + strength, old))
        if (end, start) in plan.ends:
            length = np.hypot(*(plan.centres[end] - plan.centres[start]))
            arrow.set_connectionstyle("arc3", rad=BEND * plan.scale / length)
        ax.add_artist(arrow).set(clip_on=False, in_layout=False)
    ax.set(xlim=(0, room[0]), ylim=(room[1], 0))
    best = np.array_equal(scores, pool.columns["score"][: len(drawn)])
    title = f"The best {len(drawn)} edges" if best else f"{len(drawn)} edges of the top regulators"
    _explain(ax, [sign for sign in _HEADS if sign in signs], any(known), title * (len(drawn) > 1))
    return ax


def _room(ax: Axes) -> Floats:
    """The size in points that the axes will have, once the figure has laid itself out."""
    figure = ax.figure.figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    size = np.array(ax.get_window_extent().size) * 72 / figure.dpi
    return np.asarray(np.maximum(size - [0, LEGEND_HEIGHT * bool(engine)], 1))


class _Plan(NamedTuple):
    names: list[str]
    ends: list[tuple[int, int]]
    boxes: Floats
    centres: Floats
    scale: float


def _plan(drawn: Network, room: Floats) -> _Plan:
    pairs = np.column_stack([drawn.regulator, drawn.target]).tolist()
    node = {gene: i for i, gene in enumerate(dict.fromkeys(np.ravel(pairs).tolist()))}
    ends = [(node[regulator], node[target]) for regulator, target in pairs]
    names = [style.plain(drawn.genes[gene]) for gene in node]
    font = FontProperties(size=style.SMALL)
    widths = [text_to_path.get_text_width_height_descent(name, font, False)[0] for name in names]
    boxes = np.array([(width, style.SMALL) for width in widths]) + 2 * PADDING * style.SMALL
    return _Plan(names, ends, boxes, *arrange(np.array(ends), boxes, room))


def _label(ax: Axes, plan: _Plan, node: int) -> Text:
    regulates = any(start == node for start, _ in plan.ends)
    face, ink = ("#3b4451", "white") if regulates else (style.PALE, style.INK)
    box = {"boxstyle": f"round,pad={PADDING}", "fc": face, "ec": "#9aa0a8", "lw": 0.5 * plan.scale}
    (x, y), size = plan.centres[node], style.SMALL * plan.scale
    return ax.text(
        x,
        y,
        plan.names[node],
        size=size,
        c=ink,
        bbox=box,
        ha="center",
        va="center",
        in_layout=False,
    )


def _look(sign: int, scale: float, width: float, known: bool = False) -> dict[str, Any]:
    return {
        "shrinkA": 0,
        "shrinkB": (3.5 if sign < 0 else 1.5) * scale,
        "arrowstyle": _HEADS[sign],
        "mutation_scale": 9 * scale,
        "color": style.SIGN_COLOURS[sign],
        "linewidth": width * scale,
        "joinstyle": "miter",
        "alpha": 0.45 if known else None,
        "linestyle": (0, (3.5, 1.2)) if known else "-",
    }


class _Arrow(FancyArrowPatch):
    """Joins the boxes of two labels wherever they end up, at any size of figure."""

    def __init__(self, start: Text, end: Text, **look: Any) -> None:
        self._labels = start, end
        boxes = start.get_bbox_patch(), end.get_bbox_patch()
        places = start.get_position(), end.get_position()
        super().__init__(*places, patchA=boxes[0], patchB=boxes[1], **look)

    def draw(self, renderer: RendererBase) -> None:
        """Aims at the near end of a long name, so as not to cross its neighbours."""
        for label in self._labels:
            label.update_bbox_position_size(renderer)
        boxes = [label.get_window_extent(renderer) for label in self._labels]
        ends = np.array([box.get_points().mean(axis=0) for box in boxes])
        reach = np.array([max(box.width - box.height, 0) / 2 for box in boxes])
        ends[:, 0] += np.clip((ends[::-1, 0] - ends[:, 0]) / 3, -reach, reach)
        self.set_positions(*self._labels[0].get_transform().inverted().transform(ends))
        super().draw(renderer)


def _explain(ax: Axes, signs: list[int], known: bool, title: str) -> None:
    looks = {Patch(): _look(sign, 1, 1.3) for sign in signs}
    texts = [style.SIGN_WORDS[sign] for sign in signs]
    for old, text in ((False, "new"), (True, "known")) if known else ():
        looks[Patch()] = _look(0, 1, 1.3, old) | {"arrowstyle": "-", "color": style.INK}
        texts.append(text)

    def key(orig_handle: Patch, width: float, height: float, **_: Any) -> Patch:
        return FancyArrowPatch((0, height / 2), (width + 2, height / 2), **looks[orig_handle])

    style.legend(
        ax,
        list(looks),
        texts,
        handler_map={Patch: HandlerPatch(key, update_func=lambda *_: None)},
        title=title or None,
        title_fontsize=style.SMALL,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=5,
    )
