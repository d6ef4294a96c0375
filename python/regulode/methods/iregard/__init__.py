"""iREGARD and REGARD: an S-System for each gene, found by differential evolution.

docs/methods/iregard.md describes them. `decoupling` poses one gene's problem to the Rust search,
`searches` runs all genes, and `kinetic_orders` turns the parameters into edges or a model.
"""

from regulode.methods.citations import IREGARD_PAPER
from regulode.methods.interface import FitMethod, InferenceMethod
from regulode.methods.iregard.iregard_options import IregardOptions, RegardOptions
from regulode.methods.iregard.kinetic_orders import fit, infer
from regulode.methods.iregard.searches import cost, fit_seconds

__all__ = ["IREGARD", "IREGARD_FIT", "REGARD", "REGARD_FIT", "IregardOptions", "RegardOptions"]


def _records(
    name: str, options: type[IregardOptions], origin: str
) -> tuple[InferenceMethod[IregardOptions], FitMethod[IregardOptions]]:
    """One search serves both `infer` and `fit`."""
    inference = InferenceMethod(
        name=name,
        options=options,
        revision=1,
        summary=f"is {origin}: it fits one S-System equation per gene by differential evolution, "
        "with a penalty on the number of regulators, and then prunes weak kinetic orders",
        citations=(IREGARD_PAPER,),
        infer=infer,
        cost=cost,
        uses_prior=False,
        gives_probabilities=False,
    )
    return inference, FitMethod(
        name=name,
        options=options,
        revision=2,
        summary=inference.summary,
        citations=inference.citations,
        fit=fit,
        cpu_seconds=fit_seconds,
    )


IREGARD, IREGARD_FIT = _records("iregard", IregardOptions, "iREGARD (Chowdhury et al. 2014)")
REGARD, REGARD_FIT = _records(
    "regard", RegardOptions, "REGARD, as described by Chowdhury et al. (2014)"
)
