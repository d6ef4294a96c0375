"""The steps that every method of fitting shares."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from regulode.api import reading
from regulode.api.fitting import holdout
from regulode.api.fitting.assessment import assess
from regulode.api.fitting.candidates import (
    CANDIDATES,
    choose_genes,
    given_candidates,
    inferred_candidates,
)
from regulode.api.fitting.resampling import resample
from regulode.api.planning import Plan
from regulode.api.saved_model import SSystem
from regulode.errors import InputError, require
from regulode.io.atomic import FilePath
from regulode.io.networks.edges import EdgeSource, read_edges
from regulode.io.tables.genes import GeneList
from regulode.methods import DEFAULT_FIT_METHOD, FIT_METHODS, METHODS
from regulode.methods.powerlaw import linear_study
from regulode.model.scenario import Genes
from regulode.notes import note, recorded
from regulode.parallel import Runner

MOST_RESAMPLES = 1000


def fit(
    expression: Any,
    *,
    method: str = DEFAULT_FIT_METHOD,
    edges: EdgeSource | None = None,
    genes: GeneList | None = None,
    candidates: int | None = None,
    hold_out: Genes | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Any,
) -> SSystem:
    """Fit one differential equation to each gene.

    >>> model = fit(study, edges=network, genes=["GAL4", "GAL80", "GAL1"])  # doctest: +SKIP

    Args:
        expression: A `Study`, or anything that `read` takes. Read a bare array first.
        method: ``"stepwise"``, ``"iregard"`` or ``"regard"``.
        edges: A `Network`, an edge list or a matrix: the edges that the model may use. Without it,
            every pair is tried, or among many genes the best that `infer` finds.
        genes: The genes to model; all unless given.
        candidates: How many of each gene's best-ranked regulators are tried; 20 unless given.
        hold_out: Courses, conditions or perturbed genes to leave out and then predict.
        resamples: How many refits on resampled data to keep, for `SSystem.bands`.
        options: Those of `read`, ``regulators``, ``targets`` and ``prior``, and the method's own.
    """
    plan = Plan.of(FIT_METHODS, method, seed, options)
    candidates = CANDIDATES if candidates is None else candidates
    require(
        isinstance(candidates, Integral) and candidates >= 1, "candidates", "at least 1", candidates
    )
    resamples = resamples or 0
    counted = isinstance(resamples, Integral) and 0 <= resamples <= MOST_RESAMPLES
    require(counted, "resamples", f"from 0 to {MOST_RESAMPLES:,}", resamples)

    with recorded(expression, edges, *plan.inputs.values()) as notes:
        question = reading.ask(expression, **plan.inputs)
        if not question.study.courses:
            raise InputError(
                "A model's rates come from time courses, and this study has only steady states. "
                "Give times, or use `regulode infer`."
            )
        listed = None if edges is None else read_edges(edges)
        linear = linear_study(question.study)
        reading.require_known_scale(question.study)
        question, columns = choose_genes(question, genes, listed)
        whole = replace(linear, genes=question.study.genes, values=linear.values[:, columns])
        held = holdout.choose(whole, hold_out or ())
        if held and listed is not None:
            note("If the edges were inferred with the held-out data, its error will be flattering.")
        question = replace(question, study=holdout.without(question.study, held))
        study = holdout.without(whole, held)
        allowed = given_candidates(question, listed, candidates)
        helpers = [METHODS["fused"]()] if allowed is None else []
        job = plan.job("fit", (question, allowed, candidates), *helpers)
        with Runner(
            threads, scheduler=scheduler, client=client, checkpoint=checkpoint, job=job
        ) as runner:
            if allowed is None:
                allowed = inferred_candidates(question, candidates, runner, plan.seed)
            found = plan.method.fit(study, allowed, plan.settings, runner, plan.seed)
            model = assess(study, found)
            refits = resample(
                study,
                found,
                resamples,
                plan.seed,
                lambda data, key: plan.method.fit(data, allowed, plan.settings, runner, key),
            )
    record = plan.record(
        [*whole.notes, *notes], candidates=int(candidates), resamples=int(resamples)
    )
    errors = holdout.errors(model, whole, held) if held else None
    return replace(model, held_out=errors, resamples=refits, record=record)
