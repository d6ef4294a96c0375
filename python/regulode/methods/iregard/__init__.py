"""iREGARD and REGARD: an S-System for each gene, found by differential evolution.

docs/methods/iregard.md describes them. `problem` poses one gene's problem to the Rust search,
`search` runs all genes, and `results` turns the parameters into edges or a model.
"""

from regulode.methods.iregard.options import Options, RegardOptions
from regulode.methods.iregard.results import fit, infer
from regulode.methods.iregard.search import cost

__all__ = ["Options", "RegardOptions", "cost", "fit", "infer"]
