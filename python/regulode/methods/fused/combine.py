"""From the regressions' posteriors to calibrated probabilities and groups of look-alikes."""

import numpy as np

from regulode.arrays import Floats, Indices
from regulode.methods.fused.learning import LEAST_DAMPING
from regulode.methods.fused.numbers import expit, standardise
from regulode.methods.fused.options import Options
from regulode.methods.fused.rounds import Problem, Round

# A logistic regression of truth on a constant and `calibration_features`.
CALIBRATION = (1.4, 0.68, 0.75, 0.62, -0.31, -0.55, -1.41, 0.49)
# What is added to the log-odds at full `misfit`: a constant, and multiples of those log-odds and
# of the evidence of co-expression.
BLEND = (-2.5, -0.7, 2.2)
NEIGHBOURS = 8
CHUNK = 512


def misfit(damping: float) -> float:
    """0 when a few regulators explain each target, rising to 1 when many always seem needed."""
    return float(np.log(damping) / np.log(LEAST_DAMPING)) ** 2


def study_features(posterior: Floats) -> list[float]:
    """The log of the mean number of regulators, and of the probability of a typical edge.

    Many regulators point to misfit, and a low typical probability to data that decide little.
    Five imagined targets with ordinary values steady both when there are few real ones.
    """
    total = float(posterior.sum(dtype=float)) + 10
    squares = float(np.einsum("tr,tr->t", posterior, posterior).sum()) + 5
    return [float(np.log(max(total / (len(posterior) + 5), 1.5))), float(np.log(squares / total))]


def calibration_features(
    posterior: Floats, effect: Floats, moved: Floats, study: list[float]
) -> list[Floats | float]:
    """The two halves of the log-odds, the coefficient's size if the edge is there, the size of all
    the target's coefficients, the evidence of perturbations, and `study_features`.
    """
    return [
        np.log(posterior + 1e-6),
        -np.log(1.002 - np.minimum(posterior, 1)),
        np.log(np.abs(effect) / (posterior + 1e-12) + 0.02),
        np.log(np.linalg.norm(effect, axis=1, keepdims=True) + 0.02),
        np.maximum(moved, 0),
        *study,
    ]


class Coexpression:
    """A ridge regression of each target on all regulators at once, with no regard to time.

    Where hidden causes move many genes together, the sparse model spends its terms on stand-ins for
    them. This one spreads such causes thinly, and a regulator stands out by what it shares with the
    target alone.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        profiles = problem.rows.means[:, problem.regulators]
        left, sizes, right = np.linalg.svd(profiles, full_matrices=False)
        self.solve = (left * sizes / (sizes**2 + len(profiles))) @ right

    def evidence(self, block: slice) -> Floats:
        """Block x regulators: the log of each coefficient's size against the target's others."""
        genes = self.problem.targets[block]
        sizes = np.abs(self.problem.rows.means[:, genes].T @ self.solve)
        # Leaving a target out of its own regression rescales the other coefficients alike.
        sizes[genes[:, None] == self.problem.regulators] = 0
        typical = np.sqrt(np.mean(sizes**2, axis=1, keepdims=True)) + 1e-12
        evidence: Floats = np.log((sizes / typical + 0.5) / 2.5)
        return evidence


def calibrate(
    problem: Problem, posterior: Floats, effect: Floats, last: Round, options: Options
) -> Floats:
    """Targets x regulators: the probability of each edge."""
    doubt, study = misfit(last.damping) * options.coexpression, study_features(posterior)
    coexpression = Coexpression(problem) if doubt > 0 else None
    probability = np.empty(posterior.shape, dtype=np.float32)
    for start in range(0, len(posterior), CHUNK):
        block = slice(start, min(start + CHUNK, len(posterior)))
        moved = last.trust[0] * problem.sources(range(block.start, block.stop))[0]
        features = calibration_features(posterior[block], effect[block], moved, study)
        odds = np.full(moved.shape, CALIBRATION[0], dtype=np.float32)
        for weight, feature in zip(CALIBRATION[1:], features, strict=True):
            odds += weight * feature
        if coexpression is not None:
            odds += doubt * (BLEND[0] + BLEND[1] * odds + BLEND[2] * coexpression.evidence(block))
        probability[block] = expit(odds)
    if doubt > 0:
        probability = _share_with_neighbours(problem, probability, doubt)
    target, regulator = np.intersect1d(problem.targets, problem.regulators, return_indices=True)[1:]
    probability[target, regulator] = 0
    return probability


def _share_with_neighbours(problem: Problem, probability: Floats, doubt: float) -> Floats:
    """Averages each target with those that follow it closely, such as the rest of its operon."""
    profiles = problem.rows.means[:, problem.targets]
    if min(profiles.shape) <= 2 * NEIGHBOURS:
        return probability
    # The few programmes that move everything say little about who shares a regulator.
    left, sizes, right = np.linalg.svd(profiles, full_matrices=False)
    profiles = standardise((left * np.minimum(sizes, sizes[5])) @ right) / len(profiles) ** 0.5
    shared = np.empty_like(probability)
    for start in range(0, len(probability), CHUNK):
        block = slice(start, start + CHUNK)
        likeness = np.abs(profiles[:, block].T @ profiles)
        np.fill_diagonal(likeness[:, block], 0)
        nearest = np.argpartition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        weights = 5 * doubt * np.take_along_axis(likeness, nearest, axis=1) ** 8
        total = probability[block] + np.einsum("tn,tnr->tr", weights, probability[nearest])
        shared[block] = total / (1 + weights.sum(1, keepdims=True))
    return shared


def look_alikes(problem: Problem) -> list[Indices]:
    """Groups of regulators, as places among them, whose profiles differ by no more than noise."""
    rows, regulators = problem.rows, problem.regulators
    profiles = rows.means[:, regulators] / len(rows.means) ** 0.5
    noise = rows.row_noise(regulators)
    free = np.ones(len(regulators), dtype=bool)
    groups = []
    # The cleanest profile leads each group, so that likeness does not chain from one to the next.
    for leader in np.argsort(noise, kind="stable"):
        if free[leader]:
            distance = 1 - np.abs(profiles[:, leader] @ profiles)
            members = np.flatnonzero(
                free & (distance <= np.clip(0.6 * (noise + noise[leader]), 0.002, 0.05))
            )
            free[members] = False
            if len(members) > 1:
                groups.append(members)
    return sorted(groups, key=len, reverse=True)
