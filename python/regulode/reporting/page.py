"""Gathers the parts of the report, and fills its template."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from regulode import __version__, highlights
from regulode.errors import InputError
from regulode.io.atomic import FilePath, atomic_write, check_output
from regulode.io.models.model_json import read_model
from regulode.io.networks.edges import Axis, EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.methods.activity.result import SIGNIFICANT, Activity
from regulode.methods.activity.result import leading as leading_rows
from regulode.model import Model
from regulode.model.reliability import headline
from regulode.network import Network
from regulode.reporting import figures, methods
from regulode.reporting.edge_table import edge_table
from regulode.reporting.run_record import RunRecord
from regulode.scoring import score
from regulode.study.names import counted, match_names, some

REGULATORS_LISTED, TARGETS_LISTED, GENES_LISTED = 15, 8, 100
_OF_A_MODEL = ("version", "method", "seed", "options", "notes")


def report(
    edges: EdgeSource,
    output: FilePath = "report.html",
    *,
    model: Model | FilePath | None = None,
    gold: EdgeSource | None = None,
    all_pairs: bool = False,
    regulators_in: Axis | None = None,
    gold_regulators_in: Axis | None = None,
) -> Path:
    """Write a report on ``edges`` (a `Network`, a DataFrame or any tool's file) to ``output``.

    A ``model`` adds its fit and predicted knockouts, and a ``gold`` standard the list's accuracy.

    >>> report(network, "report.html", gold="gold.tsv")  # doctest: +SKIP
    """
    check_output(output, edges, model, gold)
    network = read_network(edges, regulators_in)
    if model is not None and not isinstance(model, Model):
        model = read_model(model)
    if model is not None and len(network):
        _require_shared_genes(network, model)
    scores = None
    if gold is not None:
        scores = score(network, gold, all_pairs=all_pairs, gold_regulators_in=gold_regulators_in)
    leading, which = highlights.leading_edges(network)
    run = RunRecord(network.record)
    about_model = (
        {key: model.record[key] for key in _OF_A_MODEL if key in model.record} if model else {}
    )
    runs = {"Network": run, "Model": RunRecord(about_model)}
    paragraph, citations = methods.describe(network.record, model.record if model else {})
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals["counted"] = counted
    page = environment.get_template("report.html").render(
        version=__version__,
        source=Path(edges).name if isinstance(edges, str | os.PathLike) else "",
        edges=len(network),
        genes=len(network.connected),
        likely=len(highlights.likely_edges(network))
        if highlights.has_probabilities(network)
        else None,
        which=which,
        known=int(highlights.known_edges(leading).sum()) if "known" in network.columns else None,
        leading=len(leading),
        regulators=_regulators(leading),
        table=edge_table(network),
        glossary=methods.glossary(network),
        scores=scores,
        model=model and _model(model),
        figures=figures.draw(network, run, scores, model),
        run=run,
        acting=run.activity and _acting(run.activity.result),
        passing=run.activity and _passing(run.activity.result),
        runs={title: each for title, each in runs.items() if each.values},
        paragraph=paragraph,
        citations=citations,
    )
    with atomic_write(output) as file:
        file.write(page.encode(errors="replace"))
    return Path(output)


def _require_shared_genes(network: Network, model: Model) -> None:
    genes = [network.genes[gene] for gene in network.connected]
    if (match_names(model.genes, genes) < 0).all():
        raise InputError(
            f"The model shares no gene with the edges, so they are not of one study. It has "
            f"{some(model.genes)}, and the edges have {some(genes)}. Give the model that was "
            "fitted to these genes, or leave it out."
        )


def _acting(result: Activity) -> list[Any]:
    """The leading rows of the activities: by condition, and then in order of onset."""
    rows = leading_rows(result.summary).head(REGULATORS_LISTED)
    rows = rows.assign(order=pd.factorize(rows["condition"])[0])
    return list(rows.sort_values(["order", "onset"], kind="stable").itertuples())


def _passing(result: Activity) -> list[str]:
    """The strongest regulators that pass their test in some condition."""
    rows = leading_rows(result.summary, TARGETS_LISTED)
    return list(rows["regulator"][rows["q"] < SIGNIFICANT])


def _regulators(leading: Network) -> list[dict[str, Any]]:
    rows = []
    for name, counts in highlights.ranked_regulators(leading).head(REGULATORS_LISTED).iterrows():
        own = leading.select(leading.regulator == leading.genes.index(name))
        edges = own.edges[["target", "sign"]].assign(known=highlights.known_edges(own))
        # Known edges lead most lists, and would leave no room for what the study adds.
        turn = edges.groupby("known").cumcount().sort_values(kind="stable")
        targets = edges.loc[turn.index[:TARGETS_LISTED].sort_values()].to_numpy().tolist()
        rows.append({"name": name, "count": int(counts.sum()), "targets": targets})
    return rows


def _model(model: Model) -> dict[str, Any]:
    """Its first genes' equations, each with the figures of its fit."""
    quality = model.quality[["r2", "error", "coupled_error"]] if model.quality is not None else None
    tested = model.validation
    verdicts = [""] * len(model.genes) if tested is None else list(tested.genes["verdict"])
    rows = [
        (equation, [] if quality is None else quality.iloc[gene].tolist(), verdicts[gene])
        for gene, equation in enumerate(model.equations()[:GENES_LISTED])
    ]
    held_out = pd.DataFrame(model.held_out, columns=["error", "no_change_error"])
    return {
        "genes": len(model.genes),
        "verdict": headline(tested),
        "reliable": bool(tested and tested.passed),
        "error": model.coupled_error,
        "rows": rows,
        "held_out": list(held_out.head(GENES_LISTED).itertuples()),
    }
