"""A fitted model that answers questions by name of gene."""

import numpy as np
import pandas as pd

from regulode.model import predict
from regulode.model.equations import equation, summary
from regulode.model.evidence import Observed
from regulode.model.fitted import FittedSystem
from regulode.model.scenario import Changes, Genes, Scenario, Start


class Model(FittedSystem):
    """One differential equation per gene (see `Kinetics`), with levels on a linear scale.

    >>> from regulode.model import Kinetics
    >>> model = Model(("A",), Kinetics([2], [1], [[0]], [[1]]), start=np.ones(1))
    >>> print(model.equations()[0])
    dA/dt = 2 - 1 * A^1
    """

    def __repr__(self) -> str:
        return summary(self)

    def equations(self) -> list[str]:
        """One line of text for each gene."""
        return [equation(self, gene) for gene in range(len(self.genes))]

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
        The table's ``attrs["verdict"]`` repeats each gene's verdict from `validation`.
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
        ``steady`` there is no steady state, and the figures are missing. ``validated`` is the share
        of the effect that falls on genes which passed `validation`. The other options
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
