"""The settings of boosting."""

import math
from dataclasses import dataclass

from regulode.errors import require


@dataclass(frozen=True)
class Boosting:
    """XGBoost's names and meanings. The defaults are those of PFBNet and its authors' program."""

    trees: int = 1000
    max_depth: int = 4
    min_child_weight: float = 4.0
    subsample: float = 0.7
    colsample_bytree: float = 0.9
    eta: float = 0.0008
    gamma: float = 0.2
    reg_lambda: float = 0.0

    def __post_init__(self) -> None:
        require(1 <= self.trees <= 10**6, "trees", "from 1 to 1,000,000", self.trees)
        require(1 <= self.max_depth <= 30, "max_depth", "from 1 to 30", self.max_depth)
        for name in ("subsample", "colsample_bytree", "eta"):
            value = getattr(self, name)
            require(0 < value <= 1, name, "above 0 and at most 1", value)
        for name in ("min_child_weight", "gamma", "reg_lambda"):
            value = getattr(self, name)
            require(0 <= value <= 10**6, name, "from 0 to 1,000,000", value)

    @property
    def rows_needed(self) -> int:
        """With fewer rows, a typical tree's sample cannot fill two leaves."""
        return math.ceil(2 * max(math.ceil(self.min_child_weight), 1) / self.subsample)


def check_engine(engine: str) -> None:
    require(engine in ("native", "xgboost"), "engine", "native or xgboost", engine)
