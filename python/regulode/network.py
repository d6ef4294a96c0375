"""A ranked list of edges: what every method of inference gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from regulode.arrays import Array, Indices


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

    def top(self, count: int) -> Self:
        """The best ``count`` edges."""
        return replace(
            self,
            regulator=self.regulator[:count],
            target=self.target[:count],
            columns={name: values[:count] for name, values in self.columns.items()},
        )
