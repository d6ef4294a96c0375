"""The activities that `infer` keeps in its record, for the report to show."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from regulode.api.activities.regulon_inputs import was_inferred
from regulode.errors import InputError
from regulode.highlights import ranked_regulators, regulon_edges
from regulode.io.networks.edges import EdgeSource, read_edges
from regulode.io.networks.priors import match_prior
from regulode.methods.activity.analysis import FEWEST_TARGETS, analyse, usable_regulons
from regulode.methods.activity.result import SIGNIFICANT, leading
from regulode.network import Network
from regulode.notes import silenced
from regulode.study import Question

COURSES, STEADY_STATES, REGULATORS = 6, 24, 15
_MOST_INFERRED = 300
_MOST_UNLABELLED = 1000
"""More samples than this with neither times nor conditions are cells, and are not listed."""


def record_activity(
    question: Question, network: Network, source: EdgeSource | None
) -> dict[str, Any] | None:
    """The leading regulators' summaries and courses, as plain JSON values.

    The regulons are those of the prior that was read from ``source``. Without one they are the
    network's own. There is no record if none is large enough.
    """
    study, prior = question.study, question.prior
    if not (study.courses or any(study.conditions)) and len(study.samples) > _MOST_UNLABELLED:
        return None
    inferred = source is None or was_inferred(source)
    try:
        if prior is None:
            edges = regulon_edges(network)
            hubs = ranked_regulators(edges).index[:_MOST_INFERRED]
            edges = edges.select(pd.Index(edges.genes).isin(hubs)[edges.regulator])
            with silenced():
                prior = match_prior(read_edges(edges), study.genes)
        regulators, weights = usable_regulons(prior, len(study.genes), FEWEST_TARGETS)
    except InputError:
        return None
    with threadpool_limits(1):
        result = analyse(study, regulators, weights, tested=not inferred)
    summary, courses = result.summary, result.courses
    if not len(summary):
        return None
    shown = summary.dropna(subset="onset") if len(courses) else summary
    conditions = pd.unique(leading(shown)["condition"])[
        : COURSES if len(courses) else STEADY_STATES
    ]
    shown = shown[shown["condition"].isin(conditions)]
    groups = [shown[shown["condition"] == name] for name in conditions] if len(courses) else []
    names = pd.concat(leading(rows, REGULATORS) for rows in [shown, *groups])["regulator"]
    shown = shown[shown["regulator"].isin(names)]
    courses = courses[courses["condition"].isin(conditions) & courses["regulator"].isin(names)]
    found = summary["regulator"][summary["q"] < SIGNIFICANT]
    return {
        "inferred": inferred,
        "signed": bool((prior.sign < 0).any()),
        "time_unit": study.time_unit,
        "regulators": len(regulators),
        "significant": found.nunique() if summary["q"].notna().any() else None,
        "conditions": summary["condition"].nunique(),
        "summary": _plain(shown.drop(columns=["p", "error"])),
        "courses": _plain(courses),
    }


def _plain(table: pd.DataFrame) -> dict[str, list[Any]]:
    def rounded(name: object, value: Any) -> Any:
        if not isinstance(value, float) or name == "time":
            return value
        return float(f"{value:.4g}") if np.isfinite(value) else None

    return {str(name): [rounded(name, v) for v in table[name].tolist()] for name in table}
