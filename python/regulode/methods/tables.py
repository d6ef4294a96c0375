"""What a method hands back: a forecast of its cost, and tables that are not yet ranked."""

from collections.abc import Mapping
from typing import NamedTuple

from regulode.types import Array

EdgeTables = Mapping[str, Array]
"""Targets x regulators matrices by column name: ``score`` (float32, at least 0), ``sign`` (int8),
then the method's own. Self-pairs may hold anything."""


class Cost(NamedTuple):
    """A method's rough forecast of what a question needs."""

    cpu_seconds: float
    bytes: float
