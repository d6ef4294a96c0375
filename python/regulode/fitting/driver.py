"""The steps that every method of fitting shares."""

from dataclasses import asdict, replace
from importlib import import_module
from numbers import Integral
from typing import Any

from regulode import __version__, reading
from regulode.errors import InputError, require
from regulode.fitting import holdout
from regulode.fitting.assessment import assess
from regulode.fitting.candidates import (
    CANDIDATES,
    choose_genes,
    given_candidates,
    inferred_candidates,
)
from regulode.fitting.resampling import resample
from regulode.io.atomic import FilePath
from regulode.io.edges import EdgeSource, read_edges
from regulode.io.genes import GeneList
from regulode.methods import DEFAULT_FIT_METHOD, DEFAULT_SEED, FIT_METHODS
from regulode.methods.powerlaw import linear_study
from regulode.model import SSystem
from regulode.model.scenario import Genes
from regulode.notes import note, recorded
from regulode.parallel import Runner
from regulode.planning import check_seed, method_options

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
    require(method in FIT_METHODS, "method", f"one of {', '.join(FIT_METHODS)}", method)
    seed = DEFAULT_SEED if seed is None else seed
    check_seed(seed)
    candidates = CANDIDATES if candidates is None else candidates
    require(
        isinstance(candidates, Integral) and candidates >= 1, "candidates", "at least 1", candidates
    )
    resamples = resamples or 0
    counted = isinstance(resamples, Integral) and 0 <= resamples <= MOST_RESAMPLES
    require(counted, "resamples", f"from 0 to {MOST_RESAMPLES:,}", resamples)
    path, kind = FIT_METHODS[method]
    module = import_module(f"regulode.methods.{path}")
    inputs = {name: options.pop(name) for name in reading.OPTIONS if name in options}
    settings = method_options(getattr(module, kind), method, options)

    with recorded(expression, edges, *inputs.values()) as notes:
        question = reading.ask(expression, **inputs)
        if not question.study.courses:
            raise InputError(
                "A model's rates come from time courses, and this study has only steady states. "
                "Give times, or use `regulode infer`."
            )
        listed = None if edges is None else read_edges(edges)
        linear = linear_study(question.study)
        question, columns = choose_genes(question, genes, listed)
        whole = replace(linear, genes=question.study.genes, values=linear.values[:, columns])
        held = holdout.choose(whole, hold_out or ())
        if held and listed is not None:
            note("If the edges were inferred with the held-out data, its error will be flattering.")
        question = replace(question, study=holdout.without(question.study, held))
        study = holdout.without(whole, held)
        allowed = given_candidates(question, listed, candidates)
        data = question, allowed, candidates
        job = {"data": data, "method": f"fit {method}", "seed": seed, "options": settings}
        with Runner(
            threads, scheduler=scheduler, client=client, checkpoint=checkpoint, job=job
        ) as runner:
            if allowed is None:
                allowed = inferred_candidates(question, candidates, runner, int(seed))
            found = module.fit(study, allowed, settings, runner, int(seed))
            model = assess(study, found)
            refits = resample(
                study,
                found,
                resamples,
                seed,
                lambda data, key: module.fit(data, allowed, settings, runner, key),
            )
    record = {
        "version": __version__,
        "method": method,
        "seed": int(seed),
        "options": {**asdict(settings), "candidates": int(candidates), "resamples": int(resamples)},
        "notes": list(dict.fromkeys([*whole.notes, *notes])),
    }
    errors = holdout.errors(model, whole, held) if held else None
    return replace(model, held_out=errors, resamples=refits, record=record)
