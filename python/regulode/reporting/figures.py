"""The plots that a report's inputs allow, as SVG images inside the page."""

import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import NamedTuple

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from regulode import plot
from regulode.errors import InputError
from regulode.highlights import Profile
from regulode.methods.activity.result import Activity, leading
from regulode.model import Model, SimulationError
from regulode.model.reliability import verdict_on
from regulode.network import Network
from regulode.plot.courses import draw_conditions, draw_profile
from regulode.plot.curves import SQUARE
from regulode.plot.style import PANEL, WIDE
from regulode.reporting.run_record import MALFORMED, RunRecord
from regulode.scoring import Scores

KNOCKOUTS = 2
FEW_GENES = 12
HEAT_MAPS, REGULATORS_MAPPED, ACTIVITIES = 4, 15, 4
LOW, STRIP = (PANEL[0], 2.4), (9.6, 2.2)
_STYLE = {"svg.hashsalt": "", "axes.titley": 1.0}
"""A fixed place for titles spares measuring the axes again at each drawing."""


class Picture(NamedTuple):
    description: str
    address: str
    """A ``data:`` URL; empty if the plot could not be made, and then `description` says why."""
    caption: str = ""


def draw(
    network: Network, run: RunRecord, scores: Scores | None, model: Model | None
) -> dict[str, list[Picture]]:
    """The pictures of each section of the report."""
    size = PANEL if len(network.connected) <= FEW_GENES else (WIDE[0] + 1.5, WIDE[1])
    pictures = {
        "network": [_picture("The best edges", partial(plot.network, network), size)],
        "regulators": [_picture("Regulators by their targets", partial(plot.regulators, network))],
        "profiles": [_profile(data) for data in run.profiles],
    }
    if run.activity:
        pictures |= _activities(run.activity.result)
    if scores is not None:
        pictures["curves"] = [
            _picture("Precision and recall", partial(plot.precision_recall, scores), SQUARE),
            _picture("ROC curve", partial(plot.roc, scores), SQUARE),
        ]
    if model is not None:
        pictures["fits"] = [
            _picture("The model beside its data", partial(plot.trajectories, model), WIDE)
        ] * bool(model.courses)
        pictures["knockouts"] = [_knockout(model, gene) for gene in _influential(model)]
    return pictures


def _activities(result: Activity) -> dict[str, list[Picture]]:
    """A heat map for each of the first conditions, and the first regulators' courses."""
    summary, timed = result.summary, len(result.courses) > 0
    conditions = list(pd.unique(leading(summary)["condition"])[:HEAT_MAPS]) if timed else [None]
    height = 1.1 + 0.17 * min(summary["regulator"].nunique(), REGULATORS_MAPPED)
    size = (PANEL[0], height) if timed else (WIDE[0] + 1.5, height + 1.4)
    heat_map = partial(plot.activity_heatmap, result, top=REGULATORS_MAPPED)
    return {
        "heat_maps": [
            _recorded(f"Activities in {name or 'each condition'}", partial(heat_map, name), size)
            for name in conditions
        ],
        "activities": [
            _recorded(f"The activity of {name}", partial(plot.activity_course, result, name), LOW)
            for name in leading(summary, ACTIVITIES * timed)["regulator"]
        ],
    }


def _profile(data: Profile) -> Picture:
    """With several conditions, the target and each regulator get a panel in which they overlay."""
    description = f"{data['traces'][0]['gene']} and its regulators"
    if "conditions" not in data:
        return _recorded(description, partial(draw_profile, data))

    def paint(ax: Axes) -> Axes:
        count = len(data["conditions"][0]["traces"])
        figure = ax.figure
        ax.remove()
        for trace in range(count):
            ax = figure.add_subplot(1, count, trace + 1)
            draw_conditions(data["conditions"], trace, legend=trace == count - 1, ax=ax)
        return ax

    return _recorded(description, paint, STRIP)


def _knockout(model: Model, gene: str) -> Picture:
    """Draw a predicted knockout, with the verdicts on the genes that it shows."""
    drawn: list[str] = []

    def paint(ax: Axes) -> Axes:
        plot.knockout(model, [gene], ax=ax)
        drawn.extend(
            model.genes[int(str(line.get_gid()).removeprefix("gene-"))]
            for line in ax.lines
            if line.get_gid()
        )
        return ax

    picture = _picture(f"The knockout of {gene}", paint)
    return picture._replace(caption=verdict_on(model.validation, drawn))


def _influential(model: Model) -> list[str]:
    """Find the genes with the largest orders in others' equations, first in those that passed."""
    orders = np.abs(model.g - model.h)
    np.fill_diagonal(orders, 0)
    if model.validation is not None and model.validation.passed:
        orders[~np.isin(model.genes, model.validation.passed)] *= 1e-6
    reach = orders.sum(axis=0)
    return [model.genes[i] for i in np.argsort(-reach, kind="stable")[:KNOCKOUTS] if reach[i]]


def _picture(
    description: str,
    paint: Callable[..., Axes],
    size: tuple[float, float] = PANEL,
    *,
    recorded: bool = False,
) -> Picture:
    """Data that was ``recorded`` may have been edited by hand, and so may have any shape."""
    # A user's own style must not change the report, and a fixed salt gives the same file each time.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        layout = ConstrainedLayoutEngine()
        figure, image = Figure(size, 72, layout=layout), BytesIO()
        canvas = FigureCanvasSVG(figure)
        try:
            paint(ax=figure.subplots())
            # savefig would draw everything once more, only to lay it out.
            layout.execute(figure)
            figure.set_layout_engine("none")
            canvas.print_svg(image, metadata={"Date": None})  # type: ignore[no-untyped-call]
        except (SimulationError, InputError) as error:
            return Picture(f"{description} cannot be drawn. {error}", "")
        except MALFORMED:
            if not recorded:
                raise
            return Picture(f"{description} cannot be drawn, as the run's record is damaged.", "")
    return Picture(description, f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}")


_recorded = partial(_picture, recorded=True)
