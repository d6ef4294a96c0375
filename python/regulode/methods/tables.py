"""What a method hands back, before it is ranked and cut."""

from collections.abc import Mapping

from regulode.arrays import Array

EdgeTables = Mapping[str, Array]
"""Targets x regulators matrices by column name: ``score`` (float32, at least 0), ``sign`` (int8),
then the method's own. Self-pairs may hold anything."""
