"""Boosting of many targets on one matrix of features, on either engine."""

from regulode.methods.boosting.booster import Booster, cpu_seconds
from regulode.methods.boosting.boosting_options import Boosting, check_engine

__all__ = ["Booster", "Boosting", "check_engine", "cpu_seconds"]
