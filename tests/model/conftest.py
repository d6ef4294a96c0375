import numpy as np
import pytest

from regulode import SSystem
from regulode.model import Kinetics


@pytest.fixture
def circuit():
    """A activates B, B represses C, C speeds the decay of A, and D is on its own."""
    g, h = np.zeros((4, 4)), np.diag([1.0, 0.6, 1.4, 1.0])
    g[1, 0], g[2, 1], h[0, 2] = 0.8, -1.2, 0.3
    kinetics = Kinetics(
        alpha=[2, 1.5, 3, 1],
        beta=[1, 1, 2, 0.5],
        g=g,
        h=h,
        basal=[0, 0.1, 0, 0],
        ceiling=[np.inf, np.inf, 8, np.inf],
        floor=[0.01, 0.05, 0.01, 0],
    )
    return SSystem(("A", "B", "C", "D"), kinetics, start=np.array([0.3, 2.0, 1.0, 0.5]))
