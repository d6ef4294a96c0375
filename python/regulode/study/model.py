"""A study: expression values, and what is known of each sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Literal

import numpy as np

from regulode.types import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd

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
    perturbations: tuple[tuple[Perturbation, ...], ...]
    """For each sample; empty for wild type."""
    courses: tuple[Course, ...]
    time_unit: str = ""
    notes: tuple[str, ...] = ()
    """What was understood and what was left out, as lines for the user."""

    def to_frame(self) -> "pd.DataFrame":
        """The values, with a row for each sample and a column for each gene."""
        import pandas as pd

        return pd.DataFrame(self.values, list(self.samples), list(self.genes), copy=True)

    def __repr__(self) -> str:
        size = f"{len(self.genes):,} genes x {len(self.samples):,} samples"
        return f"Study of {size} in {len(self.courses):,} series, scale {self.scale!r}"
