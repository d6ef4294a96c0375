"""From the chance that the prior would list an edge to the chance that the edge is real.

The two differ where the prior is noisy, where it is too small to learn from, and where the edge is
in fact listed. Each correction rests on something measured on the held-out genes.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regulode.methods.fused.numbers import expit, logit
from regulode.methods.fused.regulons.held_out import HeldOut
from regulode.methods.fused.regulons.stacking import Stack
from regulode.types import Flags, Floats

PRIOR_SOURCES = ("activity", "likeness", "reach")
CHANCE_GAIN = 10.0
"""A gain in log-likelihood of about this size is as likely luck as skill."""
PLAUSIBLE_IN_DEGREE = 3.0
"""What a prior lists beyond this many regulators for each gene of the study is taken for noise."""
MOST_NOISE = 0.75
CEILING = 0.75
"""The weights are learned on genes that have a known regulator, and not every gene has one."""
MOST_RECALL = 0.5
"""No prior is taken to hold more than this share of a gene's regulators."""
BORROWED_EDGES = 100.0
"""A regulon's own precision counts as much as the whole prior's at this size."""


@dataclass(frozen=True)
class Posterior:
    """Vectors have one value for each candidate."""

    stack: Stack
    gain: float
    """What all evidence adds to counting, in log-likelihood of the held-out edges."""
    reliance: float
    """From 0 to 1: how far the stack takes over from the probabilities of expression alone."""
    ceiling: float
    """The highest probability of an edge that is not listed."""
    shrinkage: float
    """The factor on the prior's sources where they are added to expression's own log-odds."""
    precision: float
    """The share of the prior's edges that the study bears out."""
    noise: float
    """The share of the stack's prediction that is taken to be of the prior's false edges."""
    typical: Floats
    """The stack's log-odds for a typical gene."""
    base: Floats
    """What those become without the noise."""
    shift: Floats | float = 0.0
    """Added to expression's log-odds with the prior's sources, to keep the number of edges."""
    listing: Floats | float = 1.0
    """The Bayes factor of being listed."""
    recall: float = 0.0
    """The share of a covered gene's true edges that the prior lists."""

    @classmethod
    def of(cls, held: HeldOut, expression: Floats, trust: float, in_degree: float) -> Self:
        """``expression`` holds the held-out genes' log-odds without a prior, and ``trust`` how far
        those passed their own test. ``in_degree`` is the prior's edges for each gene of the study.
        """
        stack, pairs = held.pairs().fit(), held.pairs_given_degree()
        counting, alone, both, full = (
            pairs.only(["degree", *sources]).fit().likelihood
            for sources in (
                ["reach"],
                ["expression"],
                ["expression", "reach"],
                ["expression", *PRIOR_SOURCES],
            )
        )
        gain = full - counting
        explained = max(both - counting + CHANCE_GAIN, CHANCE_GAIN) / max(gain, CHANCE_GAIN)
        reliance = 1 - min(explained, 1) ** 2
        shrinkage = float(expit(np.array((full - alone) / 2)))
        by_source = stack.by_source(held.terms)
        chance, alone_chance = expit(stack.log_odds(held.terms)), expit(expression)
        precision, each = _precision(held, standing(held, by_source), alone_chance, 1 - reliance)
        noise = float(np.clip(1 - PLAUSIBLE_IN_DEGREE / in_degree, 0, 1 - precision))
        noise = min(noise, MOST_NOISE)
        typical = logit(chance.mean(axis=0))
        # A noisy prior's reach counts for less, and what the study bears out of it for more.
        base = (1 - noise) * typical + noise * np.log(each / precision)
        # An edge that neither test vouches for is never more likely than not.
        ceiling = reliance * CEILING + (1 - reliance) * (1 + trust) / 2
        found = cls(stack, gain, reliance, ceiling, shrinkage, precision, noise, typical, base)
        learned, adjusted = found._readings(by_source, expression)
        found = replace(
            found,
            base=base + _offset(learned, (1 - noise) * found.independence * float(chance.mean())),
            shift=_offset(adjusted, float(alone_chance.mean())),
        )
        support = found.support(by_source, expression)
        rate, sizes = float(support[:, held.judged.any(axis=0)].mean()), held.labels.sum(axis=0)
        # Small regulons are drawn to the mean size, as far as chance could explain their sizes.
        mean, variance = sizes[sizes > 0].mean(), sizes[sizes > 0].var()
        relative = 1 + max(1 - mean / (variance + 1e-9), 0) * (sizes / mean - 1)
        found = replace(
            found,
            listing=1 + each / (1 - each) / (rate * np.maximum(relative, 0.1)),
            recall=min(precision * float(mean) / len(held.genes) / rate, MOST_RECALL),
        )
        # A regulator whose listed edges are borne out has more targets than expression showed.
        listing = found.listing_odds(held.labels, np.asarray(held.labels.any(axis=1)))
        final = expit(np.add(logit(support), listing))
        growth = np.log((final.sum(axis=0) + 0.3) / (support.sum(axis=0) + 0.3))
        return replace(found, shift=found.shift + growth)

    @property
    def independence(self) -> float:
        """Genes that move together share false motifs too, so a noisy prior is partly borne out by
        chance. This is the share of its evidence that counts."""
        return 1 - self.noise / 2

    def support(self, by_source: dict[str, Floats], expression: Floats) -> Floats:
        """The probability of each edge, before it is known whether the prior lists it."""
        learned, adjusted = self._readings(by_source, expression)
        mixed = expit(self.reliance * learned + (1 - self.reliance) * adjusted)
        return mixed * self.ceiling

    def listing_odds(self, labels: Floats, covered: Flags) -> Floats:
        """What being listed, or left out of a covered gene's list, adds to the log-odds."""
        factor = labels * self.listing + (1 - labels) * (1 - self.recall * covered[:, None])
        return np.log(factor, dtype=np.float32) * np.float32(self.independence)

    def _readings(self, by_source: dict[str, Floats], expression: Floats) -> tuple[Floats, Floats]:
        """The log-odds by the stack, and by expression with the prior's sources added."""
        from_prior = sum(by_source[source] for source in PRIOR_SOURCES)
        lift = from_prior + by_source["expression"] + (self.stack.intercept - self.typical)
        if self.noise:
            # A gene that resembles the targets of every motif has a long promoter, and no more.
            lift -= self.noise * lift.mean(axis=1, keepdims=True)
        learned = self.base + lift / (1 - self.noise)
        return learned, expression + self.shrinkage * from_prior + self.shift


