"""`fit`: from a user's data to an S-System, by any method."""

from regulode.fitting.driver import fit

__all__ = ["fit"]
