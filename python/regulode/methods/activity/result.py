"""Which regulators act, when, and how surely."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

SIGNIFICANT = 0.05
_SHOWN = ["regulator", "condition", "targets", "peak", "onset", "q"]


@dataclass(frozen=True, eq=False, repr=False)
class Activity:
    """Regulators' activities. A unit is what a random set of genes shows in a typical sample.

    >>> result.summary.query("q < 0.05").sort_values("onset")  # doctest: +SKIP
    """

    summary: pd.DataFrame
    """A row for each regulator in each condition, or in the one comparison, strongest first."""
    scores: pd.DataFrame
    """Samples x regulators, about the study's median sample."""
    errors: "pd.Series[float]"
    """For each regulator, the standard deviation of `scores` between replicates, or NaN."""
    courses: pd.DataFrame
    """``regulator``, ``condition``, ``time``, the smooth ``change``, and its 95% band from ``low``
    to ``high``."""
    time_unit: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)
    """How it was made, as plain JSON values."""

    def __repr__(self) -> str:
        regulators, samples = self.scores.shape[::-1]
        return (
            f"Activity of {regulators:,} regulators in {samples:,} samples, the strongest of "
            f"which are\n{self.summary.head()[_SHOWN].to_string(float_format='{:.3g}'.format)}"
        )


def leading(summary: pd.DataFrame, regulators: int | None = None) -> pd.DataFrame:
    """The rows with q < 0.05 and then the rest; or the first row of so many ``regulators``."""
    rows = summary.iloc[np.argsort(~(summary["q"] < SIGNIFICANT).to_numpy(), kind="stable")]
    return rows if regulators is None else rows.drop_duplicates("regulator").head(regulators)
