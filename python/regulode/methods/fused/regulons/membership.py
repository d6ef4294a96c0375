"""The known regulons of the candidate regulators, as labels to learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from regulode.errors import InputError
from regulode.study import Question
from regulode.study.names import some
from regulode.types import Flags, Floats, Indices


@dataclass(frozen=True)
class Regulons:
    """Matrices are genes x candidates: the measured regulators, and then the unmeasured."""

    labels: sparse.csr_array
    """Up to 1 for an edge of the prior, and less for one of low weight."""
    signs: sparse.csr_array
    """1 or -1 where the prior gives a sign."""
    columns: Indices
    """For each candidate its position among the genes, or -1."""
    covered: Flags
    """For each gene, whether the prior gives it any regulator."""
    examples: Indices
    """The genes that are learned from, whose missing edges count as absent."""

    @classmethod
    def of(cls, question: Question) -> Self:
        prior, n_genes = question.prior, len(question.study.genes)
        assert prior is not None
        columns = np.r_[question.regulators, np.full(len(question.unmeasured), -1)]
        place = np.full(len(prior.regulators), -1)
        measured = np.isin(prior.columns, question.regulators)
        place[measured] = np.searchsorted(question.regulators, prior.columns[measured])
        place[list(question.unmeasured)] = np.arange(len(question.regulators), len(columns))
        used = place[prior.regulator] >= 0
        if not used.any():
            raise InputError(
                f"No regulator of the prior is a candidate. The prior has {some(prior.regulators)}."
                " Add them to the list of regulators, or give no list."
            )
        ends, shape = (prior.target[used], place[prior.regulator[used]]), (n_genes, len(columns))
        labels = np.minimum(prior.weight / _typical(prior.weight), 1)[used]
        covered = np.isin(np.arange(n_genes), prior.target)
        return cls(
            sparse.csr_array((labels.astype(np.float32), ends), shape=shape),
            sparse.csr_array((prior.sign[used], ends), shape=shape),
            columns,
            covered,
            _examples(covered, np.bincount(prior.regulator)),
        )

    @cached_property
    def sizes(self) -> Floats:
        """For each candidate, the sum of its labels."""
        return np.asarray(self.labels.sum(axis=0), dtype=np.float32)

    @cached_property
    def signed(self) -> Flags:
        """For each candidate, whether the prior gives any of its edges a sign."""
        return np.asarray(abs(self.signs).sum(axis=0) > 0)

    def places(self, genes: Indices) -> Indices:
        """For each of ``genes`` its place among `examples`, or -1."""
        return np.where(np.isin(genes, self.examples), np.searchsorted(self.examples, genes), -1)

    def shares(self, genes: Indices) -> Floats:
        """Genes x candidates: the share of the other examples that each candidate regulates."""
        others = len(self.examples) - (self.places(genes) >= 0).astype(np.float32)
        known = np.maximum(self.sizes - self.labels[genes].toarray(), 0)
        shares: Floats = known / np.maximum(others, 1)[:, None]
        return shares

    def levelled(self, floor: float) -> Self:
        """The same, with every label moved the fraction ``floor`` of its way to 1."""
        labels = self.labels.copy()
        labels.data += np.float32(floor) * (1 - labels.data)
        return replace(self, labels=labels)


def _typical(weights: Floats) -> float:
    """The weight above which half of all weight lies, which neither a unit nor a long tail of
    negligible edges changes."""
    ordered = np.sort(weights)
    mass = np.cumsum(ordered, dtype=float)
    return float(ordered[np.searchsorted(mass, mass[-1] / 2)])


def _examples(covered: Flags, sizes: Indices) -> Indices:
    """The covered genes, and as many others as the prior needs for contrast.

    A database is silent on the genes that nobody studied, and its regulons are each other's
    contrast. One regulator's ChIP peaks have no such contrast, and there every gene was examined.
    The share of the other genes that is added runs smoothly between the two.
    """
    concentration = np.sum((sizes / sizes.sum()) ** 2)
    others = np.flatnonzero(~covered)
    # Genes come in the order of a hash, so the first ones are a random sample.
    return np.union1d(np.flatnonzero(covered), others[: round(concentration**2 * len(others))])
