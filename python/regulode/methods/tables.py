"""What a method hands back: a forecast of its cost, and tables that are not yet ranked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from regulode.types import Array

EdgeTables = Mapping[str, Array]
"""Targets x regulators matrices by column name: ``score`` (float32, at least 0), ``sign`` (int8),
then the method's own. Self-pairs may hold anything. A table that needs only two decimals may be
float16, to save memory."""

Numbers = Mapping[str, Any]
"""Plain JSON values by name: finite Python numbers, None, names of genes, and lists and
dictionaries of those."""


@dataclass(frozen=True)
class Inference:
    """The result of a method of inference."""

    tables: EdgeTables
    findings: Numbers = field(default_factory=dict)
    """What it learned of the study, such as the lag. It becomes ``record["findings"]``."""
    validation: Numbers = field(default_factory=dict)
    """What it measured of its own reliability. It becomes ``record["validation"]``."""


class Cost(NamedTuple):
    """A method's rough forecast of what a question needs."""

    cpu_seconds: float
    bytes: float
