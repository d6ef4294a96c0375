"""`infer`: from a user's data to a ranked network."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

from regulode.api import reading
from regulode.api.planning import Plan, check_memory
from regulode.api.ranking import DEFAULT_TOP, rank
from regulode.errors import InputError, require
from regulode.highlights import record_profiles
from regulode.io.atomic import FilePath
from regulode.methods import DEFAULT_METHOD, METHODS
from regulode.methods.tables import Cost
from regulode.network import Network
from regulode.notes import duration, note, recorded
from regulode.parallel import Runner
from regulode.study import Question

MANY_GENES = 2000
BYTES_PER_LISTED_EDGE = 80


def infer(
    expression: Any,
    *,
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

    ``expression`` is a `Study`, or anything that `read` takes. ``options`` are those of `read`,
    ``regulators``, ``targets`` and ``prior``, and the method's own. The list holds the best ``top``
    edges (1,000,000 unless given; ``"all"`` for every pair), cut further where its expected share
    of false edges would pass ``fdr``. ``client`` is a Dask client, which is left open.

    >>> network = infer("counts.csv", samples="sheet.csv", regulators="tfs.txt")  # doctest: +SKIP
    """
    plan = Plan.of(METHODS, method, seed, options)
    counted = top is None or top == "all" or (isinstance(top, Integral) and top >= 1)
    require(counted, "top", "a whole number above 0, or all", top)
    if fdr is not None:
        require(0 < fdr < 1, "fdr", "between 0 and 1", fdr)
        require(method == "fused", "method", "fused for fdr, which needs probabilities", method)

    with recorded(expression, *plan.inputs.values()) as notes:
        question = reading.ask(expression, **plan.inputs)
        _forecast(question, plan.module.cost(question, plan.settings), top)
        job = plan.job("infer", question)
        with Runner(
            threads, scheduler=scheduler, client=client, checkpoint=checkpoint, job=job
        ) as runner:
            tables = plan.module.infer(question, plan.settings, runner, plan.seed)
        network = rank(question, tables, top, fdr)
    top = top if top in (None, "all") else int(top)
    record = plan.record([*question.study.notes, *notes], top=top, fdr=fdr)
    return replace(network, record={**record, "profiles": record_profiles(question.study, network)})


def _forecast(question: Question, cost: Cost, top: int | str | None) -> None:
    """Refuse a job that is empty or cannot fit, and say what a large one will cost."""
    pairs = len(question.regulators) * len(question.targets)
    if pairs == 1 and question.regulators[0] == question.targets[0]:
        raise InputError(
            f"{question.study.genes[question.targets[0]]} is the only regulator and the only "
            "target, and self-edges are not inferred. Give at least one other gene."
        )
    listed = pairs if top == "all" else min(pairs, int(top or DEFAULT_TOP))
    check_memory(
        cost._replace(bytes=cost.bytes + listed * BYTES_PER_LISTED_EDGE),
        f"It has {len(question.regulators):,} regulators and {len(question.targets):,} targets: "
        "give a shorter list with --regulators or --targets, or list fewer edges with --top.",
    )
    if len(question.regulators) == len(question.study.genes) >= MANY_GENES:
        note(
            f"All {len(question.regulators):,} genes are candidate regulators, which will take "
            f"roughly {duration(cost.cpu_seconds)} of CPU time. A list of transcription factors "
            "(--regulators) would cut that, and give a better network."
        )
