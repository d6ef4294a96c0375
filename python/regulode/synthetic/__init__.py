"""Simulated studies with a known network, for the demo, for tests and for benchmarks."""

from regulode.synthetic.dataset import Dataset
from regulode.synthetic.experiments import Noise, bulk_study, time_series
from regulode.synthetic.hill import HillNetwork, hill_network

__all__ = ["Dataset", "HillNetwork", "Noise", "bulk_study", "hill_network", "time_series"]
