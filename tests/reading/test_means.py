"""The shared means and medians, against pandas."""

import numpy as np
import pandas as pd
import pytest

from regulode.study.means import fill_gaps, mean_of, median_of, summarise_replicates


def test_replicates_are_summarised_over_their_known_values():
    random = np.random.default_rng(0)
    values = np.where(random.random((12, 30)) < 0.4, np.nan, random.normal(size=(12, 30)))
    labels = random.permutation([0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3])
    found = summarise_replicates(values, [np.flatnonzero(labels == group) for group in range(4)])
    groups = pd.DataFrame(values).groupby(labels)
    np.testing.assert_allclose(found.means, groups.mean())
    np.testing.assert_array_equal(found.counts, groups.count())
    np.testing.assert_allclose(found.squares, groups.var(ddof=0).fillna(0) * groups.count())
    expected = pd.DataFrame(found.means).interpolate(limit_direction="both").fillna(0)
    np.testing.assert_allclose(fill_gaps(found.means), expected)


@pytest.mark.parametrize("missing", [0, 0.7])
@pytest.mark.parametrize("rows", [1, 6, 7])
def test_means_and_medians_skip_missing_values(rows, missing):
    random = np.random.default_rng(1)
    values = np.where(random.random((rows, 60)) < missing, np.nan, random.normal(size=(rows, 60)))
    table = pd.DataFrame(values)
    assert table.isna().all().any() == bool(missing)
    np.testing.assert_allclose(mean_of(values), table.mean())
    np.testing.assert_allclose(mean_of(values, empty=5), table.mean().fillna(5))
    np.testing.assert_array_equal(median_of(values), [table[c].dropna().median() for c in table])
