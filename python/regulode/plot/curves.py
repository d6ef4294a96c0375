"""Precision-recall and ROC curves."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes

from regulode.errors import require
from regulode.plot import style
from regulode.scoring import Scores
from regulode.types import Floats

Judged = Scores | Mapping[str, Scores]
"""The result of `score`, or several results by the names of their methods."""

SQUARE = (3.4, 3.5)


def precision_recall(scores: Judged, *, ax: Axes | None = None) -> Axes:
    """Precision against recall, in steps whose area is the average precision."""

    def steps(one: Scores) -> tuple[Floats, Floats]:
        curves = one.curves()
        recall, precision = curves["recall"].to_numpy(), curves["precision"].to_numpy()
        found = np.diff(recall, prepend=0) > 0
        return np.repeat(np.r_[0, recall[found]], 2)[1:-1], np.repeat(precision[found], 2)

    named = _by_name(scores)
    chance = next(iter(named.values())).chance
    ax = _draw(ax, named, steps, "aupr", (chance, chance), chance)
    return style.describe(ax, "Recall", "Precision")


def roc(scores: Judged, *, ax: Axes | None = None) -> Axes:
    """The share of true edges found against the share of false pairs."""

    def line(one: Scores) -> tuple[Floats, Floats]:
        curves = one.curves()
        return np.r_[0, curves["false_positive_rate"]], np.r_[0, curves["recall"]]

    ax = _draw(ax, _by_name(scores), line, "auroc", (0, 1), 0.5)
    return style.describe(ax, "False positive rate", "True positive rate")


def _by_name(scores: Judged) -> Mapping[str, Scores]:
    named = {"": scores} if isinstance(scores, Scores) else scores
    chances = {one.chance for one in named.values()}
    require(len(chances) == 1, "the chance level", "the same for all curves", sorted(chances))
    return named


def _draw(
    ax: Axes | None,
    named: Mapping[str, Scores],
    curve: Callable[[Scores], tuple[Floats, Floats]],
    figure: str,
    chance_line: tuple[float, float],
    chance: float,
) -> Axes:
    ax = style.prepare(ax, SQUARE)
    lines, texts = [], []
    for (name, one), (colour, _, dashes) in zip(named.items(), style.series_styles(), strict=False):
        lines += ax.plot(*curve(one), color=colour, ls=dashes, lw=1.5, zorder=3)
        texts.append(f"{style.plain(name)} {figure.upper()} {one[figure]:#.3g}".strip())
    lines += ax.plot((0, 1), chance_line, color=style.GREY, ls=(0, (3, 3)), lw=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    style.legend(ax, lines, [*texts, f"chance {chance:.3g}"], **style.ABOVE, ncols=2)
    return ax
