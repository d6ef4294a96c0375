"""Expression values as NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.table import clean_name


def as_frame(expression: Any, genes: Sequence[str] | None, times: Any) -> pd.DataFrame:
    """A table with a time column, from samples x genes or from series x times x genes.

    The series may be a list of arrays of unequal length, with a list of times for each, or a list
    of DataFrames that have their own labels.
    """
    if (
        isinstance(expression, list | tuple)
        and expression
        and all(isinstance(each, pd.DataFrame) for each in expression)
    ):
        numbered = dict(enumerate(expression, 1))
        joined: pd.DataFrame = pd.concat(numbered, names=["series"])
        return joined.droplevel(1) if joined.index.names[1] is None else joined
    try:
        if np.ndim(expression[0]) == 2:
            series = [np.asarray(each, dtype=np.float64) for each in expression]
        else:
            series = [np.asarray(expression, dtype=np.float64)]
        values = np.vstack(series)
    except (TypeError, ValueError, IndexError, KeyError) as error:
        raise InputError(
            "The expression must be a path, a DataFrame, an AnnData, or an array of numbers: "
            f"samples x genes, or series x times x genes ({error})."
        ) from error
    if series[0].ndim != 2:
        raise InputError("The array has one axis. Give samples x genes, or series x times x genes.")
    width = values.shape[1]
    names = [f"G{i + 1}" for i in range(width)] if genes is None else list(map(clean_name, genes))
    if len(names) != width:
        raise InputError(
            f"genes has {len(names):,} names, but the array's last axis has {width:,} values. "
            "Genes go along the last axis: turn the array if they do not."
        )
    frame = pd.DataFrame(values, columns=names)
    stacked = np.ndim(expression[0]) == 2
    if times is None and not stacked:
        return frame
    if times is None:
        times = [range(len(each)) for each in series]
    elif np.ndim(next(iter(times), 0)) == 0:
        times = [times] * len(series)
    if list(map(len, times)) != list(map(len, series)):
        raise InputError(
            f"times has the lengths {list(map(len, times))}, but the series have "
            f"{list(map(len, series))} rows. Give one time for each row."
        )
    frame.insert(0, "time", [time for each in times for time in each], allow_duplicates=True)
    if stacked:
        numbers = np.repeat(np.arange(1, len(series) + 1), list(map(len, series)))
        frame.insert(0, "series", numbers, allow_duplicates=True)
    return frame
