"""Simulated studies with a known network, for the demo, for tests and for benchmarks."""

from regulode.synthetic.dataset import Dataset
from regulode.synthetic.experiments import Noise, bulk_study, time_series
from regulode.synthetic.hill import HillNetwork, hill_network
from regulode.synthetic.ssystem import PowerLawNetwork, power_law_network, power_law_series

__all__ = [
    "Dataset",
    "HillNetwork",
    "Noise",
    "PowerLawNetwork",
    "bulk_study",
    "hill_network",
    "power_law_network",
    "power_law_series",
    "time_series",
]
