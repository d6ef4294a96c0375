"""PFBNet (Che et al. 2020): boosting on accumulated lags, fused with priors."""

from regulode.methods.citations import PFBNET_PAPER, XGBOOST_PAPER
from regulode.methods.interface import InferenceMethod
from regulode.methods.pfbnet.pfbnet_options import PfbnetOptions
from regulode.methods.pfbnet.subproblems import cost, infer, notes

__all__ = ["PFBNET", "PfbnetOptions"]

PFBNET = InferenceMethod(
    name="pfbnet",
    options=PfbnetOptions,
    revision=1,
    summary="is PFBNet (Che et al. 2020): it predicts each gene from the recent past of the "
    "candidate regulators with boosted trees (Chen and Guestrin 2016), and ranks an edge by its "
    "number of splits, weighted by any knockouts, knockdowns and prior network",
    citations=(PFBNET_PAPER, XGBOOST_PAPER),
    infer=infer,
    cost=cost,
    notes=notes,
    uses_prior=True,
    gives_probabilities=False,
)