def standing(held: HeldOut, by_source: dict[str, Floats]) -> Floats:
    """1 for the half of each regulator's genes with the better evidence, and -1 for the rest.

    Only evidence for the pair counts: not the regulator's reach, nor what the gene has for all.
    """
    lift = sum(table for source, table in by_source.items() if source != "reach")
    lift = lift - np.mean(lift, axis=1, keepdims=True) * (1 - 1 / held.judged.any(axis=0).sum())
    signs: Floats = np.sign(lift - np.median(lift, axis=0)) * held.learnable
    return signs


def _precision(
    held: HeldOut, side: Floats, expression: Floats, weight: float
) -> tuple[float, Floats]:
    """The share of listed edges that are borne out, in all and for each candidate.

    A false edge falls in either half of the evidence alike, so the excess in the better half is
    real. Expression's own probabilities, as far as ``weight`` trusts them, tell more sharply.
    """
    listed = (held.labels > 0) & held.learnable
    lift = (expression / (expression.mean(axis=0) + 1e-12))[listed]
    labels, grid = held.labels[listed], np.linspace(1e-4, 0.98, 100)
    fits = np.array(
        [labels @ (np.log1p(p * side[listed]) + weight * np.log1p(p * (lift - 1))) for p in grid]
    )
    posterior = np.exp(fits - fits.max())
    # Beforehand, it is even odds that the prior has nothing to do with the study.
    posterior[0] *= len(grid)
    overall = float(posterior @ grid / posterior.sum())
    sizes, excess = held.labels.sum(axis=0), (held.labels * side).sum(axis=0)
    own = (excess - sizes * excess.sum() / sizes.sum()) / (sizes + BORROWED_EDGES)
    # Differences among regulons count only as far as the whole prior is borne out.
    each = overall + min(4 * overall, 1) * own
    return overall, np.clip(each, overall / 4, 0.98).astype(np.float32)


def _offset(odds: Floats, mean: float) -> float:
    """What must be added to ``odds`` for their probabilities to have this mean."""
    offset = 0.0
    for _ in range(30):
        chance = expit(odds + offset)
        found = float(chance.mean()) + 1e-30
        if abs(gap := float(np.log(mean / found))) < 1e-3:
            break
        offset += gap
    return offset
