"""Plots over time: of the data, of a model's fit and of its predictions."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regulode.errors import require
from regulode.highlights import Profile, profile
from regulode.io.networks.edges import EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.model import Model
from regulode.model.scenario import Genes, Start, listed, positions
from regulode.network import Network
from regulode.plot import style
from regulode.study import Study
from regulode.types import Floats, Indices

GENES_DRAWN = 4
UNMOVED = 0.01
"""A log2 fold change too small to draw."""


def time_course(
    study: Study,
    edges: EdgeSource,
    target: str,
    *,
    regulators: int = 4,
    course: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """``target`` beside its best ``regulators``: means of replicates, with standard errors.

    ``course`` names a time course; by default it is the one in which they move the most.
    """
    require(regulators >= 0, "regulators", "at least 0", regulators)
    return draw_profile(profile(study, read_network(edges), target, regulators, course), ax=ax)


def draw_profile(data: Profile, *, ax: Axes | None = None) -> Axes:
    ax = style.prepare(ax)
    lines, texts, markers, times = [], [], cycle(style.MARKERS), data["times"]
    shades = {sign: cycle(colours) for sign, colours in style.SIGN_SHADES.items()}
    for i, trace in enumerate(data["traces"]):
        mean, error = np.array(trace["mean"], float), np.array(trace["error"], float)
        colour, marker = (next(shades[trace["sign"]]), next(markers)) if i else (style.INK, ".")
        seen, size = np.isfinite(mean), (3 if i else 8) * (len(times) <= 40)
        shape: dict[str, Any] = {
            "lw": 1.1 if i else 2.2,
            "marker": marker,
            "ms": size,
            "zorder": 2 if i else 3,
        }
        lines += ax.plot(np.array(times)[seen], mean[seen], color=colour, **shape)
        ax.fill_between(times, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
        role = style.SIGN_WORDS[trace["sign"]] if trace["sign"] else "regulator" if i else "target"
        texts.append(f"{style.plain(trace['gene'])}\n{role}")
    style.legend(ax, lines, texts)
    title = f"{style.plain(data['traces'][0]['gene'])} in {style.plain(data['course'], 36)}"
    return style.describe(ax, style.time_label(data["time_unit"]), "Expression (z-score)", title)


def gene_course(study: Study, gene: str, *, ax: Axes | None = None) -> Axes:
    """One gene through time, with up to six conditions overlaid."""
    none = np.zeros(0, np.intp)
    alone = Network(study.genes, none, none, {"score": np.zeros(0), "sign": none})
    found = profile(study, alone, gene)
    return draw_conditions(found.get("conditions", [found]), 0, ax=ax)


def draw_conditions(
    conditions: list[Profile], trace: int, *, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """The gene at position ``trace`` of each profile."""
    ax, lines = style.prepare(ax), []
    for data, (colour, marker, dashes) in zip(conditions, style.series_styles(), strict=False):
        gene, times = data["traces"][trace], np.array(data["times"], float)
        mean, error = np.array(gene["mean"], float), np.array(gene["error"], float)
        seen, size = np.isfinite(mean), 3 * (len(times) <= 40)
        lines += ax.plot(times[seen], mean[seen], c=colour, ls=dashes, marker=marker, ms=size)
        ax.fill_between(times, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
    style.fit_times(ax, [np.array(data["times"], float) for data in conditions])
    if legend:
        style.legend(ax, lines, [style.plain(data["course"]) for data in conditions])
    role = style.SIGN_WORDS[gene["sign"]] + " it" if gene["sign"] else "its regulator"
    title = style.plain(gene["gene"]) + f" ({role})" * bool(trace)
    return style.describe(ax, style.time_label(data["time_unit"]), "Expression (z-score)", title)


def knockout(
    model: Model,
    knockout: Genes,
    genes: Genes = (),
    *,
    course: str | None = None,
    start: Start = None,
    until: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The predicted log2 fold change over time, against the same model left alone.

    By default, the four other genes that change the most. A model that was fitted with
    ``resamples`` gets bands. ``course``, ``start`` and ``until`` are as in `SSystem.simulate`.
    """
    removed = listed(knockout, model.genes)
    require(bool(removed), "knockout", "at least one gene", knockout)
    setting: dict[str, Any] = {"course": course, "start": start, "until": until}
    usual = model.simulate(**setting).to_numpy()
    times, usual = usual[:, 0], usual[:, 1:]
    floor = np.maximum(usual.max(axis=0) / 1024, np.finfo(float).tiny)

    def change(levels: Floats) -> Floats:
        return np.asarray(np.log2(np.maximum(levels, floor) / np.maximum(usual, floor)))

    effect = change(model.simulate(removed, **setting).to_numpy()[:, 1:])
    size = np.abs(effect).max(axis=0)
    size[positions(removed, model.genes)] = 0
    chosen = _chosen(model, genes, size * (size > UNMOVED))
    ax = style.prepare(ax)
    title = f"Predicted knockout of {style.plain(', '.join(removed), 36)}"
    if not len(chosen):
        return style.say(ax, f"{title}:\nno other gene changes")
    chosen = chosen[np.argsort(-effect[-1, chosen], kind="stable")]
    bounds = []
    if model.resamples:
        bands = model.bands(removed, **setting)
        bounds = [change(bands[end].to_numpy().reshape(usual.shape)) for end in ("low", "high")]
    ax.axhline(0, color=style.GREY, lw=0.6)
    lines = []
    for gene, (colour, _, dashes) in zip(chosen, style.series_styles(), strict=False):
        lines += ax.plot(
            times, effect[:, gene], color=colour, ls=dashes, lw=1.6, gid=f"gene-{gene}"
        )
        if bounds:
            low, high = (bound[:, gene] for bound in bounds)
            ax.fill_between(times, low, high, color=colour, alpha=0.15, lw=0)
    ax.set_xlim(times[0], times[-1])
    style.legend(ax, lines, [style.plain(model.genes[gene]) for gene in chosen])
    return style.describe(
        ax, style.time_label(model.time_unit), "log\N{SUBSCRIPT TWO} fold change", title
    )


def _chosen(model: Model, genes: Genes, interest: Floats) -> Indices:
    if names := listed(genes, model.genes):
        return positions(names, model.genes)
    return np.argsort(-interest, kind="stable")[: min(GENES_DRAWN, np.count_nonzero(interest))]
