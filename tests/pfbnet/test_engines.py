"""The native engine against XGBoost, and what both must do about ties."""

import sys

import numpy as np
import pytest

from regulode._core import Control, simd_levels
from regulode.errors import InputError
from regulode.methods.boosting import Booster, Boosting

ENGINES = ["native", "xgboost"]


def problem(rows=80, features=6, targets=5, distinct=None, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, features))
    if distinct:
        x = random.integers(distinct, size=x.shape) / distinct * 3
    y = x[:, [0]] * x[:, [1]] + x[:, [2]] + random.normal(size=(rows, targets))
    return x, (y - y.mean(axis=0)) / y.std(axis=0)


def boost(engine, x, y, own=-1, **options):
    names = [f"T{i}" for i in range(y.shape[1])]
    booster = Booster(Boosting(**options), engine, x, seed=0)
    return booster.split_counts(y, np.full(len(names), own), names, Control(1))


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ({}, {}),
        ({"distinct": 5}, {}),
        ({"rows": 400}, {"max_depth": 7, "min_child_weight": 9}),
        ({}, {"max_depth": 1}),
        ({}, {"reg_lambda": 1.0}),
        ({}, {"reg_lambda": 2.5, "min_child_weight": 5.5}),
        ({}, {"gamma": 4.0}),
        ({"rows": 6000, "distinct": 8}, {"max_depth": 3}),
    ],
)
def test_without_sampling_the_trees_are_xgboosts(shape, options, monkeypatch):
    x, y = problem(**shape)
    options = {"trees": 3, "eta": 0.3, "subsample": 1, "colsample_bytree": 1, **options}
    counts = boost("xgboost", x, y, own=3, **options)
    assert counts.sum(axis=1).all()
    for level in simd_levels():
        monkeypatch.setenv("REGULODE_SIMD", level)
        native_counts = boost("native", x, y, own=3, **options)
        np.testing.assert_allclose(native_counts.sum(axis=1), counts.sum(axis=1), rtol=0.05)
        # Two features can cut a small node alike, and then either may have the split.
        assert np.abs(native_counts - counts).sum() <= 0.06 * counts.sum()
        assert not native_counts[:, 3].any()


def test_with_sampling_the_counts_agree():
    x, y = problem(features=20, targets=2)
    y[::7, 1] = np.nan
    native, reference = (boost(engine, x, y, trees=600) for engine in ENGINES)
    assert np.corrcoef(native.ravel(), reference.ravel())[0, 1] > 0.98
    np.testing.assert_allclose(native.sum(axis=1), reference.sum(axis=1), rtol=0.03)


@pytest.mark.parametrize("engine", ENGINES)
def test_identical_regulators_share_the_credit(engine):
    x, y = problem(targets=1)
    counts = boost(engine, np.column_stack([x, x[:, 2]]), y, trees=400)
    assert counts[0, 2] > 100
    assert counts[0, 6] == pytest.approx(counts[0, 2], rel=0.2)


@pytest.mark.parametrize("engine", ENGINES)
def test_noise_yields_no_hubs(engine):
    """With few rows many splits tie. Totals must be as even as if dealt out at random."""
    random = np.random.default_rng(1)
    x, y = random.normal(size=(14, 300)), random.normal(size=(14, 24))
    counts = boost(engine, x, y, trees=40)
    totals = counts.sum(axis=0)
    assert totals.std() < 1.15 * random.permuted(counts, axis=1).sum(axis=0).std()
    thirds = totals.reshape(3, -1).sum(axis=1)
    assert thirds.max() < 1.5 * thirds.min()


def test_an_unknown_simd_level_is_refused(monkeypatch):
    monkeypatch.setenv("REGULODE_SIMD", "mmx")
    with pytest.raises(InputError, match="REGULODE_SIMD must be one of"):
        boost("native", *problem())


def test_a_missing_openmp_library_is_explained(tmp_path, monkeypatch):
    """XGBoost raises a ValueError of its own on import, which quotes the loader's complaint."""
    complaint = "Library not loaded: @rpath/libomp.dylib"
    (tmp_path / "xgboost.py").write_text(f"raise ValueError({complaint!r})")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    with pytest.raises(InputError, match="brew install libomp"):
        boost("xgboost", *problem())
