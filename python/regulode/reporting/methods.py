"""What a report says of the methods: a paragraph, its citations and what the columns mean."""

from collections.abc import Mapping
from typing import Any

from regulode.methods import FIT_METHODS, METHODS
from regulode.network import Network

_COLUMNS = {
    "probability": "that the edge is real, given all the evidence",
    "known": "whether the prior listed the edge",
    "support": "the probability from this study, with the target's own known edges hidden",
    "activity": "the evidence from how the target follows the regulator's activity",
    "likeness": "the evidence from how much the target resembles the regulator's known targets",
    "reach": "the evidence from the regulator's number of known targets",
    "regression": "the probability from the regression of the target's dynamics",
    "effect": "the signed size of the regulator's effect",
    "coexpression": "the evidence from co-expression; above 0 is for the edge",
    "perturbation": "the evidence from knockouts and knockdowns",
    "prior": "the evidence from whether the prior lists the edge",
    "group": "shared by regulators that the data cannot tell apart; 0 for the others",
    "frequency": "the share of independent searches that found the edge",
}


def glossary(network: Network) -> dict[str, str]:
    """The meanings of its columns, if they are known to be ours."""
    ours = network.columns if network.record else ()
    return {name: _COLUMNS[name] for name in ours if name in _COLUMNS}


def describe(network: Mapping[str, Any], model: Mapping[str, Any]) -> tuple[str, list[str]]:
    """Nothing is said of a result that has no record, since another tool may have made it."""
    sentences = []
    cited: list[str] = []
    for done, run, methods in (
        ("network was inferred", network, METHODS),
        ("dynamic model was fitted", model, FIT_METHODS),
    ):
        if (name := str(run.get("method"))) in methods:
            method = methods[name]()
            sentences.append(
                f"The {done} with regulode {run.get('version')} (seed {run.get('seed')}) and its "
                f"method {name}, which {method.summary}."
            )
            cited += method.citations
    return " ".join(sentences), list(dict.fromkeys(cited))
