"""How many targets and steps each round of the regression gets, and what that will cost."""

import math
from dataclasses import dataclass

import numpy as np

from regulode.methods.fused.dynamics.chains import Sampling
from regulode.methods.fused.dynamics.terms import curve_centres

PILOT_ROUNDS, PILOT_STEPS = 2, 30
HUB_ROUNDS, HUB_TARGETS, FEWEST_HUB_STEPS = 5, 2000, 30
# In fewer steps than this, a term that is never set aside would pass for sure.
FEWEST_STEPS = 20
# No such model is exactly right, and the more rows there are, the more surely its errors pass for
# signal. So the likelihood is tempered by a power, which falls with the rows from 1 to the least.
MISFIT_ROWS, LEAST_POWER = 330, 0.6


@dataclass(frozen=True)
class Budget:
    """One study's rounds. Few rows need few steps, and few targets can afford many."""

    n_rows: int
    n_regulators: int
    n_targets: int
    effort: float
    novelty: float = 1.0
    """The share of the rows that is new evidence."""

    @property
    def pilot_targets(self) -> int:
        """Genes come in the order of a hash, so the first so many are a fair sample."""
        return int(np.clip(8e6 / (self.n_rows * self.n_regulators), 100, 400))

    def pilot(self) -> Sampling:
        """The first rounds are there to find the kinetics, so they draw those more often."""
        return self._sampling(PILOT_STEPS, PILOT_STEPS)._replace(variant_period=10)

    def test(self) -> Sampling:
        """The self-test's chains, whose length does not depend on the effort."""
        work = self.n_rows * (self.n_regulators + 100) * self.pilot_targets
        steps = int(np.clip(4e8 / work, 60, 200))
        return self._sampling(steps, steps)

    def hubs(self) -> Sampling:
        most = self.final().most_steps
        steps = max(most // 12, min(most, FEWEST_HUB_STEPS))
        return self._sampling(steps, steps)

    def final(self) -> Sampling:
        work = 4e5 * np.clip(self.n_rows / 120, 0.1, 1) * np.clip(100 / self.n_targets, 0.15, 5)
        most = math.ceil(self.effort * np.clip(work / self.n_regulators, 40, 20_000))
        return self._sampling(max(most // 4, FEWEST_STEPS), max(most, FEWEST_STEPS))

    def brief(self) -> Sampling:
        """The only round on all targets, where the self-test gives the regression little weight."""
        steps = math.ceil(max(self.effort, 1) * FEWEST_STEPS)
        return self._sampling(steps, steps)

    def cpu_seconds(self) -> float:
        """A forecast for a study that passes the self-test, from the measured time of a step."""
        rounds = (
            (PILOT_ROUNDS * self.pilot_targets, self.pilot()),
            (self.pilot_targets, self.test()),
            (HUB_ROUNDS * min(self.n_targets, HUB_TARGETS), self.hubs()),
            (self.n_targets, self.final()),
        )
        steps = sum(
            targets * (chain.burn_in + (chain.least_steps + chain.most_steps) / 2)
            for targets, chain in rounds
        )
        terms = (len(curve_centres(self.n_rows, self.n_regulators)) + 1) * self.n_regulators
        return steps * (terms + 300) * (1e-9 + 2e-11 * self.n_rows)

    def _sampling(self, least: int, most: int) -> Sampling:
        power = max(1 / (1 + self.n_rows / MISFIT_ROWS), LEAST_POWER)
        return Sampling(least, most, power, self.novelty)
