"""What a report says of the methods: a paragraph, its citations and what the columns mean."""

from collections.abc import Mapping
from typing import Any

from regulode.network import Network

CITATIONS = {
    "pfbnet": "Che D, Guo S, Jiang Q, Chen L (2020). PFBNet: a priori-fused boosting method for "
    "gene regulatory network inference. BMC Bioinformatics.",
    "iregard": "Chowdhury AR, Chetty M, Vinh NX (2014). Evaluating influence of microRNA in "
    "reconstructing gene regulatory networks. Cognitive Neurodynamics 8(3):251-259.",
    "xgboost": "Chen T, Guestrin C (2016). XGBoost: a scalable tree boosting system. Proceedings "
    "of the 22nd ACM SIGKDD Conference on Knowledge Discovery and Data Mining.",
}

_EVOLUTION = (
    "fits one S-System equation per gene by differential evolution, with a penalty on the number "
    "of regulators, and then prunes weak kinetic orders"
)
_METHODS = {
    "fused": "gives each edge a probability from a sparse Bayesian regression of each gene's "
    "dynamics, joined with boosted trees (after Che et al. 2020) and with any steady states, "
    "perturbations and prior network",
    "pfbnet": "is PFBNet (Che et al. 2020): it predicts each gene from the recent past of the "
    "candidate regulators with boosted trees (Chen and Guestrin 2016), and ranks an edge by its "
    "number of splits, weighted by any knockouts, knockdowns and prior network",
    "iregard": f"is iREGARD (Chowdhury et al. 2014): it {_EVOLUTION}",
    "regard": f"is REGARD, as described by Chowdhury et al. (2014): it {_EVOLUTION}",
    "stepwise": "chooses each gene's regulators in a decoupled S-System (as in Chowdhury et al. "
    "2014) by a stepwise search with Levenberg-Marquardt fits, and then refines the coupled system",
}
_CITED = {
    "fused": ("pfbnet",),
    "pfbnet": ("pfbnet", "xgboost"),
    "iregard": ("iregard",),
    "regard": ("iregard",),
    "stepwise": ("iregard",),
}

_COLUMNS = {
    "probability": "that the edge is real, given all the evidence",
    "regression": "the probability from the regression of the target's dynamics",
    "effect": "the signed size of the regulator's effect in that regression",
    "coexpression": "the evidence from a ridge regression; above 0 is for the edge",
    "perturbation": "the evidence from knockouts and knockdowns",
    "prior": "the evidence from the prior network",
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
    for done, run in ("network was inferred", network), ("dynamic model was fitted", model):
        if (method := run.get("method")) in _METHODS:
            sentences.append(
                f"The {done} with regulode {run.get('version')} (seed {run.get('seed')}) and its "
                f"method {method}, which {_METHODS[method]}."
            )
            cited += _CITED[method]
    return " ".join(sentences), [CITATIONS[key] for key in dict.fromkeys(cited)]
