"""The shared means of replicates, against pandas."""

import numpy as np
import pandas as pd

from regulode.study.means import fill_gaps, summarise_replicates


def test_replicates_are_summarised_over_their_known_values():
    random = np.random.default_rng(0)
    values = np.where(random.random((12, 30)) < 0.4, np.nan, random.normal(size=(12, 30)))
    labels = random.permutation([0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3])
    found = summarise_replicates(values, [np.flatnonzero(labels == group) for group in range(4)])
    groups = pd.DataFrame(values).groupby(labels)
    np.testing.assert_allclose(found.means, groups.mean())
    np.testing.assert_array_equal(found.counts, groups.count())
    np.testing.assert_allclose(found.squares, groups.var(ddof=0).fillna(0) * groups.count())
    expected = pd.DataFrame(found.means).interpolate(limit_direction="both").fillna(0)
    np.testing.assert_allclose(fill_gaps(found.means), expected)
