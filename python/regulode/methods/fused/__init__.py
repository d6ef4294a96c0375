"""The default method: one model of the evidence for each edge, from whatever a study has.

docs/methods/fused.md describes it. `expression` weighs each edge by expression alone, and
`inference` makes the result.
"""

from regulode.methods.fused.inference import cost, infer
from regulode.methods.fused.options import Options

__all__ = ["Options", "cost", "infer"]
