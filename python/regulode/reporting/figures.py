"""The plots that a report's inputs allow, as SVG images inside the page."""

import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from regulode import plot
from regulode.errors import InputError
from regulode.model import Model, SimulationError
from regulode.network import Network
from regulode.plot.courses import draw_profile
from regulode.plot.curves import SQUARE
from regulode.plot.style import PANEL, WIDE
from regulode.scoring import Scores

COURSES, KNOCKOUTS = 2, 2
FEW_GENES = 12


class Picture(NamedTuple):
    description: str
    address: str
    """A ``data:`` URL; empty if the plot could not be made, and then `description` says why."""


def draw(network: Network, scores: Scores | None, model: Model | None) -> dict[str, list[Picture]]:
    """The pictures of each section of the report."""
    profiles = network.record.get("profiles", ())
    size = PANEL if len(network.connected) <= FEW_GENES else (WIDE[0] + 1.5, WIDE[1])
    pictures = {
        "network": [_picture("The best edges", partial(plot.network, network), size)],
        "regulators": [_picture("Regulators by their targets", partial(plot.regulators, network))],
        "profiles": [
            _picture(f"{data['traces'][0]['gene']} and its regulators", partial(draw_profile, data))
            for data in profiles
        ],
    }
    if scores is not None:
        pictures["curves"] = [
            _picture("Precision and recall", partial(plot.precision_recall, scores), SQUARE),
            _picture("ROC curve", partial(plot.roc, scores), SQUARE),
        ]
    if model is not None:
        pictures["fits"] = [
            _picture(f"The fit to {c.name}", partial(plot.trajectories, model, course=c.name))
            for c in model.courses[:COURSES]
        ]
        pictures["knockouts"] = [
            _picture(f"The knockout of {gene}", partial(plot.knockout, model, [gene]))
            for gene in _influential(model)
        ]
    return pictures


def _influential(model: Model) -> list[str]:
    """The genes with the largest orders in the equations of others."""
    orders = np.abs(model.g - model.h)
    np.fill_diagonal(orders, 0)
    reach = orders.sum(axis=0)
    return [model.genes[i] for i in np.argsort(-reach, kind="stable")[:KNOCKOUTS] if reach[i]]


def _picture(
    description: str, paint: Callable[..., Axes], size: tuple[float, float] = PANEL
) -> Picture:
    # A user's own style must not change the report, and a fixed salt gives the same file each time.
    with matplotlib.style.context(["default", {"svg.hashsalt": ""}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, image = Figure(size, layout="constrained"), BytesIO()
        try:
            paint(ax=figure.subplots())
        except (SimulationError, InputError) as error:
            return Picture(f"{description} cannot be drawn. {error}", "")
        figure.savefig(image, format="svg", metadata={"Date": None})
    return Picture(description, f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}")
