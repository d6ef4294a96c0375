"""Regulators' activities, read from the expression of their known targets."""

from regulode.methods.activity.projection import activities, regulon_matrix

__all__ = ["activities", "regulon_matrix"]
