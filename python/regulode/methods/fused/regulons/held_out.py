"""How well the study finds the prior's own edges, when each target's are hidden."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regulode._core import Ranking
from regulode.methods.fused.regulons.membership import Regulons
from regulode.methods.fused.regulons.sources import Sources, Terms
from regulode.methods.fused.regulons.stacking import Pairs, Stack
from regulode.types import Flags, Floats, Indices

FOLDS = 5
MOST_PAIRS = 250_000
FEWEST_GENES = 300


def held_out_genes(regulons: Regulons) -> Indices:
    """The examples that the weights are learned on: a random sample, if there are very many."""
    return regulons.examples[: max(MOST_PAIRS // len(regulons.columns), FEWEST_GENES)]


@dataclass(frozen=True)
class HeldOut:
    """Those genes' evidence beside their labels. Each table is genes x candidates."""

    genes: Indices
    terms: Terms
    labels: Floats
    shares: Floats
    judged: Flags
    """Pairs of two genes, whose regulator has a target in the prior."""

    @classmethod
    def of(cls, sources: Sources, expression: Terms) -> Self:
        """``expression`` holds the terms that need no prior, for the `held_out_genes`."""
        regulons = sources.regulons
        genes = held_out_genes(regulons)
        judged = (regulons.sizes > 0) & (genes[:, None] != regulons.columns)
        terms = expression | sources.terms(genes)
        return cls(genes, terms, regulons.labels[genes].toarray(), regulons.shares(genes), judged)

    @property
    def learnable(self) -> Flags:
        """A regulator's only known target would teach that having no other is a good sign."""
        return self.judged & (self.shares > 1e-6)

    def pairs(self) -> Pairs:
        return Pairs.of(self.terms, self.labels, self.learnable)

    def pairs_given_degree(self) -> Pairs:
        """For comparing models: each is told how many regulators a gene has, so that it gains only
        by telling which. Well-studied genes have more, even in a shuffled prior."""
        degree = np.log(np.maximum(self.labels.sum(axis=1, keepdims=True), 1))
        told = np.broadcast_to(degree - degree.mean(), self.labels.shape)
        return Pairs.of({**self.terms, ("degree", "log"): told}, self.labels, self.learnable)

    def validate(self, stack: Stack) -> dict[str, float]:
        """The AUPR of the evidence and of counting, with weights and counts from other folds."""
        folds, pairs = np.arange(len(self.genes)) % FOLDS, self.pairs()
        pair_folds = np.broadcast_to(folds[:, None], self.labels.shape)[self.learnable]
        odds, counted = np.zeros((2, *self.labels.shape))
        for fold in np.unique(folds):
            inside = folds == fold
            others = pairs.select(pair_folds != fold).fit(stack)
            odds[inside] = others.log_odds({k: term[inside] for k, term in self.terms.items()})
            counted[inside] = self.labels[~inside].sum(axis=0) / max(np.sum(~inside), 1)
        hits = (self.labels[self.judged] >= 0.5).astype(np.uint32)
        edges = int(hits.sum())
        if not 0 < edges < len(hits):
            return {"held_out_edges": 0}

        def aupr(scores: Floats) -> float:
            ranking = Ranking(
                scores=scores[self.judged], hits=hits, pairs=len(hits), true_edges=edges
            )
            return ranking.average_precision()

        return {
            "held_out_edges": edges,
            "held_out_aupr": aupr(odds),
            "counting_aupr": aupr(counted),
            "chance_aupr": edges / len(hits),
        }
