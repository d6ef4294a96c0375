"""The steps that every method of fitting shares."""

from dataclasses import replace
from inspect import signature
from typing import Any

from regulode.api import reading
from regulode.api.fitting import holdout, validation
from regulode.api.fitting.assessment import assess
from regulode.api.fitting.edge_priors import (
    CANDIDATES,
    binding_signs,
    find_candidates,
    needs_shortlist,
)
from regulode.api.fitting.gene_choice import choose_genes
from regulode.api.fitting.outside import unexplained
from regulode.api.fitting.resampling import resample
from regulode.api.fitting.signs import with_given_signs
from regulode.api.planning import Plan, typed
from regulode.api.saved_model import SSystem
from regulode.errors import InputError, require
from regulode.io.atomic import FilePath
from regulode.io.networks.edges import EdgeList, EdgeSource, read_edges
from regulode.io.tables.genes import GeneList
from regulode.io.tables.parsing import TableSource
from regulode.methods import DEFAULT_FIT_METHOD, FIT_METHODS, METHODS
from regulode.methods.interface import FitMethod
from regulode.methods.powerlaw import linear_study
from regulode.model import Candidates, Fit
from regulode.model.scenario import Genes
from regulode.notes import note, recorded
from regulode.parallel import Runner
from regulode.study import Question, Study

MOST_RESAMPLES = 1000


def fit(
    expression: Any,
    *,
    samples: TableSource | None = None,
    regulators: GeneList | None = None,
    targets: GeneList | None = None,
    prior: EdgeSource | None = None,
    method: str = DEFAULT_FIT_METHOD,
    edges: EdgeSource | None = None,
    genes: GeneList | None = None,
    candidates: int | None = None,
    hold_out: Genes | None = None,
    validate: bool | None = None,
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
        samples: The sample sheet, unless the table has a time column.
        regulators: The genes that may regulate, as a file or a list of names; all unless given.
        targets: The genes that may be regulated, in the same forms; all unless given.
        prior: Edges that are believed. They, and their signs, need less support from the data.
        method: ``"stepwise"``, ``"iregard"`` or ``"regard"``.
        edges: A `Network`, an edge list or a matrix: the edges that the model may use, whose signs
            it keeps, unless `infer` estimated them. Without it, every pair is tried, or among many
            genes the best of `infer`.
        genes: The genes to model; all unless given.
        candidates: How many of each gene's best-ranked regulators are tried; 20 unless given.
        hold_out: Courses, conditions or perturbed genes to leave out and then predict.
        validate: Whether to test each gene on data that refits do not see; True unless given.
        resamples: How many refits on resampled data to keep, for `SSystem.bands`.
        seed: The seed of all random choices; 0 unless given.
        threads: How many threads to use; all the cores that are allowed, unless given.
        scheduler: The address of a Dask scheduler to run on.
        client: A Dask client to run on, which is left open.
        checkpoint: A folder that keeps finished work, so that an interrupted run continues.
        options: The other options of `read`, and the method's own, such as ``penalty``.

    Returns:
        The model. Its ``validation`` says which genes it predicts, and its ``contradicted`` which
        of the given signs the data disagrees with.
    """
    inputs = {"samples": samples, "regulators": regulators, "targets": targets, "prior": prior}
    plan = Plan.of(FIT_METHODS, method, seed, inputs | options, signature(fit).parameters)
    most = CANDIDATES if candidates is None else typed("candidates", int, candidates)
    require(most >= 1, "candidates", "at least 1", most)
    resamples = 0 if resamples is None else typed("resamples", int, resamples)
    require(0 <= resamples <= MOST_RESAMPLES, "resamples", f"0 to {MOST_RESAMPLES:,}", resamples)
    validate = validate is None or typed("validate", bool, validate)

    with recorded(expression, edges, *plan.inputs.values()) as notes:
        question = reading.ask(expression, **plan.inputs)
        listed = None if edges is None else read_edges(edges)
        question, whole = _modelled(question, genes, listed, plan)
        held = holdout.choose(whole, hold_out or ())
        if listed is not None and (held or validate) and "probability" in listed.columns:
            note("If the edges were inferred from this study, tests on it flatter the model.")
        question = replace(question, study=holdout.without(question.study, held))
        study = holdout.without(whole, held)
        helpers = [METHODS["fused"]()] if needs_shortlist(question, listed) else []
        edge_data = listed and (listed.genes, listed.regulator, listed.target, listed.weight)
        evidence = listed and (binding_signs(listed), listed.columns.get("probability"))
        job = plan.job("fit", (question, edge_data, evidence, most, validate), *helpers)
        with Runner(
            threads, scheduler=scheduler, client=client, checkpoint=checkpoint, job=job
        ) as runner:
            one_fit = plan.method.cpu_seconds(study, min(most, len(study.genes)), plan.settings)
            shortlist = sum(each.cost(question, each.options()).cpu_seconds for each in helpers)
            folds = validation.count_folds(study) if validate else 0
            runner.forecast((one_fit + shortlist) * (1 + folds) + one_fit * resamples)
            allowed = find_candidates(question, listed, most, runner, plan.seed)

            def run(data: Study, key: int = plan.seed, among: Candidates = allowed) -> Fit:
                return with_given_signs(
                    lambda left: plan.method.fit(data, left, plan.settings, runner, key), among
                )

            def run_fold(reduce: validation.Reduce) -> Fit:
                if not helpers:
                    return run(reduce(study))
                # The shortlist is made anew, so that it has not seen the fold either.
                asked = replace(question, study=reduce(question.study))
                return run(
                    reduce(study), among=find_candidates(asked, None, most, runner, plan.seed)
                )

            found = run(study)
            model = assess(study, found)
            verdicts = validation.validate(study, found, run_fold) if validate else None
            refits = resample(study, found, resamples, plan.seed, run)
    record = plan.record(
        [*whole.notes, *notes], candidates=most, resamples=resamples, validate=validate
    )
    record["findings"] = dict(found.findings)
    errors = holdout.errors(model, whole, held) if held else None
    return replace(model, validation=verdicts, held_out=errors, resamples=refits, record=record)


def _modelled(
    question: Question, genes: GeneList | None, edges: EdgeList | None, plan: Plan[FitMethod[Any]]
) -> tuple[Question, Study]:
    """Cut the question to the model's genes and samples, and give its study on a linear scale."""
    if not question.study.courses:
        raise InputError(
            "A model's rates come from time courses, and this study has only steady states. "
            "Give times, or use `regulode infer`."
        )
    linear = linear_study(question.study)
    reading.require_known_scale(question.study)
    question, columns = choose_genes(question, genes, edges)
    if question.prior is not None and not (
        plan.method.uses_prior or needs_shortlist(question, edges)
    ):
        raise InputError(
            f"The method {plan.method.name} cannot use a prior. Leave the prior out, give its "
            f"edges with --edges, or use the method {DEFAULT_FIT_METHOD}."
        )
    linear = replace(linear, genes=question.study.genes, values=linear.values[:, columns])
    dropped = unexplained(linear, plan.method.fits_treatments(plan.settings))
    study = holdout.without(question.study, dropped)
    return replace(question, study=study), holdout.without(linear, dropped)
