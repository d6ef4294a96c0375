"""The ODE model that `fit` gives: its equations, its fit and its predictions."""

from regulode.model.evidence import Candidates, Fit, Observed, Refit
from regulode.model.kinetics import Kinetics, SimulationError, Stimulus
from regulode.model.simulator import Model

__all__ = [
    "Candidates",
    "Fit",
    "Kinetics",
    "Model",
    "Observed",
    "Refit",
    "SimulationError",
    "Stimulus",
]
