"""The columns that may drive a target: regulators through response curves, and stimuli."""

from dataclasses import dataclass

import numpy as np

from regulode.methods.fused.numbers import standardise
from regulode.methods.fused.rows import Rows
from regulode.types import Floats, Indices

PANEL = 64
# The response curves are sigmoids, centred at these fractions of a regulator's range.
CURVES = (0.0, 0.25, 0.5, 0.75, 1.0)
STEEPNESS = 3.0
# Few rows cannot tell more than a saturating curve from an accelerating one, and neither can rows
# that are far fewer than the candidates.
FEW_ROWS, FEW_ROWS_PER_REGULATOR, FEW_CURVES = 24, 0.3, (0.25, 0.75)
# Sizes of a stimulus and of a knockout's own term, against a regulator of unit variance.
STIMULUS_SIZE = 4.0
KNOCKOUT_SIZE = 3.0
# The prior weight of a pure delay, against 1 for all the curves.
DELAY_SHARE = 0.05
# So many courses show whether they all start from one state.
FEWEST_STARTS = 4
# A stimulus begins with its course, and ends after one of this many equal parts of it.
STIMULUS_ENDS = 4


@dataclass(frozen=True)
class Stimuli:
    """Steps in a gene's drive that no regulator explains. Those of one treatment form a group."""

    columns: Floats
    groups: Indices

    @property
    def n_groups(self) -> int:
        return int(self.groups.max(initial=-1)) + 1


def find_stimuli(rows: Rows) -> Stimuli:
    """Every step that a treatment could give, and an offset for rows from another experiment."""
    conditions: dict[str, list[Indices]] = {}
    for course, condition in zip(rows.courses, rows.conditions, strict=True):
        conditions.setdefault(condition, []).append(course)
    # Courses of one condition may share a stimulus, and each may have its own.
    treated = [[course] for course in rows.courses]
    treated += [courses for name, courses in conditions.items() if name and len(courses) > 1]
    groups: list[list[Indices]] = []
    for courses in treated:
        steps = max(len(course) for course in courses) - 1
        if steps >= 3 and rows.stimulated:
            ends = np.unique(np.ceil(np.arange(1, STIMULUS_ENDS + 1) * steps / STIMULUS_ENDS))
            groups.append([np.concatenate([c[1 : int(end) + 1] for c in courses]) for end in ends])
    if 1 < len(conditions) <= 4:
        # Conditions such as strains differ before the first sample.
        groups += [[np.concatenate(courses)] for courses in conditions.values()]
    if rows.courses and rows.steady.any():
        groups.append([np.flatnonzero(rows.steady)])
    spans = [span for group in groups for span in group]
    columns = np.zeros((len(rows.parents), len(spans)), dtype=np.float32)
    for column, span in enumerate(spans):
        columns[span, column] = STIMULUS_SIZE
    return Stimuli(columns, np.repeat(np.arange(len(groups)), [len(group) for group in groups]))


def steadied_starts(rows: Rows, profiles: Floats, noise: Floats) -> Floats:
    """The profiles, with the starts of the courses drawn together as far as they differ by noise.

    A start stands for all the time before it, so its error would last. `noise` is each profile's
    variance of noise in one row.
    """
    clean = profiles.copy()
    starts = np.unique([course[0] for course in rows.courses]).astype(int)
    if len(starts) >= FEWEST_STARTS:
        spread = profiles[starts] - profiles[starts].mean(0)
        clean[starts] -= spread * np.minimum(noise / (spread.var(0, ddof=1) + 1e-12), 1)
    return clean


def lagged(rows: Rows, profiles: Floats, lag: float) -> Floats:
    """The level of a protein that is made from each profile and has the mean lifetime `lag`."""
    protein = profiles.copy()
    span = np.maximum(rows.gaps.astype(float) / lag, 1e-6)
    keep, now = np.exp(-span), 1 + np.expm1(-span) / span
    for row in np.flatnonzero(rows.parents >= 0):
        parent, before = rows.parents[row], 1 - keep[row] - now[row]
        protein[row] = (
            keep[row] * protein[parent] + before * profiles[parent] + now[row] * profiles[row]
        )
    return protein


