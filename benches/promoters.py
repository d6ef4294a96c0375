"""Simulated studies whose genes have promoters of several modules, with DREAM4's design.

They give the constants of `stepwise` a second kind of kinetics to be chosen on, beside the Hill
networks. A module is bound by activators and kept off by deactivators, and raises or lowers its
gene's transcription by a fixed amount. Levels lie between 0 and 1.
"""

from itertools import product

import numpy as np
import pandas as pd

from regulode.synthetic import hill_network

STEP, SETTLING, SERIES = 5.0, 2000.0, 10
TIMES = np.arange(0, 1001, 50)


class PromoterNetwork:
    """A state is 2 (mRNA, protein) x genes x cultures."""

    def __init__(self, size: int, seed: int) -> None:
        wiring = hill_network(size, regulators=2 * size // 5, seed=seed)
        self.random = random = np.random.default_rng([seed, 1])
        self.genes, self.source, self.target = list(wiring.genes), wiring.source, wiring.target
        edges, degree = len(self.source), np.bincount(self.target, minlength=size)
        self.threshold = random.uniform(0.01, 1, (edges, 1))
        self.hill = np.clip(random.normal(2, 2, (edges, 1)), 1, 10)
        self.decay = np.log(2) / np.clip(random.normal(27, 8, (2, size, 1)), 5, 50)
        keys = self.target * size + random.integers(np.minimum(degree[self.target], 3))
        keys, first, module = np.unique(keys, return_index=True, return_inverse=True)
        self.members = np.eye(len(keys))[module].T
        signs = np.sign(wiring.hill)
        self.binds = (signs == signs[first][module])[:, None]
        owner, place = np.divmod(keys, size)
        self.slots = place, owner
        effects = np.zeros((3, size))
        effects[place, owner] = signs[first] * random.uniform(0.4, 1, len(keys))
        up, down = (effects > 0).any(axis=0), (effects < 0).any(axis=0)
        self.basal = np.select([~up, ~down], [1, 0.02], random.uniform(0.3, 0.7, size))[:, None]
        self.states = np.array(list(product((0, 1), repeat=3)))
        self.effects = (self.states @ effects)[:, :, None]

    def advance(self, state, dose, time, noise, push=0.0):
        """``dose`` multiplies transcription, and ``push`` is added to its basal rate."""
        rates = np.clip(self.basal + push + self.effects, 0.01, 1)
        active = np.zeros((3, *state.shape[1:]))
        for _ in range(round(time / STEP)):
            ratio = (state[1, self.source] / self.threshold) ** self.hill
            bound = np.where(self.binds, ratio, 1) / (1 + ratio)
            active[self.slots] = np.exp(self.members @ np.log(bound + 1e-12))
            shares = np.where(self.states[:, :, None, None], active, 1 - active).prod(axis=1)
            goal = np.stack([dose * (shares * rates).sum(axis=0), state[0]])
            kick = noise * np.sqrt(STEP * self.decay * (goal + state))
            state = state + STEP * self.decay * (goal - state)
            state = abs(state + kick * self.random.standard_normal(state.shape))
        return state

    def rest(self, dose, noise=0.0):
        """The state that the wild type settles in under each column of ``dose``."""
        wild = self.advance(np.full((2, len(dose), 1), 0.5), 1, SETTLING, 0)
        return self.advance(np.repeat(wild, dose.shape[1], 2), dose, SETTLING / 2, noise)

    def measure(self, levels):
        """Cultures x genes, with an error in proportion to the level and a background."""
        values = levels.T * self.random.lognormal(0, 0.09, levels.T.shape)
        values += self.random.normal(0, 0.025, values.shape)
        return pd.DataFrame(values.clip(0), columns=self.genes)

    def tables(self, noise=0.05):
        """Series with a push on a third of the genes for half of the time, and steady states."""
        size = len(self.genes)
        pushed = self.random.random((size, SERIES)) < 1 / 3
        push = pushed * self.random.uniform(-1, 1, pushed.shape)
        states = [self.rest(np.ones(push.shape), noise)]
        for time in TIMES[1:]:
            states.append(self.advance(states[-1], 1, TIMES[1], noise, push * (time <= 500)))
        series = self.measure(np.stack(states, axis=3)[0].reshape(size, -1))
        tables = {"expression": series.assign(time=np.tile(TIMES, SERIES))}
        for name, left in ("knockouts", 0), ("knockdowns", 0.5):
            tables[name] = self.measure(self.rest(1 - (1 - left) * np.eye(size), noise)[0])
            tables[name].insert(0, "perturbed", self.genes)
        return tables | {"wildtype": self.measure(self.rest(np.ones((size, 1)), noise)[0])}
