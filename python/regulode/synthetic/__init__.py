"""Simulated studies with a known network, for the demo, for tests and for benchmarks."""

from regulode.synthetic.dataset import Dataset, imperfect_prior
from regulode.synthetic.experiments import Noise, bulk_study, time_series
from regulode.synthetic.hill import HillNetwork, hill_network
from regulode.synthetic.signalling import Response, planted_response
from regulode.synthetic.ssystem import PowerLawNetwork, power_law_network, power_law_series

__all__ = [
    "Dataset",
    "HillNetwork",
    "Noise",
    "PowerLawNetwork",
    "Response",
    "bulk_study",
    "hill_network",
    "imperfect_prior",
    "planted_response",
    "power_law_network",
    "power_law_series",
    "time_series",
]
