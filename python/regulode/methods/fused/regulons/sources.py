"""The evidence that the known regulons give on each pair, in terms that `stacking` weighs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from regulode._core import Control
from regulode.methods.fused.regulons.activity_evidence import Activities
from regulode.methods.fused.regulons.likeness import RARE, Likeness, fit_likeness
from regulode.methods.fused.regulons.membership import Regulons
from regulode.parallel import Block, Result, Runner
from regulode.types import Floats, Indices

Terms = dict[tuple[str, str], Floats]
"""Genes x candidates tables, by their source and a name within it. Each is near 0 where it says
nothing."""


@dataclass(frozen=True)
class Sources:
    """All that was learned from the regulons."""

    regulons: Regulons
    profiles: Floats
    views: Mapping[str, Floats]
    likeness: Mapping[str, Likeness]
    """For each view."""
    activities: Activities

    @classmethod
    def of(
        cls, regulons: Regulons, profiles: Floats, views: Mapping[str, Floats], runner: Runner
    ) -> Self:
        points = [view[regulons.examples] for view in views.values()]
        fits = runner.round("Likeness", _fit_views, (points, regulons), list(views), 1)
        likeness = {
            name: Likeness(
                points[index][: fits["centre"].shape[1]],
                **{field: values[index] for field, values in fits.items()},
            )
            for index, name in enumerate(views)
        }
        activities = Activities.of(profiles, regulons, runner.threads)
        return cls(regulons, profiles, views, likeness, activities)

    def terms(self, genes: Indices) -> Terms:
        """The evidence on ``genes``, none of which comes from their own edges in the prior."""
        regulons = self.regulons
        places, share = regulons.places(genes), regulons.shares(genes)
        n_examples, known = len(regulons.examples), share > 1e-6
        typical = float(regulons.sizes[regulons.sizes > 0].mean()) / n_examples
        root = _root(share)
        terms: Terms = {
            ("reach", "log"): np.log((share + 0.5 / n_examples) / (typical + 0.5 / n_examples)),
            ("reach", "root"): root - float(_root(np.array(typical))),
        }
        residuals = regulons.labels[genes].toarray() - regulons.sizes / n_examples
        error = np.sqrt(share + RARE)
        for name, view in self.views.items():
            excess = self.likeness[name].excess(view[genes], places, residuals)
            excess *= known
            # The first suits a large regulon and the second a small one.
            terms["likeness", f"{name} root"] = _root(np.maximum(share + excess, 0)) - root
            terms["likeness", f"{name} z"] = excess / error
        alone, jointly = self.activities.evidence(self.profiles[genes], places, share.shape[1])
        terms["activity", "correlation"] = alone
        terms["activity", "rival"] = np.broadcast_to(alone.max(axis=1, keepdims=True), alone.shape)
        terms["activity", "regression"] = np.log1p(np.abs(jointly))
        return terms


def _root(share: Floats) -> Floats:
    """A square root evens out the noise of a share."""
    root: Floats = 3 * np.sqrt(share + 0.002)
    return root


def _fit_views(
    data: tuple[list[Floats], Regulons], _: None, block: Block, control: Control
) -> Result:
    points, regulons = data
    fits = [fit_likeness(points[view], regulons.labels[regulons.examples]) for view in block]
    control.advance(len(block))
    fields = ("coefficients", "centre", "leverage")
    return {field: np.stack([getattr(fit, field) for fit in fits]) for field in fields}
