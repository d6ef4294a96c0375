"""Means of columns that may have missing values."""

import numpy as np

from regulode.types import Floats


def mean_of(values: Floats, empty: float = np.nan) -> Floats:
    """The mean of each column's known values, or ``empty`` if it has none."""
    counts = np.isfinite(values).sum(axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), empty)
