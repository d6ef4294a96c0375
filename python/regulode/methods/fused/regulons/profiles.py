"""Genes as points, placed so that those with the same regulators lie close together.

Every sample counts on its own here, since genes that share a regulator also stray together from
one replicate to the next.
"""

import numpy as np

from regulode._core import Control
from regulode.methods.fused.numbers import standardise, unit
from regulode.parallel import Block, Result, Runner
from regulode.study import Study
from regulode.study.means import mean_of, replicate_means
from regulode.types import Floats

MOST_COMPONENTS = 300
MOST_NEIGHBOURS = 8192
BLOCK = 256
SHARPNESS = 15.0
"""A neighbour's weight is the exponential of this times its correlation."""
BORROWED = 0.6
"""The share of a denoised profile that comes from the neighbours."""
TRAITS = 0.2
"""What one standard deviation of a gene's level, or of its range, adds to a distance."""


def gene_views(study: Study, runner: Runner, seed: int) -> tuple[Floats, dict[str, Floats]]:
    """The denoised unit profiles, and three views by name, each genes x coordinates.

    ``denoised`` suits noisy studies, ``fine`` stresses the weak programmes that tell regulons apart
    in precise ones, and ``smooth`` follows the courses through time.
    """
    values = study.log2_values().astype(np.float32)
    level = mean_of(values).astype(np.float32)
    values -= level
    np.nan_to_num(values, copy=False)
    spread = values.std(axis=0) + np.float32(1e-9)
    values /= spread
    traits = TRAITS * standardise(np.column_stack([np.log(spread), level]))
    components = principal_components(values, seed)
    profiles = whiten(components, power=0.5, floor=1.0)
    denoised = runner.round("Profiles", denoise, profiles, study.genes, BLOCK)["profiles"]
    if study.courses:
        smooth = principal_components(standardise(smooth_courses(study, values)), seed)
    else:
        smooth = components
    views = {
        "denoised": denoised,
        "fine": whiten(components, power=0.5, floor=0.1),
        "smooth": whiten(smooth, power=0.35, floor=1.0),
    }
    return denoised, {name: np.hstack([view, traits]) for name, view in views.items()}


def principal_components(values: Floats, seed: int) -> Floats:
    """Genes x components, from samples x genes. Beyond `MOST_COMPONENTS` they are randomised."""
    points = (values - values.mean(axis=1, keepdims=True)).T
    if points.shape[1] > MOST_COMPONENTS:
        shape = points.shape[1], MOST_COMPONENTS
        sketch = points @ np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)
        basis = points.T @ np.linalg.qr(sketch)[0]
        squares, axes = np.linalg.eigh((basis.T @ basis).astype(float))
        squares = np.maximum(squares, 1e-6 * squares[-1])
        points = points @ (basis @ (axes / np.sqrt(squares)).astype(np.float32))
    components: Floats = points @ np.linalg.eigh(points.T @ points)[1]
    return components


def whiten(components: Floats, power: float, floor: float) -> Floats:
    """Unit vectors, in which the few programmes that move every gene are played down.

    Components whose variance is below ``floor`` times the mean are not magnified further.
    """
    variance = components.var(axis=0)
    return unit(components / (variance + floor * variance.mean() + 1e-12) ** power)


def denoise(profiles: Floats, _: None, block: Block, control: Control) -> Result:
    """Moves each profile towards the genes that resemble it most, whether or not they are known."""
    own, pool = profiles[block.start : block.stop], profiles[:MOST_NEIGHBOURS]
    weights = (SHARPNESS * own) @ pool.T
    np.exp(weights, out=weights)
    np.fill_diagonal(weights[:, block.start :], 0)
    neighbours = weights @ pool / (weights.sum(axis=1, keepdims=True) + 1e-12)
    control.advance(len(block))
    return {"profiles": unit((1 - BORROWED) * own + BORROWED * neighbours)}


def smooth_courses(study: Study, values: Floats) -> Floats:
    """Moves each time's samples halfway to the line between the times before and after it."""
    smooth = values.copy()
    for course in study.courses:
        means, gaps = replicate_means(values, course.samples), np.diff(course.times)[:, None]
        later = gaps[:-1] / (gaps[:-1] + gaps[1:])
        ends = (means[:2].mean(axis=0), means[-2:].mean(axis=0))
        between = np.vstack([ends[0], (1 - later) * means[:-2] + later * means[2:], ends[1]])
        for samples, shift in zip(course.samples, (between - means) / 2, strict=True):
            smooth[samples] = values[samples] + shift
    return smooth
