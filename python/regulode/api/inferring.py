"""`infer`: from a user's data to a ranked network."""

from dataclasses import replace
from inspect import signature
from numbers import Integral
from typing import Any, Literal

import numpy as np

from regulode.api import reading
from regulode.api.planning import Plan, typed
from regulode.api.ranking import DEFAULT_TOP, rank
from regulode.errors import InputError, require
from regulode.highlights import likely_edges, record_profiles, sample_keys, value_keys
from regulode.io.atomic import FilePath
from regulode.io.networks.edges import EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.io.tables.genes import GeneList
from regulode.io.tables.parsing import TableSource
from regulode.methods import DEFAULT_METHOD, METHODS
from regulode.methods.tables import Cost
from regulode.network import Network
from regulode.notes import duration, note, recorded
from regulode.parallel import Runner, check_memory
from regulode.study import Question
from regulode.study.names import some

MANY_GENES = 2000
BYTES_PER_LISTED_EDGE = 80


def infer(
    expression: Any,
    *,
    samples: TableSource | None = None,
    regulators: GeneList | None = None,
    targets: GeneList | None = None,
    prior: EdgeSource | None = None,
    method: str = DEFAULT_METHOD,
    top: int | Literal["all"] | None = None,
    fdr: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Any,
) -> Network:
    """Rank who regulates whom.

    >>> network = infer("counts.csv", samples="sheet.csv", regulators="tfs.txt")  # doctest: +SKIP

    Args:
        expression: A `Study`, or anything that `read` takes.
        samples: The sample sheet, unless the table has a time column.
        regulators: The candidate regulators, as a file or a list of names.
        targets: The genes whose regulators are sought, in the same forms; all unless given.
        prior: Edges that are already believed, as an edge list, a matrix or a `Network`.
        method: ``"fused"``, ``"pfbnet"``, ``"iregard"`` or ``"regard"``.
        top: How many of the best edges to list; 1,000,000 unless given, or ``"all"``.
        fdr: Cut the list where its expected share of false edges would pass this.
        seed: The seed of all random choices; 0 unless given.
        threads: How many threads to use; all the cores that are allowed, unless given.
        scheduler: The address of a Dask scheduler to run on.
        client: A Dask client to run on, which is left open.
        checkpoint: A folder that keeps finished work, so that an interrupted run continues.
        options: The other options of `read`, and the method's own, such as ``effort``.

    Returns:
        The edges, best first. ``record["findings"]`` holds what the method learned of the study,
        and ``record["validation"]`` what it measured of its own reliability.
    """
    inputs = {"samples": samples, "regulators": regulators, "targets": targets, "prior": prior}
    plan = Plan.of(METHODS, method, seed, inputs | options, signature(infer).parameters)
    chosen = plan.method
    if top is not None and top != "all":
        require(
            isinstance(top, Integral) and top >= 1, "top", "a whole number above 0, or all", top
        )
        top = typed("top", int, top)
    if fdr is not None:
        fdr = float(typed("fdr", float, fdr))
        require(0 < fdr < 1, "fdr", "between 0 and 1", fdr)
        if not chosen.gives_probabilities:
            raise InputError(
                f"fdr needs probabilities, and the method {method} gives none. "
                f"Cut the list with top, or use the method {DEFAULT_METHOD}."
            )
    if prior is not None and not chosen.uses_prior:
        raise InputError(
            f"The method {method} cannot use a prior. "
            f"Leave the prior out, or use the method {DEFAULT_METHOD}."
        )

    with recorded(expression, *plan.inputs.values()) as notes:
        if chosen.reads_activities and prior is not None:
            question = _with_prior_regulators(_ask_with_prior(expression, plan.inputs))
        else:
            question = reading.ask(expression, **plan.inputs)
        cost = chosen.cost(question, plan.settings)
        _check_size(question, cost, top)
        job = plan.job("infer", question)
        with Runner(
            threads, scheduler=scheduler, client=client, checkpoint=checkpoint, job=job
        ) as runner:
            runner.forecast(cost.cpu_seconds)
            result = chosen.infer(question, plan.settings, runner, plan.seed)
        for line in chosen.notes(result.findings, result.validation):
            note(line)
        network = rank(question, result.tables, top, fdr, runner.threads)
    record = plan.record([*question.study.notes, *notes], top=top, fdr=fdr)
    perturbations = {each for sample in question.study.perturbations for each in sample}
    record["knocked_out"] = sorted(each.gene for each in perturbations if not each.strength)
    record["samples"] = sample_keys(question.study)
    # Regulons of which no edge is likely would name regulators at random.
    if prior is not None or len(likely_edges(network)):
        from regulode.api.activities.recording import record_activity  # It loads SciPy.

        record["activity"] = record_activity(question, network, prior)
    record |= {"findings": dict(result.findings), "validation": dict(result.validation)}
    return replace(network, record={**record, "profiles": record_profiles(question.study, network)})


def _ask_with_prior(expression: Any, inputs: dict[str, Any]) -> Question:
    """An earlier run lists nearly every pair, so only its leading edges count as known."""
    from regulode.api.activities.regulon_inputs import PRIOR_OPTIONS, leading_of, record_of

    earlier = record_of(inputs["prior"])
    if "method" in earlier and not any(map(inputs.get, PRIOR_OPTIONS)):
        inputs = inputs | {"prior": leading_of(read_network(inputs["prior"]))}
    question = reading.ask(expression, **inputs, unmeasured=True)
    theirs = earlier.get("samples")
    if isinstance(theirs, list) and not set(value_keys(question.study)).isdisjoint(
        map(str, theirs)
    ):
        raise InputError(
            "The prior was inferred from these same samples, so its edges would vouch for "
            "themselves. Give the prior that the earlier run had, a network from other samples, "
            "or none."
        )
    return question


def _with_prior_regulators(question: Question) -> Question:
    wider = question.with_prior_regulators()
    if len(wider.regulators) < len(question.regulators):
        count = len(wider.regulators) + len(wider.unmeasured)
        note(f"With no list of regulators, the candidates are the prior's {count:,}.")
    if names := wider.unmeasured_names():
        note(f"Regulators that the study lacks are judged by their known targets: {some(names)}.")
    return wider


def _check_size(question: Question, cost: Cost, top: int | str | None) -> None:
    """Refuse a job that is empty or cannot fit, and point out one that is needlessly large."""
    candidates = len(question.regulators) + len(question.unmeasured)
    pairs = candidates * len(question.targets)
    if pairs == 1 and np.array_equal(question.regulators, question.targets):
        raise InputError(
            f"{question.study.genes[question.targets[0]]} is the only regulator and the only "
            "target, and self-edges are not inferred. Give at least one other gene."
        )
    listed = pairs if top == "all" else min(pairs, int(top or DEFAULT_TOP))
    check_memory(
        cost.bytes + listed * BYTES_PER_LISTED_EDGE,
        f"It has {candidates:,} regulators and {len(question.targets):,} targets: "
        "give a shorter list with --regulators or --targets, or list fewer edges with --top.",
    )
    if len(question.regulators) == len(question.study.genes) >= MANY_GENES:
        note(
            f"All {len(question.regulators):,} genes are candidate regulators, which will take "
            f"roughly {duration(cost.cpu_seconds)} of CPU time. A list of transcription factors "
            "(--regulators) would cut that, and give a better network."
        )
