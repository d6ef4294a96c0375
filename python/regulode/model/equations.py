"""A model as text for people."""

from collections.abc import Sequence

import numpy as np

from regulode.model.fitted import FittedSystem
from regulode.model.kinetics import Stimulus
from regulode.model.reliability import headline
from regulode.study.names import counted
from regulode.types import Floats

MOST_SHOWN = 30
MOST_COURSES = 4
MOST_STIMULI = 4


def equation(model: FittedSystem, gene: int) -> str:
    kinetics = model.kinetics
    made = _power_law(kinetics.alpha[gene], kinetics.g[gene], model.genes)
    if np.isfinite(kinetics.ceiling[gene]):
        made = f"saturate({made}, {kinetics.ceiling[gene]:.3g})"
    if kinetics.basal[gene]:
        made = f"{kinetics.basal[gene]:.3g} + {made}"
    lost = _power_law(kinetics.beta[gene], kinetics.h[gene], model.genes)
    return f"d{model.genes[gene]}/dt = {made} - {lost}"


def summary(model: FittedSystem) -> str:
    """Give the verdict, the equations with each gene's fit, and the errors of the whole."""
    unit = f", time in {model.time_unit}" if model.time_unit else ""
    size = counted(len(model.genes), "gene") + " and " + counted(len(model.edges), "regulation")
    lines = [f"S-System of {size}{unit}"]
    if model.quality is not None or model.validation is not None:
        lines.insert(0, headline(model.validation))
    verdicts = None if model.validation is None else model.validation.genes["verdict"]
    shared = model.shared_stimuli
    shown = range(min(len(model.genes), MOST_SHOWN))
    if model.quality is not None:
        lines.append(f"{'verdict':>11} " * (verdicts is not None) + f"{'error':>7} {'R2':>5}")
    for gene in shown:
        fit = ""
        if model.quality is not None:
            row = model.quality.iloc[gene]
            fit = f"{row['error']:7.1%} {row['r2']:5.2f}"
        if verdicts is not None:
            fit = f"{verdicts.iloc[gene]:>11} {fit}"
        lines.append(f"{fit}  {equation(model, gene)}")
    if len(shown) < len(model.genes):
        lines.append(f"  and {len(model.genes) - len(shown):,} more genes")
    if np.isfinite(model.kinetics.ceiling[: len(shown)]).any():
        lines.append("  where saturate(P, ceiling) = P / (1 + P / ceiling)")
    for course in model.courses[:MOST_COURSES]:
        if own := [each for each in course.stimuli if each not in shared]:
            lines.append(f"Stimuli in {course.name}: {_stimuli(own, model.genes)}")
    if shared:
        lines.append(f"Stimuli in every course: {_stimuli(shared, model.genes)}")
    if model.quality is not None:
        alone = np.sqrt((model.quality["error"] ** 2).mean())
        coupled = model.coupled_error
        together = "the simulation diverges" if coupled is None else f"{coupled:.1%}"
        lines.append(f"Error of each gene alone: {alone:.1%}. All genes together: {together}.")
    for name, row in () if model.held_out is None else model.held_out.iterrows():
        error = "no prediction, as the model diverges or never comes to rest"
        if np.isfinite(row["error"]):
            error = f"error {row['error']:.1%}"
        lines.append(
            f"Held out {name}: {error}. Predicting no change: {row['no_change_error']:.1%}."
        )
    return "\n".join(lines)


def _stimuli(stimuli: Sequence[Stimulus], genes: tuple[str, ...]) -> str:
    parts = [
        f"{genes[gene]} x{factor:.3g}" + f" until {until:g}" * bool(until < np.inf)
        for gene, factor, until in stimuli[:MOST_STIMULI]
    ]
    return ", ".join(parts) + f" and {len(stimuli) - len(parts):,} more" * (
        len(stimuli) > len(parts)
    )


def _power_law(rate: float, orders: Floats, genes: tuple[str, ...]) -> str:
    powers = (f"{genes[j]}^{orders[j]:.3g}" for j in np.flatnonzero(orders))
    return " * ".join([f"{rate:.3g}", *powers])
