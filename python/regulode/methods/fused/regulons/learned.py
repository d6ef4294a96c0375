"""The steps from a prior and the evidence of expression to the tables of the result."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regulode._core import Control
from regulode.methods.fused.numbers import expit, logit
from regulode.methods.fused.regulons.held_out import HeldOut, held_out_genes
from regulode.methods.fused.regulons.likeness import LANDMARKS
from regulode.methods.fused.regulons.membership import Regulons
from regulode.methods.fused.regulons.posterior import PRIOR_SOURCES, Posterior, standing
from regulode.methods.fused.regulons.profiles import MOST_COMPONENTS, MOST_NEIGHBOURS, gene_views
from regulode.methods.fused.regulons.sources import Sources, Terms
from regulode.methods.tables import Cost, Inference
from regulode.parallel import Block, Result, Runner
from regulode.study import Question
from regulode.types import Array, Floats, Indices

BLOCK_PAIRS, BLOCK_TARGETS = 100_000, (128, 512)
"""On fewer pairs at once, threads spend their time waiting for the interpreter."""
LEAST_ODDS = -9.0
"""Lower log-odds from expression tell no more than these."""


def prior_cost(question: Question) -> Cost:
    """What the prior adds to the cost of a run."""
    genes, samples = len(question.study.genes), len(question.study.samples)
    pairs = len(question.targets) * (len(question.regulators) + len(question.unmeasured))
    width = min(samples, MOST_COMPONENTS)
    products = genes * width * (2 * min(genes, MOST_NEIGHBOURS) + 8 * samples)
    return Cost(1 + 4e-11 * (products + 3 * LANDMARKS * pairs) + 1e-7 * pairs, 3e8 + 22 * pairs)


def with_examples(question: Question) -> Question:
    """The question with the targets that the weights are learned on, besides those asked for."""
    genes = held_out_genes(Regulons.of(question))
    return replace(question, targets=np.union1d(question.targets, genes))


@dataclass(frozen=True)
class Expression:
    """What expression alone says, as targets x measured regulators."""

    targets: Indices
    odds: Floats
    coexpression: Floats
    effect: Floats

    @cached_property
    def typical(self) -> float:
        """The log-odds of an edge about which nothing is known."""
        first = expit(self.odds[:1000])
        return float(logit(np.array((first.sum(dtype=float) + 0.01) / (first.size + 1))))

    def of(self, genes: Indices, width: int) -> tuple[Floats, Terms, Floats]:
        """The log-odds, the terms and the effects of ``genes``, widened to all candidates."""
        rows = np.searchsorted(self.targets, genes)
        odds = widen(self.odds[rows], width, self.typical)
        terms = {
            ("expression", "odds"): np.maximum(odds, LEAST_ODDS) - self.typical,
            ("expression", "coexpression"): widen(np.maximum(self.coexpression[rows], 0), width),
        }
        return odds, terms, widen(self.effect[rows], width)


def widen(table: Array, width: int, neutral: float = 0) -> Array:
    """Adds the columns of the regulators that were not measured."""
    extra = width - table.shape[1]
    return np.pad(table, [(0, 0), (0, extra)], constant_values=neutral) if extra else table


def with_prior(
    question: Question, targets: Indices, alone: Inference, runner: Runner, seed: int
) -> Inference:
    """Learns from the prior, and scores the question's targets.

    ``alone`` is the evidence of expression on ``targets``, which are those of `with_examples`.
    """
    expression = Expression(targets, *(alone.tables[k] for k in ("odds", "coexpression", "effect")))
    regulons = Regulons.of(question)
    views = gene_views(question.study, runner, seed)
    odds, terms, _ = expression.of(held_out_genes(regulons), len(regulons.columns))
    trust = alone.validation.get("dynamics_trust", 0.0)

    def learn(regulons: Regulons) -> tuple[Sources, HeldOut, Posterior]:
        sources = Sources.of(regulons, *views, runner)
        held = HeldOut.of(sources, terms)
        in_degree = float(regulons.sizes.sum()) / len(question.study.genes)
        return sources, held, Posterior.of(held, odds, trust, in_degree)

    sources, held, posterior = learn(regulons)
    if floor := _weak_edges_support(held, posterior):
        sources, held, posterior = learn(regulons.levelled(floor))
    names = [question.study.genes[gene] for gene in question.targets]
    data = (sources, expression, posterior, question.targets)
    block = int(np.clip(BLOCK_PAIRS // len(regulons.columns), *BLOCK_TARGETS))
    scored = runner.round("Probabilities", _score, data, names, block)
    tables = {"score": scored["probability"], "sign": scored["sign"], **scored}
    asked = np.isin(targets, question.targets)
    for name, table in alone.tables.items():
        if name != "odds":
            tables[name] = widen(table if asked.all() else table[asked], len(regulons.columns))
    weights = {" ".join(name): weight for name, weight in posterior.stack.weights.items()}
    findings = {"weights": weights, "prior_noise": posterior.noise, "weight_floor": floor}
    validation = {
        **held.validate(posterior.stack),
        "gain_over_counting": posterior.gain,
        "prior_precision": posterior.precision,
        "prior_reliance": posterior.reliance,
    }
    return Inference(tables, {**alone.findings, **findings}, {**validation, **alone.validation})


def _weak_edges_support(held: HeldOut, posterior: Posterior) -> float:
    """How well the prior's edges of low weight are borne out, as a share of how well those of high
    weight are. It is 0 unless they clearly are, and then the weights stand as given."""
    listed = held.labels > 0
    side = standing(held, posterior.stack.by_source(held.terms))[listed]
    strong, weak = held.labels[listed], 1 - held.labels[listed]
    if weak.sum() < 0.1 * len(weak) or strong @ side <= 0:
        return 0.0
    least = (weak @ side - 2 * np.linalg.norm(weak)) / weak.sum()
    return round(float(np.clip(least / (strong @ side / strong.sum()), 0, 1)), 1)


def _score(
    data: tuple[Sources, Expression, Posterior, Indices], _: None, block: Block, control: Control
) -> Result:
    sources, expression, posterior, targets = data
    regulons, genes = sources.regulons, targets[block.start : block.stop]
    odds, terms, effect = expression.of(genes, len(regulons.columns))
    terms |= sources.terms(genes)
    by_source = posterior.stack.by_source(terms)
    labels, given = regulons.labels[genes].toarray(), regulons.signs[genes].toarray()
    support = posterior.support(by_source, odds)
    listing = posterior.listing_odds(labels, regulons.covered[genes])
    # An activity has a direction only if the prior has signs, or the regulator has no profile.
    directed = (posterior.reliance > 0.5) & regulons.signed
    follows = terms["activity", "correlation"]
    sign = np.where((directed | (regulons.columns < 0)) & (follows != 0), follows, effect)
    control.advance(len(block))
    return {
        "probability": expit(logit(support) + listing),
        "sign": np.where(given != 0, given, np.sign(sign)).astype(np.int8),
        "known": (labels > 0).astype(np.int8),
        "support": support,
        **{source: by_source[source].astype(np.float16) for source in PRIOR_SOURCES},
        "prior": listing.astype(np.float16),
    }
