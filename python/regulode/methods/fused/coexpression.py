"""Evidence from co-expression, which assumes nothing of time or of the number of regulators."""

import numpy as np

from regulode._core import Control
from regulode.methods.fused.components import log_profiles, principal_components
from regulode.methods.fused.numbers import standardise
from regulode.methods.fused.rows import Rows
from regulode.parallel import Block, Result, in_threads
from regulode.study import Study
from regulode.types import Flags, Floats, Indices

# The penalty, as a share of each driver's sum of squares.
PENALTY = 0.6
# Whitening leaves alone what is weaker than this share of an average component's variance.
COMPONENTS, WHITENING_FLOOR = 300, 0.3
# A target's neighbours, itself among them, are sought among the first so many genes.
NEIGHBOURS, GENES_PER_NEIGHBOUR, MOST_NEIGHBOURS = 10, 50, 6500
# The weights of the neighbours, of a positive sign, and of the size of the target's changes.
NEIGHBOURLY, POSITIVE, RESPONSIVE = 0.62, 0.2, 0.14
# The weights of a regulator's reliability, and against the heaviness of its correlations' tails.
RELIABLE, PROMISCUOUS = 0.33, 0.22
BLOCK = 256


class Ridge:
    """A ridge regression on the columns of ``drivers`` (rows x drivers), with no regard to time.

    Where hidden causes move many genes together, a sparse model spends its terms on stand-ins for
    them. This one spreads such causes thinly, and a driver stands out by what it shares with the
    target alone.
    """

    def __init__(self, drivers: Floats, penalty: float = PENALTY) -> None:
        left, sizes, right = np.linalg.svd(standardise(drivers), full_matrices=False)
        solve = (left * sizes / (sizes**2 + penalty * len(drivers))) @ right
        # Each coefficient is divided by its standard error.
        self.solve = solve / (np.linalg.norm(solve, axis=0) + 1e-12)

    def statistics(self, responses: Floats, own: Flags) -> Floats:
        """Targets x drivers: each signed t statistic, over the root mean square of its target's.

        ``responses`` is rows x targets. ``own`` is targets x drivers, and marks the pairs that are
        one gene, which get 0.
        """
        statistics: Floats = responses.T @ self.solve
        # Leaving a target out of its own regression rescales the other coefficients alike.
        statistics[own] = 0
        return relative(statistics)


class Coexpression:
    """Two views of how a target varies with each regulator, over single samples rather than rows.

    One is `Ridge`. The other is their correlation once the programmes that move all genes are
    played down. The genes that most resemble a target often share its regulators, so their
    correlations count too.
    """

    def __init__(self, study: Study, rows: Rows, regulators: Indices, threads: int = 1) -> None:
        self.regulators = regulators
        self.profiles, spread = log_profiles(study)
        self.ridge = Ridge(self.profiles.take(regulators, axis=1))
        self.whitened, self.places = whiten(self.profiles)
        self.drivers = self.whitened.take(regulators, axis=1)
        self.neighbours = np.ascontiguousarray(self.places[:, :MOST_NEIGHBOURS])
        first = np.arange(self.neighbours.shape[1])
        blocks = np.split(first, first[BLOCK::BLOCK])
        self.of_neighbours = relative(np.vstack(in_threads(threads, self._correlations, blocks)))
        # A gene that changes much, and by more than noise, is more likely to be regulated at all.
        reliability = np.clip(1 - rows.row_noise(np.arange(len(spread))), 0.1, 1)
        self.responsive = _log_ratio(spread * reliability**2)
        # A regulator inside a large module resembles all of it, so each likeness says less.
        tails = np.mean(np.square(self.of_neighbours**2), axis=0)
        self.credible = RELIABLE * _log_ratio(reliability[regulators])
        self.credible -= PROMISCUOUS * _log_ratio(tails)

    def _correlations(self, genes: Indices) -> Floats:
        products: Floats = _columns(self.whitened, genes).T @ self.drivers
        products[genes[:, None] == self.regulators] = 0
        return products

    def weigh(self, genes: Indices) -> tuple[Floats, Floats]:
        """Genes x regulators: the evidence, above 0 for an edge, and a signed correlation."""
        own = genes[:, None] == self.regulators
        correlations = self._correlations(genes)
        sizes = np.abs(correlations)
        both = relative(
            self.ridge.statistics(_columns(self.profiles, genes), own) + relative(correlations)
        )
        evidence = log_size(both) + RESPONSIVE * self.responsive[genes, None]
        evidence += POSITIVE * np.sign(both) + self.credible
        count = min(NEIGHBOURS, self.neighbours.shape[1] // GENES_PER_NEIGHBOUR)
        if count > 1:
            likeness = self.places[:, genes].T @ self.neighbours
            nearest = np.argpartition(likeness, -count, axis=1)[:, -count:]
            evidence += NEIGHBOURLY * log_size(relative(self.of_neighbours[nearest].sum(1)))
        return evidence, np.copysign(sizes, both)


def coexpression_block(
    model: Coexpression, targets: Indices, block: Block, control: Control
) -> Result:
    """The ``evidence`` and the ``correlation`` of `Coexpression.weigh`, as a runner's task."""
    evidence, correlation = model.weigh(targets[block])
    control.advance(len(block))
    return {"evidence": evidence, "correlation": correlation}


def _columns(table: Floats, genes: Indices) -> Floats:
    """Consecutive genes are not copied, which among many cells costs more than their products."""
    consecutive = (np.diff(genes) == 1).all()
    return table[:, genes[0] : genes[-1] + 1] if consecutive else table.take(genes, axis=1)


def relative(statistics: Floats) -> Floats:
    """Each row over its root mean square, in place."""
    statistics /= np.sqrt(np.mean(statistics**2, axis=1, keepdims=True)) + 1e-12
    return statistics


def log_size(statistics: Floats) -> Floats:
    """The sizes of `relative` statistics on a log scale, which is 0 at twice the typical size."""
    evidence: Floats = np.log((np.abs(statistics) + 0.5) / 2.5)
    return evidence


def _log_ratio(values: Floats) -> Floats:
    """The log of each value over their median, within limits."""
    return np.clip(np.log((values + 1e-9) / (np.median(values) + 1e-9)), -3, 3).astype(np.float32)


def whiten(profiles: Floats) -> tuple[Floats, Floats]:
    """Each gene at unit length, with the principal components shrunk towards one size.

    Gives samples x genes, and the same genes' coordinates on the leading components.
    """
    n_samples, n_genes = profiles.shape
    axes, scores = principal_components(profiles, COMPONENTS)
    variances = (scores**2).mean(1) + WHITENING_FLOOR * max(n_samples / n_genes, 1)
    factors = np.sqrt(variances.min() / variances)[:, None]
    places = factors * scores
    whitened = places
    if len(scores) < n_samples:
        whitened = axes @ (places - scores)
        whitened += profiles
    whitened /= np.sqrt(np.einsum("sg,sg->g", whitened, whitened)) + 1e-12
    return whitened, places / (np.linalg.norm(places, axis=0) + 1e-12)
