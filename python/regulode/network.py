"""A ranked list of edges: what every method of inference gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from regulode.errors import require
from regulode.io.atomic import FilePath
from regulode.io.writers import write_network
from regulode.types import Array, Flags, Indices

if TYPE_CHECKING:
    from networkx import DiGraph


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Edges, best first, with no self-edges.

    >>> network.edges.head()  # doctest: +SKIP
    """

    genes: tuple[str, ...]
    regulator: Indices
    """For each edge, its regulator's position in `genes`."""
    target: Indices
    columns: Mapping[str, Array]
    """One value per edge: ``score``, ``sign`` (1, -1 or 0), then what the method adds."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """How it was made (version, method, seed, options, notes), as plain JSON values."""

    def __len__(self) -> int:
        return len(self.regulator)

    def __repr__(self) -> str:
        return f"Network of {len(self):,} edges, the best of which are\n{self.top(5).edges}"

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The columns ``regulator``, ``target``, ``score``, ``sign`` and the method's own."""
        names = np.array(self.genes, dtype=object)
        ends = {"regulator": names[self.regulator], "target": names[self.target]}
        return pd.DataFrame({**ends, **self.columns})

    @cached_property
    def connected(self) -> Indices:
        """The positions in `genes` of those that have an edge."""
        used = np.zeros(len(self.genes), bool)
        used[self.regulator] = used[self.target] = True
        return np.flatnonzero(used)

    def top(self, count: int) -> Self:
        """The best ``count`` edges."""
        require(count >= 0, "the number of edges", "at least 0", count)
        return self.select(slice(count))

    def select(self, which: Flags | Indices | slice) -> Self:
        """Some of the edges, by a mask or by increasing positions.

        >>> network.select(network.columns["probability"] > 0.5)  # doctest: +SKIP
        """
        if not isinstance(which, slice):
            which = np.arange(len(self))[which]  # A mask is then searched once for all columns.
        return replace(
            self,
            regulator=self.regulator[which],
            target=self.target[which],
            columns={name: values[which] for name, values in self.columns.items()},
        )

    def write(
        self, path: FilePath, format: str | None = None, *, threads: int | None = None
    ) -> None:
        """Write the edges as tsv, csv, dream, beeline, scenic, sif or graphml.

        Without ``format``, the end of the name decides. The record goes to ``<path>.run.json``.
        ``threads`` is as in `infer`.
        """
        from regulode.parallel import thread_count  # Reading a network needs no runner.

        write_network(self, path, format, thread_count(threads))

    def to_networkx(self) -> "DiGraph":
        """A directed graph of the genes that have an edge, with the columns as edge attributes."""
        from networkx import DiGraph

        table = self.edges
        ends = table["regulator"].tolist(), table["target"].tolist()
        attributes = table[list(self.columns)].to_dict("records")
        graph = DiGraph()
        graph.add_edges_from(zip(*ends, attributes, strict=True))
        return graph

    def regulons(self, size: int | None = None) -> pd.DataFrame:
        """The ``source``, ``target`` and ``weight`` that decoupler takes as its ``net``.

        A weight is the score as a share of the best score, negative for repression. Edges that
        score 0 are left out, and so are all but each regulator's best ``size``.

        >>> decoupler.mt.ulm(data=expression, net=network.regulons(50))  # doctest: +SKIP
        """
        require(size is None or size >= 1, "size", "at least 1", size)
        table = self.select(self.columns["score"] > 0).edges
        if size:
            table = table.groupby("regulator").head(size).reset_index(drop=True)
        weight = table["score"] / table["score"].max() * np.where(table["sign"] < 0, -1, 1)
        columns = {"source": table["regulator"], "target": table["target"], "weight": weight}
        return pd.DataFrame(columns)
