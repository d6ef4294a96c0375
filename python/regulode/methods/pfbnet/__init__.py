"""PFBNet (Che et al. 2020): boosting on accumulated lags, fused with priors."""

from regulode.methods.pfbnet.inference import cost, infer
from regulode.methods.pfbnet.options import Options

__all__ = ["Options", "cost", "infer"]
