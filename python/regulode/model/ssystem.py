"""A fitted model, by name of gene."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from regulode.io.atomic import FilePath
from regulode.model import predict, text
from regulode.model.evidence import Observed, Refit
from regulode.model.kinetics import Kinetics
from regulode.model.scenario import Changes, Genes, Scenario, Start, Stimuli
from regulode.types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class SSystem:
    """One differential equation per gene (see `Kinetics`), with levels on a linear scale.

    >>> model = SSystem(("A",), Kinetics([2], [1], [[0]], [[1]]), start=np.ones(1))
    >>> print(model.equations()[0])
    dA/dt = 2 - 1 * A^1
    """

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

    def __repr__(self) -> str:
        return text.summary(self)

    @property
    def alpha(self) -> Floats:
        return self.kinetics.alpha

    @property
    def beta(self) -> Floats:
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
        """Those of every course. They act in a simulation that names no course and no start."""
        return Scenario.of(self).stimuli([course.stimuli for course in self.courses])

    def equations(self) -> list[str]:
        """One line of text for each gene."""
        return [text.equation(self, gene) for gene in range(len(self.genes))]

    def simulate(
        self,
        knockout: Genes = (),
        *,
        knockdown: Changes = (),
        overexpress: Changes = (),
        course: str | None = None,
        start: Start = None,
        steady_state: bool = False,
        until: float | None = None,
        points: int = predict.POINTS,
    ) -> pd.DataFrame:
        """A trajectory (``time``, then a column per gene), or the steady state as one row.

        A knocked-out gene is absent throughout. ``knockdown`` halves a gene's production and
        ``overexpress`` doubles it, unless a factor is given: ``knockdown={"GAL4": 0.2}``.
        ``course`` names a time course whose first state and treatment to take. ``start`` is
        ``"steady"`` for the unperturbed steady state, or levels by gene.
        Raises `SimulationError` if the model diverges or never comes to rest.
        """
        scenario = Scenario.of(self, knockout, knockdown, overexpress, course, start)
        return predict.simulate(self, scenario, predict.grid(self, steady_state, until, points))

    def bands(
        self,
        knockout: Genes = (),
        *,
        knockdown: Changes = (),
        overexpress: Changes = (),
        course: str | None = None,
        start: Start = None,
        steady_state: bool = False,
        until: float | None = None,
        points: int = predict.POINTS,
        level: float = predict.LEVEL,
    ) -> pd.DataFrame:
        """`simulate` in long form: ``time``, ``gene``, ``value``, and the ``low`` and ``high`` ends
        of the band that holds ``level`` of the refits. Needs ``fit(..., resamples=N)``."""
        scenario = Scenario.of(self, knockout, knockdown, overexpress, course, start)
        return predict.bands(self, scenario, predict.grid(self, steady_state, until, points), level)

    def screen(
        self,
        genes: Genes = (),
        *,
        knockout: Genes = (),
        knockdown: Changes = (),
        overexpress: Changes = (),
        course: str | None = None,
        start: Start = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Every single knockout, ranked by its effect on the steady state of ``genes`` (or of all).

        ``effect`` is the root mean square of the log2 fold changes, the knocked-out gene aside.
        Each of ``genes`` has a column of its own log2 fold change. Where ``outcome`` is not
        ``steady`` there is no steady state, and the figures are missing. The other options
        set the background, as in `simulate`.
        """
        scenario = Scenario.of(self, knockout, knockdown, overexpress, course, start)
        return predict.screen(self, genes, scenario, threads)

    def replay(self, course: Observed, points: int = predict.POINTS) -> pd.DataFrame:
        """The trajectory of all genes together over one of `courses`, to set beside its data."""
        scenario = Scenario.of(self, course=course)
        return predict.simulate(
            self, scenario, np.linspace(course.times[0], course.times[-1], points)
        )

    def save(self, path: FilePath) -> None:
        """Write ``model.json``."""
        from regulode.io.models.model_json import write_model

        write_model(self, path)

    @staticmethod
    def load(path: FilePath) -> "SSystem":
        """Read ``model.json``."""
        from regulode.io.models.model_json import read_model

        return read_model(path)

    def export(self, path: FilePath) -> None:
        """Write SBML Level 3."""
        from regulode.io.models.sbml import write_sbml

        write_sbml(self, path)