def delayed(rows: Rows, profiles: Floats) -> Floats:
    """Each profile one median gap earlier, as after a cascade of steps rather than one protein."""
    earlier = profiles.copy()
    for course in rows.courses:
        times = np.cumsum(rows.gaps[course], dtype=float)
        place = np.interp(times - 1, times, np.arange(len(course)))
        before, part = place.astype(int), (place % 1)[:, None]
        earlier[course] = (1 - part) * profiles[course[before]] + part * profiles[
            course[before + 1]
        ]
    return earlier


def curve_centres(n_rows: int, n_regulators: int) -> tuple[float, ...]:
    """The curves that a study of this size can tell apart."""
    return FEW_CURVES if n_rows < max(FEW_ROWS, FEW_ROWS_PER_REGULATOR * n_regulators) else CURVES


def response_curves(protein: Floats, centres: tuple[float, ...]) -> list[Floats]:
    """One standardised rows x regulators matrix for each curve, or for a straight line if none."""
    if not centres:
        return [standardise(protein)]
    low, high = np.quantile(protein, [0.01, 0.99], axis=0).astype(np.float32)
    position = (protein - low) / (high - low + 1e-6)
    return [standardise(np.tanh((position - centre) * STEEPNESS)) for centre in centres]


@dataclass(frozen=True)
class Drivers:
    """The profiles of candidate regulators."""

    profiles: Floats
    """Rows x candidates."""
    noise: Floats
    """The share of each one's variance that is noise."""
    knockouts: tuple[Indices, Indices] | None = None
    """The rows in which a candidate is knocked out, and its column."""

    def shapes(
        self, rows: Rows, lag: float, curves: tuple[float, ...]
    ) -> tuple[list[Floats], Floats]:
        """Rows x candidates for each way in which they may act, and each way's prior weight.

        With a `lag` of 0, they act at once.
        """
        shapes = response_curves(lagged(rows, self.profiles, lag) if lag else self.profiles, curves)
        shares = [1 / len(shapes)] * len(shapes)
        if lag and rows.courses:
            shapes.append(standardise(delayed(rows, self.profiles)))
            shares.append(DELAY_SHARE)
        # A profile that is mostly noise cannot carry a large effect.
        reliability = np.clip(1 - self.noise, 0.05, 1) ** 1.25
        shapes = [shape * reliability for shape in shapes]
        if curves and self.knockouts and len(self.knockouts[0]):
            # No curve that fits the usual range need reach as far as a knockout.
            shapes.append(np.zeros_like(self.profiles))
            shapes[-1][self.knockouts] = -KNOCKOUT_SIZE
            shares.append(shares[0])
        return shapes, np.array(shares)


@dataclass(frozen=True)
class Terms:
    """Regulators' terms, shape by shape, and then stimuli, each part padded to whole panels."""

    panels: Floats
    groups: Indices
    log_shares: Floats
    n_regulators: int
    n_shapes: int
    first_stimulus_panel: int
    extra_odds: float = -2.0
    """The prior log-odds of a further term from a group that a model already has."""


def lay_out(
    shapes: list[Floats], shape_shares: Floats, stimuli: Stimuli, step_shares: Floats
) -> Terms:
    """Packs rows x regulators matrices and the stimuli for the sampler."""
    n_rows, n_regulators = shapes[0].shape
    used = len(shapes) * n_regulators
    first = -(-used // PANEL) * PANEL
    steps = slice(first, first + len(stimuli.groups))
    width = -(-steps.stop // PANEL) * PANEL
    values = np.zeros((n_rows, width), dtype=np.float32)
    values[:, :used], values[:, steps] = np.hstack(shapes), stimuli.columns
    groups = np.zeros(width, dtype=np.uint32)
    groups[:used] = np.tile(np.arange(n_regulators), len(shapes))
    groups[steps] = n_regulators + stimuli.groups
    log_shares = np.full(width, -np.inf, dtype=np.float32)
    log_shares[:used] = np.repeat(np.log(shape_shares), n_regulators)
    log_shares[steps] = np.log(step_shares)
    log_shares[~values.any(axis=0)] = -np.inf
    panels = np.ascontiguousarray(values.reshape(n_rows, -1, PANEL).transpose(1, 0, 2))
    return Terms(panels, groups, log_shares, n_regulators, len(shapes), first // PANEL)
