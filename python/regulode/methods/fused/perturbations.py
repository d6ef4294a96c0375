"""What knockouts and knockdowns say beyond being rows of the regression."""

from dataclasses import dataclass

import numpy as np

from regulode.methods.fused.numbers import MAD_TO_SD, expit, logit
from regulode.methods.fused.rows import Rows
from regulode.study.means import median_of
from regulode.types import Floats, Indices

# The share of direct targets that stay put, and the variance of the others' z-scores less one.
KNOCKOUT = (0.25, 25.0)
KNOCKDOWN = (0.5, 4.0)
# An effect shows a path and not an edge, so no effect counts for more than this log Bayes factor.
PATH_LIMIT = 4.0
# The noise of the courses counts as this many rows in the spread of the unperturbed state.
NOISE_ROWS = 10


@dataclass(frozen=True)
class Baseline:
    """Each gene's unperturbed steady state, and the spread of one row about it."""

    centre: Floats
    spread: Floats


def find_baseline(rows: Rows) -> Baseline | None:
    """None if no steady state is perturbed. One perturbation moves few genes, so medians serve."""
    reference = rows.steady
    if not reference[rows.perturbed[:, 0]].any():
        return None
    if reference.sum() < 20:
        reference[[course[0] for course in rows.courses]] = True
    values, size = rows.means[reference], int(reference.sum())
    centre = median_of(values)
    spread = MAD_TO_SD * median_of(np.abs(values - centre))
    variance = (size * spread**2 + NOISE_ROWS * rows.noise**2) / (size + NOISE_ROWS)
    return Baseline(centre, np.sqrt(variance * (1 + 1.6 / size)))


def regulator_profiles(rows: Rows, baseline: Baseline | None, regulators: Indices) -> Floats:
    """Rows x regulators: the level of working product, as far as the data shows it.

    In most perturbed steady states a regulator differs from its baseline by noise alone, which
    would dilute its coefficient, so small differences shrink. A knocked-out gene counts as zero,
    even if it is still transcribed.
    """
    profiles = rows.means[:, regulators]
    if baseline is not None:
        centre, spread = baseline.centre[regulators], baseline.spread[regulators]
        chosen = np.intersect1d(np.flatnonzero(rows.steady), rows.perturbed[:, 0])
        change = profiles[chosen] - centre
        squares = (change / spread) ** 2
        moved = expit(
            0.45 * squares + logit(np.clip(np.mean(squares > 9, keepdims=True), 0.02, 0.5))
        )
        row, gene, _ = rows.perturbed.T
        own = np.isin(row, chosen) & np.isin(gene, regulators)
        moved[np.searchsorted(chosen, row[own]), np.searchsorted(regulators, gene[own])] = 1
        profiles[chosen] = centre + moved * change
    row, column = knocked_out(rows, regulators)
    profiles[row, column] = rows.zero[regulators[column]]
    return profiles


def equation_counts(rows: Rows, targets: Indices) -> Floats:
    """Targets x rows: the measurements that enter each target's regression."""
    counts = np.ascontiguousarray(rows.counts[:, targets].T)
    row, gene, _ = rows.perturbed.T
    # A perturbed gene does not follow its regulators.
    target, line = np.nonzero(targets[:, None] == gene)
    counts[target, row[line]] = 0
    return counts


def knocked_out(rows: Rows, regulators: Indices) -> tuple[Indices, Indices]:
    """The rows in which a regulator is knocked out, and its place among the sorted regulators."""
    row, gene, knockout = rows.perturbed.T
    chosen = (knockout == 1) & np.isin(gene, regulators)
    return row[chosen], np.searchsorted(regulators, gene[chosen])


def perturbation_evidence(
    rows: Rows, baseline: Baseline | None, regulators: Indices, targets: Indices
) -> Floats:
    """Targets x regulators: the log Bayes factor for an edge from single perturbations."""
    evidence = np.zeros((len(targets), len(regulators)), dtype=np.float32)
    if baseline is None:
        return evidence
    row, gene, _ = rows.perturbed.T
    single = (np.bincount(row)[row] == 1) & rows.steady[row] & np.isin(gene, regulators)
    row, gene, knockout = rows.perturbed[single].T
    z = (rows.means[np.ix_(row, targets)] - baseline.centre[targets]) / baseline.spread[targets]
    still, variance = np.where(knockout[:, None] == 1, KNOCKOUT, KNOCKDOWN).T[:, :, None]
    moved = np.log1p(-still) + 0.5 * (z**2 * variance / (1 + variance) - np.log1p(variance))
    factors = np.logaddexp(np.log(still), moved) * (rows.counts[np.ix_(row, targets)] > 0)
    np.add.at(evidence.T, np.searchsorted(regulators, gene), factors.astype(np.float32))
    return np.minimum(evidence, PATH_LIMIT)
