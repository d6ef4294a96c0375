"""Which knockouts would tell the most about a network, from the probabilities of its edges.

Knocking out a regulator shows, for each gene, whether it responds. That is a noisy test of the edge
between them, and its value is the mutual information between the response and the edge.
docs/suggest.md describes the model.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from regulode.types import Flags, Floats, Indices

SENSITIVITY = 0.75
"""The share of a regulator's direct targets that respond to its knockout."""
FALSE_RESPONSES = 0.02
"""The share of unrelated genes that seem to respond."""
TRANSMISSION = 0.5
"""The rate at which a path through one other gene makes its end respond."""
LEAST_FOR_PATH = 0.1
"""Less probable edges are not followed in the search for such paths."""
COUNT_VARIANCE = 0.05
"""The variance of a target's number of regulators. It is small: whether a gene is regulated is much
clearer than by whom, so its candidates compete."""
_BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class Knockout:
    """One choice. Genes are positions, and the arrays have a value for each of its edges."""

    gene: int
    targets: Indices
    probabilities: Floats
    bits: Floats
    """The information expected on each edge, beyond what the earlier choices will give."""


def choose_knockouts(edges: sparse.csr_array, allowed: Flags) -> Iterator[Knockout]:
    """The ``allowed`` regulators, each the most informative one after those before it.

    ``edges`` is genes x genes, with the probability of each listed edge in its regulator's row.
    Equal gains go to the earlier gene.
    """
    probability = edges.data.astype(np.float64)
    bits = edge_information(probability, _indirect_responses(edges))
    variance = probability * (1 - probability)
    before = np.bincount(edges.indices, variance, edges.shape[1]) + COUNT_VARIANCE
    remaining = before.copy()

    def knockout(gene: int) -> Knockout:
        own = slice(edges.indptr[gene], edges.indptr[gene + 1])
        targets, v = edges.indices[own], variance[own]
        # Given the number of regulators, an edge's variance is v - v^2 / (the target's variance).
        unsettled = (1 - v / remaining[targets]) / (1 - v / before[targets])
        return Knockout(gene, targets, probability[own], bits[own] * unsettled)

    # A gain can only fall, so one that is out of date needs renewing only when it comes first.
    candidates = np.flatnonzero(allowed & (np.diff(edges.indptr) > 0)).tolist()
    queue = [(-np.inf, gene) for gene in candidates]
    while queue:
        choice = knockout(heapq.heappop(queue)[1])
        place = (-float(choice.bits.sum()), choice.gene)
        if queue and place > queue[0]:
            heapq.heappush(queue, place)
            continue
        yield choice
        own = slice(edges.indptr[choice.gene], edges.indptr[choice.gene + 1])
        settled = bits[own] / np.maximum(entropy(probability[own]), 1e-12)
        remaining[choice.targets] -= settled * variance[own]


def edge_information(probability: Floats, indirect: Floats) -> Floats:
    """The mutual information, in bits, between an edge and its target's response to a knockout.

    ``indirect`` is the chance that the target responds through other genes.
    """
    without = 1 - (1 - FALSE_RESPONSES) * (1 - indirect)
    with_edge = 1 - (1 - SENSITIVITY) * (1 - without)
    noise = probability * entropy(with_edge) + (1 - probability) * entropy(without)
    bits: Floats = entropy(probability * with_edge + (1 - probability) * without) - noise
    return bits.clip(0)


def entropy(chance: Floats) -> Floats:
    """The entropy, in bits, of events that have these chances."""
    chance = chance.clip(1e-15, 1 - 1e-15)
    bits: Floats = -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)
    return bits


def _indirect_responses(edges: sparse.csr_array) -> Floats:
    """For each edge, the chance that a path of two steps between its ends carries a response."""
    likely = edges.copy()
    likely.data[likely.data < LEAST_FOR_PATH] = 0
    likely.eliminate_zeros()
    paths = np.zeros(len(edges.data))
    sizes = np.diff(edges.indptr)
    regulators = np.flatnonzero(sizes)
    step = max(_BLOCK_CELLS // edges.shape[1], 1)
    for start in range(0, len(regulators), step):
        block = regulators[start : start + step]
        own = slice(edges.indptr[block[0]], edges.indptr[block[-1] + 1])
        rows = np.repeat(np.arange(len(block)), sizes[block])
        paths[own] = (likely[block] @ likely).toarray()[rows, edges.indices[own]]
    responses: Floats = -np.expm1(-TRANSMISSION * paths)
    return responses
