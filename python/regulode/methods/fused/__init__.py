"""The default method: one model of the evidence for each edge, from whatever a study has.

docs/methods/fused.md describes it. `expression` weighs each edge by expression alone,
`regulons` adds what a prior teaches, and `inference` makes the result.
"""

from regulode.methods.citations import PFBNET_PAPER
from regulode.methods.fused.inference import cost, infer, notes
from regulode.methods.fused.options import Options
from regulode.methods.interface import InferenceMethod

__all__ = ["FUSED", "Options", "cost", "infer"]

FUSED = InferenceMethod(
    name="fused",
    options=Options,
    revision=4,
    summary="gives each edge a probability from a sparse Bayesian regression of each gene's "
    "dynamics, from co-expression and from any perturbations. Given a prior network, it adds each "
    "gene's likeness to a regulator's known targets and the regulator's activity, with weights "
    "that are learned by predicting the prior's own edges out of fold",
    citations=(PFBNET_PAPER,),
    infer=infer,
    cost=cost,
    notes=notes,
    uses_prior=True,
    reads_activities=True,
    gives_probabilities=True,
)
