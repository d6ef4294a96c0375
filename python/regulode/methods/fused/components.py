"""The main axes along which a study's samples vary, and pools of samples that lie close on them."""

import numpy as np

from regulode.study import Study
from regulode.study.means import mean_of
from regulode.types import Floats, Indices

# Beyond this many samples, only a few leading components are computed, by subspace iteration.
EXACT_SAMPLES, LEADING_COMPONENTS, ITERATIONS = 1000, 48, 2
POOLING_GENES, POOLING_COMPONENTS = 500, 20


def log_profiles(study: Study, genes: slice = slice(None)) -> tuple[Floats, Floats]:
    """Samples x genes on a log scale and standardised, in float32, and each gene's former spread.

    A missing value becomes the gene's mean.
    """
    values = study.values[:, genes].astype(np.float32)
    if study.scale != "log":
        np.maximum(values, 0, out=values)
        if study.scale == "linear":
            # The units are arbitrary, so the offset is a tenth of the gene's own mean.
            values *= 10 / np.maximum(mean_of(values, empty=1), 1e-30)
        np.log1p(values, out=values)
    missing = np.isnan(values)
    values -= mean_of(values, empty=0) if missing.any() else values.mean(0, dtype=float)
    values[missing] = 0
    spread = np.sqrt(np.einsum("sg,sg->g", values, values) / len(values)) + 1e-12
    values /= spread
    return values, spread


def principal_components(profiles: Floats, most: int) -> tuple[Floats, Floats]:
    """Samples x components of unit axes, strongest first, and components x genes of scores."""
    if len(profiles) <= EXACT_SAMPLES:
        axes = np.linalg.eigh(profiles @ profiles.T)[1][:, : -most - 1 : -1]
    else:
        # Genes come in the order of a hash, so the first ones are as good a start as any.
        axes = profiles[:, : min(most, LEADING_COMPONENTS)]
        for _ in range(ITERATIONS):
            axes = profiles @ np.linalg.qr(profiles.T @ axes)[0]
        axes = np.linalg.svd(axes, full_matrices=False)[0]
    axes = np.ascontiguousarray(axes)
    return axes, axes.T @ profiles


def similar_samples(study: Study, samples: Indices, count: int) -> list[Indices]:
    """Splits `samples` into `count` pools, a power of 2, by halving each along its widest axis."""
    profiles = log_profiles(study, slice(POOLING_GENES))[0][samples]
    axes, scores = principal_components(profiles, POOLING_COMPONENTS)
    places = axes * np.linalg.norm(scores, axis=1)
    pools = [np.arange(len(samples))]
    while len(pools) < count:
        orders = (
            pool[np.argsort(places[pool, places[pool].var(0).argmax()], kind="stable")]
            for pool in pools
        )
        pools = [half for order in orders for half in np.array_split(order, 2)]
    return [samples[pool] for pool in pools]
