"""The default method of `fit`: a search over each gene's equation, then a refinement of the whole.

docs/methods/stepwise.md describes it. `data` arranges the study, `rounds` runs the search on
regulators from `smoothing` with the weights of `noise`, and `whole` checks and refines the
coupled system.
"""

from regulode.methods.stepwise.stages import fit
from regulode.methods.stepwise.stepwise_options import Options

__all__ = ["Options", "fit"]
