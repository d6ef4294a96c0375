"""The default method of `fit`: a search over each gene's equation, then a refinement of the whole.

docs/methods/stepwise.md describes it. `observations` arranges the study, `selection` runs the
search on regulators from `smoothing` with the weights of `noise`, and `whole` refines the coupled
system, with `shooting` for one that loses its rhythm or its fates.
"""

from regulode.methods.citations import IREGARD_PAPER
from regulode.methods.interface import FitMethod
from regulode.methods.stepwise.stages import fit, fit_seconds
from regulode.methods.stepwise.stepwise_options import Options

__all__ = ["STEPWISE", "Options"]

STEPWISE = FitMethod(
    name="stepwise",
    options=Options,
    revision=3,
    summary="chooses each gene's regulators in a decoupled S-System (as in Chowdhury et al. 2014) "
    "by a stepwise search with Levenberg-Marquardt fits, and then refines the coupled system",
    citations=(IREGARD_PAPER,),
    fit=fit,
    cpu_seconds=fit_seconds,
    uses_prior=True,
    fits_treatments=lambda options: options.stimuli,
)
