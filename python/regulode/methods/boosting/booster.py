"""One interface to both engines."""

from collections.abc import Sequence
from functools import cached_property
from importlib import import_module

import numpy as np

from regulode._core import Control, Design
from regulode.errors import InputError
from regulode.methods.boosting.boosting_options import Boosting
from regulode.study import name_key
from regulode.types import Floats, Indices

_SECONDS_PER_VISIT = {"native": 1.5e-10, "xgboost": 1.5e-8}
"""The rough CPU time for one row of one feature at one level of one tree."""


class Booster:
    """Boosts any number of targets on ``features`` (rows x regulators, finite)."""

    def __init__(self, options: Boosting, engine: str, features: Floats, seed: int) -> None:
        self.options, self.engine, self.seed = options, engine, seed
        self.features = np.asarray(features, np.float32)
        if engine == "xgboost":
            _import_xgboost()  # here, where Ctrl-C can interrupt it, and not in a worker

    @property
    def block_size(self) -> int:
        """The targets in a unit of work: enough to fill SIMD lanes, or one slow XGBoost model."""
        return 128 if self.engine == "native" else 1

    def split_counts(
        self, responses: Floats, own: Indices, names: Sequence[str], control: Control
    ) -> Floats:
        """Targets x regulators: how often each target's trees split on each regulator.

        ``responses`` is rows x targets, centred, with NaN for rows to leave out. ``own`` gives each
        target's own column of the features, which it may not use, or -1.
        """
        responses = np.asarray(responses, np.float32)
        if self.engine == "native":
            return self._design.boost(
                responses=responses,
                own=own.tolist(),
                settings=self.options,
                seed=self.seed,
                control=control,
            )

        from regulode.methods.boosting.on_xgboost import boost_target

        counts = np.zeros((len(names), self.features.shape[1]), np.float32)
        for target, name in enumerate(names):
            random = np.random.default_rng([self.seed, name_key(name)])
            counts[target] = boost_target(
                self.features, responses[:, target], own[target], self.options, random, control
            )
        return counts

    @cached_property
    def _design(self) -> Design:
        return Design(self.features)

    def __reduce__(self) -> tuple[object, ...]:
        return Booster, (self.options, self.engine, self.features, self.seed)


def _import_xgboost() -> None:
    try:
        import_module("xgboost")
    except ValueError as error:  # XGBoostError, which cannot be imported without its library
        raise InputError(
            "XGBoost cannot load its library, most often for lack of OpenMP. On macOS, run "
            "`brew install libomp`. Or use the engine native, which does not need XGBoost."
        ) from error


def cpu_seconds(options: Boosting, engine: str, rows: int, pairs: int) -> float:
    """A rough forecast for ``pairs`` of a regulator and a target."""
    visits = rows * options.subsample * pairs * options.colsample_bytree
    return visits * options.trees * options.max_depth * _SECONDS_PER_VISIT[engine]
