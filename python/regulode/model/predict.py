"""A model's predictions as tables: trajectories, steady states, bands and the knockout screen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regulode._core import Control
from regulode.errors import InputError, require
from regulode.model.fitted import FittedSystem
from regulode.model.kinetics import Kinetics, SimulationError, Stimuli
from regulode.model.reliability import headline, verdict_on
from regulode.model.scenario import Genes, Scenario, listed, positions
from regulode.notes import note
from regulode.parallel import Block, Result, Runner
from regulode.study.names import some
from regulode.types import Flags, Floats, Indices

POINTS = 101
LEVEL = 0.9
MOST_VALUES = 50_000_000
_FAR = 10
_OUTCOMES = ("steady", "diverges", "oscillates", "drifts")
_LOWEST_SHARE = 2.0**-10
"""A gene counts as no lower than this share of its usual level, a log2 fold change of -10."""


def grid(
    model: FittedSystem, steady_state: bool, until: float | None, points: int
) -> Floats | None:
    """The times to report, or None for the steady state."""
    if steady_state:
        if until is not None:
            raise InputError("A steady state has no end time. Ask for one or the other.")
        return None
    until = model.duration if until is None else until
    most = MOST_VALUES // len(model.genes)
    require(0 < until < np.inf, "until", "a time above 0", until)
    require(2 <= points <= most, "points", f"from 2 to {most:,} for this model", points)
    return np.linspace(0, until, points)


def simulate(model: FittedSystem, scenario: Scenario, times: Floats | None) -> pd.DataFrame:
    table = pd.DataFrame(_levels(model, scenario, times), columns=list(model.genes))
    if times is not None:
        table.insert(0, "time", times, allow_duplicates=True)
    if model.validation is not None:
        table.attrs["verdict"] = model.validation.genes["verdict"].to_dict()
    return table


def bands(
    model: FittedSystem, scenario: Scenario, times: Floats | None, level: float
) -> pd.DataFrame:
    require(0 < level < 1, "level", "between 0 and 1", level)
    if not model.resamples:
        raise InputError(
            "Bands come from refits, and this model has none. Fit it with 30 resamples."
        )
    values = _levels(model, scenario, times)
    runs = []
    for refit in model.resamples:
        try:
            stimuli = scenario.stimuli(refit.stimuli)
            runs.append(_solve(refit.kinetics, stimuli, scenario, times))
        except SimulationError:
            continue
    failed = f"{len(model.resamples) - len(runs)} of {len(model.resamples)} refits"
    if 2 * len(runs) <= len(model.resamples):
        raise InputError(
            f"{failed} diverge or never come to rest, so the data does not bound this prediction. "
            "Try a milder perturbation or a shorter time."
        )
    if len(runs) < len(model.resamples):
        note(
            f"{failed} diverge or never come to rest. The bands leave them out, and are too narrow."
        )
    low, high = np.quantile(runs, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    table = pd.DataFrame({"gene": model.genes * len(values), "value": values.ravel()})
    # Refits err from the fit as the fit errs from the truth, which may thus lie on the other side.
    table["low"] = np.minimum(low, 2 * values - high).clip(0).ravel()
    table["high"] = np.maximum(high, 2 * values - low).ravel()
    if times is not None:
        table.insert(0, "time", np.repeat(times, len(model.genes)))
    if model.validation is not None:
        table["verdict"] = np.tile(model.validation.genes["verdict"], len(values))
    return table


def screen(
    model: FittedSystem, genes: Genes, scenario: Scenario, threads: int | None
) -> pd.DataFrame:
    chosen = positions(listed(genes, model.genes), model.genes)
    usual = _levels(model, scenario, None)[0]
    passed = np.isin(model.genes, [] if model.validation is None else model.validation.passed)
    data = model.kinetics, _stimuli(model, scenario), scenario.factors, usual, chosen, passed
    with Runner(threads) as runner:
        found = runner.round("Knockouts", _knock_out, data, model.genes, 16)
    outcomes = np.array(_OUTCOMES)[found["outcome"]]
    ranked = pd.DataFrame({"knockout": model.genes, "effect": found["effect"], "outcome": outcomes})
    changes = pd.DataFrame(found["changes"], columns=[model.genes[gene] for gene in chosen])
    if model.validation is not None:
        changes.insert(len(chosen), "validated", found["validated"], allow_duplicates=True)
    order = ranked.sort_values("effect", ascending=False, kind="stable").index
    return pd.concat([ranked, changes], axis=1).loc[order].reset_index(drop=True)


def _knock_out(
    data: tuple[Kinetics, Stimuli, Floats, Floats, Indices, Flags],
    _: None,
    block: Block,
    control: Control,
) -> Result:
    kinetics, stimuli, factors, usual, chosen, passed = data
    genes = np.arange(len(kinetics))
    lowest = _LOWEST_SHARE * np.where(usual > 0, usual, kinetics.unit)
    outcome, effect = np.zeros(len(block), dtype=np.int8), np.full(len(block), np.nan)
    validated = np.full(len(block), np.nan)
    changes = np.full((len(block), len(chosen)), np.nan)
    for row, gene in enumerate(block):
        try:
            levels = kinetics.steady_state(usual, factors * (genes != gene), stimuli, control)
        except SimulationError as error:
            outcome[row] = _OUTCOMES.index(error.kind)
        else:
            change = np.log2(np.maximum(levels, lowest) / np.maximum(usual, lowest)).round(6) + 0.0
            judged = np.setdiff1d(chosen if len(chosen) else genes, gene)
            others = change[judged]
            if others.any():
                validated[row] = np.round(others**2 @ passed[judged] / (others @ others), 6)
            effect[row] = np.sqrt(np.mean(others**2)) if len(others) else 0.0
            changes[row] = change[chosen]
        control.advance(1)
    return {"outcome": outcome, "effect": effect, "changes": changes, "validated": validated}


def _levels(model: FittedSystem, scenario: Scenario, times: Floats | None) -> Floats:
    try:
        return _solve(model.kinetics, _stimuli(model, scenario), scenario, times)
    except SimulationError as error:
        raise SimulationError(error.kind, error.gene, model.genes) from None


def _stimuli(model: FittedSystem, scenario: Scenario) -> Stimuli:
    return scenario.stimuli([course.stimuli for course in model.courses])


def _solve(
    kinetics: Kinetics, stimuli: Stimuli, scenario: Scenario, times: Floats | None
) -> Floats:
    start = kinetics.steady_state(scenario.start) if scenario.settle_first else scenario.start
    if times is None:
        return kinetics.steady_state(start, scenario.factors, stimuli)[None]
    return kinetics.trajectory(start, times, scenario.factors, stimuli)


def remarks(model: FittedSystem, table: pd.DataFrame, is_screen: bool) -> Iterator[str]:
    """Say how far a table from `simulate` or `screen` can be relied on."""
    yield headline(model.validation)
    tested = model.validation is not None and bool(model.validation.passed)
    if is_screen:
        if tested:
            yield "The column validated is the share of each effect that falls on those genes."
        return
    levels = table.to_numpy()[:, -len(model.genes) :]
    if tested:
        lowest = _LOWEST_SHARE * model.kinetics.unit
        moves = abs(np.log((levels + lowest) / (model.start + lowest))).max(axis=0)
        moves[~levels.any(axis=0)] = 0
        most_moved = [model.genes[i] for i in np.argsort(-moves, kind="stable") if moves[i]]
        yield verdict_on(model.validation, most_moved or model.genes)
    if model.courses:
        highest = np.fmax.reduce(np.vstack([course.levels for course in model.courses]))
        if far := [model.genes[i] for i in np.flatnonzero(levels.max(axis=0) > _FAR * highest)]:
            yield f"Over {_FAR} times above anything in the time courses, so a guess: {some(far)}."
