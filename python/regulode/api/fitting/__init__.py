"""`fit`: from a user's data to an S-System, by any method."""

from regulode.api.fitting.steps import fit

__all__ = ["fit"]
