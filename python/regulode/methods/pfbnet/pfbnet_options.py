"""The parameters of PFBNet."""

from dataclasses import dataclass

from regulode.errors import require
from regulode.methods.boosting import Boosting, check_engine


@dataclass(frozen=True)
class PfbnetOptions(Boosting):
    """The defaults are the paper's."""

    engine: str = "xgboost"
    weighting: str = "paper"
    """``paper`` for Eq. 9 to 12, or ``authors`` for what their released program does."""
    lags: int = 2
    """k of Eq. 5."""
    decay: float = 0.45
    """Delta of Eq. 5."""
    prior_factor: float = 3.0
    """The factor in Eq. 11 for a prior network's strongest edges. Edges that it lacks get 1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_engine(self.engine)
        known = self.weighting in ("paper", "authors")
        require(known, "weighting", "paper or authors", self.weighting)
        require(self.lags >= 1, "lags", "at least 1", self.lags)
        require(0 <= self.decay <= 1, "decay", "from 0 to 1", self.decay)
        require(1 <= self.prior_factor <= 1000, "prior_factor", "1 to 1000", self.prior_factor)
