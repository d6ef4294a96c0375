"""From a study and its regulons to activities, courses and tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from regulode.errors import InputError
from regulode.methods.activity.cohorts import (
    cohorts_of,
    from_reference,
    holds_ratios,
    named_pair,
)
from regulode.methods.activity.comparisons import Comparison, Design, Error
from regulode.methods.activity.projection import Projection, regulon_matrix
from regulode.methods.activity.refinement import (
    MOST_SAMPLES,
    refined_scores,
    specific,
    standardised,
)
from regulode.methods.activity.result import Activity
from regulode.methods.activity.significance import (
    Noise,
    Tests,
    moderated,
    q_values,
    variance_inflation,
)
from regulode.methods.activity.timing import onsets, peaks, smoothed
from regulode.study import Study
from regulode.study.names import counted
from regulode.study.prior import Prior
from regulode.types import Floats, Indices

FEWEST_TARGETS = 5
MOST_REGULATORS = 6000
COMPENDIUM = 20
"""From this many steady conditions, a programme that many of them share is not their subject."""
_COURSES = ["regulator", "condition", "time", "change", "low", "high"]
_SUMMARY = ["regulator", "condition", "targets", "direction", "strength", "peak", "error"]
_SUMMARY += ["peak_time", "onset", "p", "q", "against"]


def usable_regulons(
    prior: Prior, genes: int, fewest: int, among: Indices | None = None
) -> tuple[list[str], sparse.csr_array]:
    """The regulators with ``fewest`` targets or more ``among`` the genes, and their weights."""
    weights = regulon_matrix(prior, genes)
    weights = weights if among is None else weights[among]
    sizes = np.bincount(weights.indices, minlength=weights.shape[1])
    kept = np.flatnonzero((sizes >= fewest) & (sizes > 0))
    if not len(kept):
        raise InputError(
            f"No regulator of the prior has {counted(fewest, 'target')} in the study; the most is "
            f"{sizes.max():,}. Give a fuller prior, or lower the least number of targets."
        )
    if len(kept) > MOST_REGULATORS:
        raise InputError(
            f"The prior has {len(kept):,} regulators with targets in the study, and the limit is "
            f"{MOST_REGULATORS:,}. Check that its regulators and targets are not swapped."
        )
    return [prior.regulators[each] for each in kept], specific(weights[:, kept])


def analyse(
    study: Study,
    regulators: Sequence[str],
    weights: sparse.csr_array,
    *,
    genes: Indices | None = None,
    reported: Indices | slice = slice(None),
    between: str | Sequence[str] | None = None,
    tested: bool = True,
) -> Activity:
    """The activities of `usable_regulons` among ``genes``, for the ``reported`` ones of them.

    Unless ``tested``, p and q are NaN.
    """
    cohorts = cohorts_of(study)
    ratios = holds_ratios(study, cohorts)
    logs = study.log2_values()[:, slice(None) if genes is None else genes]
    values = standardised(np.vstack([logs, np.zeros(logs.shape[1])]) if ratios else logs)
    compendium = not study.courses and len(cohorts) >= COMPENDIUM
    projection = Projection.of(weights)
    scores = refined_scores(values, weights, projection, compendium=compendium)
    starts = [from_reference(cohort, len(logs)) for cohort in cohorts] if ratios else cohorts
    design = Design(study, starts)
    if between is not None:
        comparisons = [design.between(*named_pair(between, cohorts))]
    elif len(cohorts) == len(logs) > MOST_SAMPLES:
        comparisons = []  # These are cells, and a row for each is no summary.
    else:
        comparisons = design.each_condition()
    tests = None
    if tested and comparisons:
        inflation = variance_inflation(values, weights, design.noise())
        tests = Tests(values, projection, inflation)
    targets = np.bincount(weights.indices, minlength=weights.shape[1])[reported]
    names, shown = pd.Index(regulators, name="regulator")[reported], scores[:, reported]
    noises: dict[Error | None, Noise] = {None: Noise(np.full(len(regulators), np.nan), 1)}

    def noise_of(error: Error | None) -> Noise:
        if error is not None and error not in noises:
            noises[error] = moderated(error.variance(scores), error.freedom, projection.sizes)
        return noises[error]

    summaries, courses = [], []
    for comparison in comparisons:
        found = [noise_of(effect.error) for effect in comparison.effects]
        noise = Noise(np.max([n.variance for n in found], 0), min(n.freedom for n in found))
        p = tests.p_values(comparison) if tests else noises[None].variance
        summary, course = _tables(
            comparison, names, shown, Noise(noise.variance[reported], noise.freedom)
        )
        summaries.append(summary.assign(targets=targets, p=p[reported], q=q_values(p[reported])))
        courses += [course] * bool(np.isfinite(comparison.times[0]))
    summary = pd.concat(summaries)[_SUMMARY] if summaries else pd.DataFrame(columns=_SUMMARY)
    return Activity(
        summary.sort_values("strength", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(shown[: len(logs)], pd.Index(study.samples, name="sample"), names),
        pd.Series(np.sqrt(noise_of(design.replicates).variance[reported]), names, name="error"),
        pd.concat(courses, ignore_index=True) if courses else pd.DataFrame(columns=_COURSES),
        study.time_unit,
        {"ratios": ratios, "compendium": compendium},
    )


def _tables(
    comparison: Comparison, regulators: "pd.Index[str]", scores: Floats, noise: Noise
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One comparison's rows of the summary, and its courses."""
    times = comparison.times
    change, error = smoothed(comparison.change, scores[comparison.rows], noise.variance)
    at = peaks(change), np.arange(len(regulators))
    summary = {
        "regulator": regulators,
        "condition": comparison.name,
        "direction": np.where(change[at] < 0, "down", "up"),
        "strength": np.sqrt(np.mean(change[comparison.change.any(axis=1)] ** 2, axis=0)),
        "peak": change[at],
        "error": error[at],
        "peak_time": times[at[0]],
        "onset": onsets(times, change),
        "against": comparison.against,
    }
    reach = special.stdtrit(noise.freedom, 0.975) * error
    course = (
        np.repeat(np.array(regulators, dtype=object), len(times)),
        comparison.name,
        np.tile(times, len(regulators)),
        *(each.T.ravel() for each in (change, change - reach, change + reach)),
    )
    return pd.DataFrame(summary), pd.DataFrame(dict(zip(_COURSES, course, strict=True)))
