"""What a fitted model holds: its named genes, its parameters and the evidence for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from regulode.model.evidence import Observed, Refit
from regulode.model.kinetics import Kinetics, Stimuli, common_stimuli
from regulode.model.reliability import Validation
from regulode.types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class FittedSystem:
    """The contents of a model. `Model` adds its predictions, and `regulode.SSystem` its files."""

    genes: tuple[str, ...]
    kinetics: Kinetics
    start: Floats
    """Where simulations start by default: the mean of the first time points."""
    duration: float = 10.0
    """How long they run by default: as long as the longest course."""
    time_unit: str = ""
    quality: pd.DataFrame | None = None
    """By gene: ``error`` with its regulators taken from the data, ``r2``, the share of its variance
    which that fit explains, and ``coupled_error`` when all genes are simulated together (NaN if
    that diverges). Errors are root mean squares, as a share of the gene's root mean square."""
    courses: tuple[Observed, ...] = ()
    """The time courses behind the fit; of a large study, the later ones with fewer times."""
    held_out: pd.DataFrame | None = None
    """By experiment left out of the fit: its ``error``, and the ``no_change_error`` to beat."""
    resamples: tuple[Refit, ...] = ()
    """Refits on resampled data, from which `bands` come."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """How it was made (version, method, seed, options, notes), as plain JSON values."""
    validation: Validation | None = None
    """Which genes it predicts in data that it has not seen, or None if it was not tested."""
    contradicted: tuple[tuple[str, str], ...] = ()
    """Each (regulator, target) that was given with a sign, where the data suggests the other."""

    @property
    def alpha(self) -> Floats:
        """Each gene's rate constant of production."""
        return self.kinetics.alpha

    @property
    def beta(self) -> Floats:
        """Each gene's rate constant of degradation."""
        return self.kinetics.beta

    @property
    def g(self) -> Floats:
        """The orders of production, indexed ``[target][regulator]``."""
        return self.kinetics.g

    @property
    def h(self) -> Floats:
        """The orders of degradation, indexed ``[target][regulator]``."""
        return self.kinetics.h

    @property
    def coupled_error(self) -> float | None:
        """The error over all genes when they are simulated together, or None if it is not known."""
        if self.quality is None or self.quality["coupled_error"].isna().all():
            return None
        return float(np.sqrt((self.quality["coupled_error"] ** 2).mean()))

    @property
    def edges(self) -> pd.DataFrame:
        """``regulator``, ``target``, ``score`` (the size of g - h) and ``sign``, largest first."""
        effects = self.g - self.h
        np.fill_diagonal(effects, 0)
        targets, regulators = np.nonzero(effects)
        orders, names = effects[targets, regulators], np.array(self.genes, dtype=object)
        ends = {"regulator": names[regulators], "target": names[targets]}
        table = pd.DataFrame({**ends, "score": abs(orders), "sign": np.sign(orders).astype(int)})
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    @property
    def shared_stimuli(self) -> Stimuli:
        """The stimuli of every course. They act when a simulation names no course and no start."""
        return common_stimuli([course.stimuli for course in self.courses])
