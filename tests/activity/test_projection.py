import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from regulode.methods.activity import activities
from regulode.methods.activity.projection import RIDGE


def test_activities_are_ridge_coefficients_over_their_errors():
    random = np.random.default_rng(0)
    weights = random.choice([0, 0, 0, 1, -2], (200, 12)).astype(float)
    values = random.normal(size=(9, 200))
    design = weights / weights.std(axis=0) / np.sqrt(200)
    linear = Ridge(RIDGE).fit(design, np.eye(200)).coef_
    expected = (values - values.mean(axis=0)) @ linear / np.linalg.norm(linear, axis=0)
    np.testing.assert_allclose(activities(values, sparse.csr_array(weights)), expected, atol=1e-9)


def test_empty_and_identical_regulons_are_harmless():
    weights = np.zeros((50, 4))
    weights[:8, :2] = weights[:, 3] = 1
    found = activities(np.random.default_rng(0).normal(size=(5, 50)), sparse.csr_array(weights))
    np.testing.assert_allclose(found[:, 0], found[:, 1])
    assert found[:, 0].all() and not found[:, 2:].any()
