"""A gold standard, and the pairs of genes on which it has an opinion."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.networks.edges import EdgeList
from regulode.network import Network
from regulode.notes import note
from regulode.study.names import match_names, some
from regulode.types import Array, Flags, Indices


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a gold standard says of each edge of a network."""

    judged: Flags
    true: Flags
    sign: Array
    """The true sign, or 0 if there is none or it is not known."""
    regulator: Indices
    """The regulator's position among the gold standard's genes."""


@dataclass(frozen=True, eq=False)
class Gold:
    """A pair is stored as ``regulator * len(genes) + target``."""

    source: str
    genes: tuple[str, ...]
    edges: Indices
    signs: Array
    judged: Indices | tuple[Flags, Flags]
    """The pairs themselves; or which genes are judged as regulators, and which as targets."""
    basis: str
    """The pairs judged, in words."""

    @classmethod
    def of(cls, table: EdgeList, all_pairs: bool = False) -> Self:
        size = len(table.genes)
        pair = table.regulator * np.int64(size) + table.target
        true = np.ones(len(table), bool) if table.weight is None else table.weight != 0
        distinct = table.regulator != table.target
        edges, which = np.unique(pair[true & distinct], return_inverse=True)
        stated = table.sign[true & distinct]
        up, down = (np.bincount(which, stated == sign, len(edges)) > 0 for sign in (1, -1))

        def among(positions: Indices) -> Flags:
            return np.bincount(positions, minlength=size) > 0

        everyone = np.ones(size, bool)
        judged: Indices | tuple[Flags, Flags]
        if all_pairs:
            judged, basis = (everyone, everyone), "all pairs of its genes"
        elif table.axes is not None:
            judged, basis = (among(table.axes[0]), among(table.axes[1])), "the cells of its matrix"
        elif not true[distinct].all():
            judged, basis = pd.unique(pair[distinct]), "the pairs that it lists"
        else:
            judged, basis = (among(table.regulator), everyone), "its regulators x its genes"
        gold = cls(table.source, table.genes, edges, up.astype(np.int8) - down, judged, basis)
        if not len(edges):
            raise InputError(f"{gold.source} has no true edge between two genes. Check the file.")
        if len(edges) == gold.pairs_by_regulator().sum():
            raise InputError(
                f"In {gold.source}, every pair judged ({basis}) is a true edge, so no ranking can "
                "be wrong. Add rows with a 0 for false pairs, or try --all-pairs."
            )
        return gold

    def pairs_by_regulator(self) -> Indices:
        """For each gene, the number of pairs judged in which it is the regulator."""
        if not isinstance(self.judged, tuple):
            return self._by_regulator(self.judged)
        regulators, targets = self.judged
        return np.where(regulators, targets.sum() - targets, 0)

    def edges_by_regulator(self) -> Indices:
        return self._by_regulator(self.edges)

    def judge(self, network: Network) -> Verdicts:
        position = self._positions(network.genes).astype(np.int32)
        regulator, target = position[network.regulator], position[network.target]
        known = (regulator >= 0) & (target >= 0) & (regulator != target)
        pair = regulator.astype(np.int64)
        pair *= len(self.genes)
        pair += target
        pair[~known] = -1
        if isinstance(self.judged, tuple):
            judged = known & self.judged[0][regulator] & self.judged[1][target]
        else:
            judged = _find(pair, self.judged) >= 0
        edge = _find(pair, self.edges)
        return Verdicts(judged, edge >= 0, self.signs[edge] * (edge >= 0), regulator)

    def _by_regulator(self, pairs: Indices) -> Indices:
        return np.bincount(pairs // len(self.genes), minlength=len(self.genes))

    def _positions(self, names: tuple[str, ...]) -> Indices:
        """Where each name is in `genes`, or -1. No two names get the same gene."""
        position = match_names(names, self.genes)
        back = match_names(self.genes, names)
        position[back[position] != np.arange(len(names))] = -1
        shared = np.count_nonzero(position >= 0)
        if names and not shared:
            raise InputError(
                f"{self.source} and the edges have no gene in common. It has {some(self.genes)}; "
                f"the edges have {some(names)}. Use the same kind of name in both."
            )
        if shared < len(self.genes):
            note(
                f"{self.source}: {shared:,} of its {len(self.genes):,} genes are in the list of "
                "edges. The pairs of the others count as unlisted."
            )
        return position


def _find(pairs: Indices, among: Indices) -> Indices:
    return pd.Index(among).get_indexer(pd.Index(pairs, copy=False))
