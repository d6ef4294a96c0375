"""A study: expression values, and what is known of each sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Literal

import numpy as np

from regulode.study.means import mean_of
from regulode.types import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd

KNOCKOUT, KNOCKDOWN, OVEREXPRESSION = 0.0, 0.5, 2.0
"""The factor on a gene's production, where none is given."""

_PSEUDOCOUNT_SHARE = 0.05
_KEYED = blake2b(digest_size=8, key=b"regulode")


def name_key(name: str) -> int:
    """A 64-bit hash of a name. It orders genes and keys their random streams."""
    return int.from_bytes(_digest(name))


def name_keys(names: Iterable[str]) -> Indices:
    """`name_key` of each name, as uint64."""
    return np.frombuffer(b"".join(map(_digest, names)), ">u8").astype(np.uint64)


def _digest(name: str) -> bytes:
    state = _KEYED.copy()
    state.update(name.encode())
    return state.digest()


@dataclass(frozen=True, order=True)
class Perturbation:
    """What was done to one gene in one sample."""

    gene: str
    """Its name. The study may lack the gene, if it was not measured or was left out."""
    strength: float
    """The factor on its production: 0 for a knockout, 0.5 for a knockdown, 2 when doubled."""

    @property
    def kind(self) -> str:
        if self.strength > 1:
            return "overexpressed"
        return "knocked down" if self.strength else "knocked out"

    def __str__(self) -> str:
        return f"{self.gene}:{self.strength:g}" if self.strength else f"{self.gene}(-/-)"


@dataclass(frozen=True, eq=False)
class Course:
    """One time course. Lags never cross courses, and a sample can belong to several."""

    name: str
    condition: str
    times: Floats
    """At least two, strictly increasing, in the study's unit."""
    samples: tuple[Indices, ...]
    """For each time, the rows of its replicates in `Study.values`."""


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Immutable, with genes in the order of `name_key` and samples in a canonical order."""

    genes: tuple[str, ...]
    samples: tuple[str, ...]
    values: Floats
    """Samples x genes, float64, with NaN where missing. No gene is constant."""
    scale: Literal["counts", "linear", "log"]
    """Counts are already normalised for library size, and remain on a linear scale."""
    times: Floats
    """For each sample its time, or NaN for a steady state."""
    conditions: tuple[str, ...]
    batches: tuple[str, ...]
    series: tuple[str, ...]
    """For each sample the culture or individual that it came from, or empty text."""
    perturbations: tuple[tuple[Perturbation, ...], ...]
    """For each sample; empty for wild type."""
    courses: tuple[Course, ...]
    time_unit: str = ""
    notes: tuple[str, ...] = ()
    """What was understood and what was left out, as lines for the user."""
    log_base: float = 2.0
    log_offset: float = 0.0
    """On the log scale, a value is the logarithm to `log_base` of the level plus this offset."""
    scale_in_doubt: bool = False
    """Whether the values fit another scale or base too, and the user named none."""

    def linear_values(self) -> Floats:
        """Samples x genes, as levels: logarithms are undone, with their base and their offset."""
        if self.scale != "log":
            return self.values
        levels: Floats = np.maximum(self.log_base**self.values - self.log_offset, 0)
        return levels

    def log2_values(self) -> Floats:
        """Samples x genes, on a scale where a difference of 1 is a doubling.

        Counts gain a pseudocount of 1. A gene on a linear scale gains one only if it reaches 0,
        and then in proportion to its mean, so that its unit does not matter.
        """
        if self.scale == "log":
            return self.values if self.log_base == 2 else self.values * np.log2(self.log_base)
        levels = np.maximum(self.values, 0)
        if self.scale == "counts":
            levels += 1
            return np.asarray(np.log2(levels, out=levels))
        offset = _PSEUDOCOUNT_SHARE * mean_of(levels, 0) * (levels == 0).any(axis=0)
        return np.asarray(np.log2(np.maximum(levels + offset, np.finfo(float).tiny)))

    def to_frame(self) -> "pd.DataFrame":
        """The values, with a row for each sample and a column for each gene."""
        import pandas as pd

        return pd.DataFrame(self.values, list(self.samples), list(self.genes), copy=True)

    def __repr__(self) -> str:
        size = f"{len(self.genes):,} genes x {len(self.samples):,} samples"
        return f"Study of {size} in {len(self.courses):,} series, scale {self.scale!r}"
