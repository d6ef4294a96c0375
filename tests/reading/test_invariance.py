"""What carries no meaning must not change the study."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import regulode as rg


@st.composite
def studies(draw):
    """Counts or levels with ties, gaps and batches, their sheet, and a random generator."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    times = sorted(draw(st.sets(st.integers(0, 48), min_size=3, max_size=5)))
    rows = [
        (condition, time, f"r{replicate}", f"b{replicate % 2}")
        for condition in ["heat", "cold", "salt"][: draw(st.integers(1, 3))]
        for replicate in range(draw(st.integers(1, 3)))
        for time in times
        if replicate == 0 or rng.random() < 0.8
    ]
    sheet = pd.DataFrame(rows, columns=["condition", "time", "replicate", "batch"])
    sheet.insert(0, "sample", [f"s{i}" for i in rng.permutation(len(sheet))])
    means = rng.uniform(1, 200, (draw(st.integers(12, 80)), 1))
    values = rng.poisson(means, (len(means), len(sheet))) * draw(st.sampled_from([1, 0.37]))
    values = np.where(rng.random(values.shape) < draw(st.sampled_from([0, 0.03])), np.nan, values)
    genes = pd.Index([f"g{i}" for i in range(len(values))], name="gene")
    return pd.DataFrame(values, genes, list(sheet["sample"])), sheet, rng


@given(studies())
def test_transposing(same, case):
    matrix, sheet, _ = case
    same(rg.read(matrix.T, samples=sheet), rg.read(matrix, samples=sheet))


@given(studies())
def test_reordering(same, case):
    matrix, sheet, rng = case

    def shuffled(frame):
        return frame.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)

    same(rg.read(shuffled(matrix), samples=shuffled(sheet)), rg.read(matrix, samples=sheet))


@given(studies())
def test_relabelling_replicates_and_samples(same, case):
    matrix, sheet, rng = case
    other = sheet.assign(sample=[f"x{i}" for i in range(len(sheet))])
    other["replicate"] = sheet.groupby(["condition", "time"])["replicate"].transform(
        rng.permutation
    )
    relabelled = rg.read(matrix.set_axis(list(other["sample"]), axis=1), samples=other)
    same(relabelled, rg.read(matrix, samples=sheet), labels=False)


@given(studies(), st.sampled_from([(60, "min"), (3600, ""), (1 / 24, "")]))
def test_changing_the_unit_of_time(same, case, unit):
    matrix, sheet, _ = case
    other = sheet.assign(time=[f"{time * unit[0]}{unit[1]}" for time in sheet["time"]])
    same(rg.read(matrix, samples=sheet), rg.read(matrix, samples=other), time_factor=unit[0])


@given(studies())
def test_a_sheet_a_time_column_a_time_row_and_a_long_table_agree(same, case):
    matrix, sheet, rng = case
    expected = rg.read(matrix, samples=sheet)
    wide = sheet.join(matrix.T, on="sample").sample(frac=1, random_state=rng)
    same(rg.read(wide), expected)
    same(rg.read(wide.set_index("sample").T), expected)
    same(rg.read(wide.melt(list(sheet), var_name="gene")), expected)


@given(st.integers(0, 2**32))
def test_the_order_of_unlabelled_series_and_the_units_of_genes(same, seed):
    rng = np.random.default_rng(seed)
    series = rng.uniform(0.1, 1, (4, 5, 6))

    def read(values):
        table = pd.DataFrame(values.reshape(20, 6), columns=list("ABCDEF"))
        return rg.read(table.assign(time=[0, 1, 2, 4, 8] * 4), scale="linear")

    study = read(series)
    same(read(rng.permutation(series)), study, labels=False)
    ratios = read(series * rng.lognormal(0, 3, 6)).values / study.values
    np.testing.assert_allclose(ratios / ratios[0], 1)
