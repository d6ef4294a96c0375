"""A methods paragraph and its citations, from the records of the runs."""

from collections.abc import Mapping
from typing import Any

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
    "dynamics, joined with whatever steady states, perturbations and prior network the study has",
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
