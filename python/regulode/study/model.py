"""A study: expression values, and what is known of each sample."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from regulode.arrays import Floats, Indices


def name_key(name: str) -> int:
    """A 64-bit hash of a name. It orders genes and keys their random streams."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8, key=b"regulode").digest())


@dataclass(frozen=True, order=True)
class Perturbation:
    """What was done to one gene in one sample."""

    gene: str
    """Its name. The study may lack the gene, if it was not measured or was left out."""
    strength: float
    """The factor on its production: 0 for a knockout, 0.5 for a knockdown, 2 when doubled."""


@dataclass(frozen=True, eq=False)
class Course:
    """One time course. Lags never cross courses, and a sample can belong to several."""

    name: str
    condition: str
    times: Floats
    """At least two, strictly increasing, in the study's unit."""
    samples: tuple[Indices, ...]
    """For each time, the rows of its replicates in `Study.values`."""


@dataclass(frozen=True, eq=False)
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
