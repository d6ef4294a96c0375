"""Adds the sources of evidence in log-odds, as far as the self-test trusts each."""

from dataclasses import dataclass

import numpy as np

from regulode.methods.fused.dynamics.learning import edge_rate
from regulode.methods.fused.numbers import logit
from regulode.types import Floats

# The log-odds of co-expression over those of any edge rise gently with weak evidence and steeply
# with strong evidence, as the share of known edges does in real studies.
WEAK_SLOPE, STRONG_SLOPE = 0.5, 1.6
# A knockout's effect may come along a path, so its log Bayes factor counts for this much.
PERTURBATION_SLOPE = 0.25
# Where the regression fails its test, nothing tells regulation from a shared cause, so no edge
# gets a higher probability than this.
UNTESTED_CEILING = 0.4
# However badly it fails, its odds fall by no more than this factor.
LEAST_TRUST = 0.1


@dataclass(frozen=True)
class Weighing:
    """How one study's evidence becomes log-odds."""

    trust: float
    """From 0 to 1: how far the regression's confidence is believed."""
    weight: float
    """From 0 to 1: its weight in the ranking, against co-expression and perturbations."""

    def odds(self, regression: Floats, coexpression: Floats, perturbation: Floats | None) -> Floats:
        """From the regression's calibrated log-odds, and the evidence of the other two."""
        simple = WEAK_SLOPE * coexpression + STRONG_SLOPE * np.maximum(coexpression, 0)
        simple += float(logit(np.array(edge_rate(simple.shape[1]))))
        if perturbation is not None:
            simple += PERTURBATION_SLOPE * perturbation
        believed = regression + float(np.log(max(self.trust, LEAST_TRUST)))
        odds: Floats = self.weight * believed + (1 - self.weight) * simple
        return odds

    def bounded(self, odds: Floats, ceilings: Floats) -> Floats:
        """The log-odds, bent so that the probabilities stay below the trust and below `ceilings`.

        Low probabilities hardly change, and a target's edges keep their order.
        """
        ceiling = ceilings * max(self.trust, UNTESTED_CEILING)
        bent: Floats = -np.log(np.exp(-odds) + (1 / ceiling - 1))
        return bent
