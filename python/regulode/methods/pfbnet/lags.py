"""The rows of the regression of Eq. 3: each sample beside its regulators' earlier values."""

from dataclasses import dataclass

import numpy as np

from regulode._core import accumulate_lags
from regulode.methods.pfbnet.pfbnet_options import PfbnetOptions
from regulode.study import Study
from regulode.study.means import fill_gaps, mean_of, replicate_means
from regulode.types import Floats


@dataclass(frozen=True)
class LaggedRows:
    """Two rows x genes matrices."""

    accumulated: Floats
    """Eq. 5, on the means of replicates."""
    responses: Floats
    """Centred, with NaN where missing."""


def count_rows(study: Study, lags: int) -> int:
    return sum(len(replicates) for course in study.courses for replicates in course.samples[lags:])


def lagged_rows(study: Study, values: Floats, options: PfbnetOptions) -> LaggedRows:
    """Each replicate that has k earlier times in its course is a row. Genes are z-scored first."""
    in_courses = np.unique(np.concatenate([r for c in study.courses for r in c.samples]))
    values = values / np.fmax.reduce(np.abs(values), axis=0).clip(1e-300)  # squares stay in range
    centred = values - mean_of(values[in_courses], empty=0)
    spread = np.sqrt(mean_of(centred[in_courses] ** 2, empty=0))
    # A gene that varies only outside the courses is left with rounding errors, not with a signal.
    varies = spread > 1e-12 * np.sqrt(mean_of(values**2, empty=0))
    z = centred / np.where(varies, spread, np.inf)

    means = np.concatenate([fill_gaps(replicate_means(z, c.samples)) for c in study.courses])
    lengths = [len(course.times) for course in study.courses]
    accumulated = accumulate_lags(
        points=means, lengths=lengths, lags=options.lags, decay=options.decay
    )
    predicted = [rows for course in study.courses for rows in course.samples[options.lags :]]
    responses = z[np.concatenate(predicted)]
    return LaggedRows(
        np.repeat(accumulated.astype(np.float32), [len(rows) for rows in predicted], axis=0),
        (responses - mean_of(responses, empty=0)).astype(np.float32),
    )
