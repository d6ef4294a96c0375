"""The default method: one model of the evidence for each edge, from whatever a study has.

docs/methods/fused.md describes it. `rows` and `terms` prepare the regression, `rounds` runs it,
`learning` pools what targets share between rounds, and `combine` makes the probabilities.
"""

from regulode.methods.fused.driver import cost, infer
from regulode.methods.fused.options import Options

__all__ = ["Options", "cost", "infer"]
