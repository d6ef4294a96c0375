"""Single cells and AnnData."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import regulode as rg
from regulode.api.reading import ask
from regulode.io.expression import cells, pseudotime

anndata = pytest.importorskip("anndata")


@pytest.fixture
def branching():
    """120 cells: a trunk of 40, then two branches of 40."""
    rng = np.random.default_rng(4)
    time = np.concatenate([np.arange(80.0), np.arange(40.0, 80)])
    left, right = time.copy(), time.copy()
    left[80:], right[40:80] = np.nan, np.nan
    obs = pd.DataFrame({"left": left, "right": right}, [f"cell{i}" for i in range(120)])
    counts = rng.poisson(rng.uniform(0.2, 5, 30), (120, 30)).astype(np.float32)
    data = anndata.AnnData(np.log1p(counts), obs, layers={"counts": sparse.csr_matrix(counts)})
    data.var_names = [f"g{i}" for i in range(30)]
    data.uns["log1p"] = {"base": 2}
    return data


def test_bins_are_the_means_of_their_cells(branching):
    study = rg.read(branching, pseudotime="left,right", bins=4)
    assert study.scale == "log"
    assert {c.name: c.times.tolist() for c in study.courses} == dict.fromkeys(
        ["left", "right"], pytest.approx([9.5, 29.5, 49.5, 69.5])
    )
    found = study.to_frame()[branching.var_names]
    np.testing.assert_allclose(found.loc["left bin 4"], branching.X[60:80].mean(0), rtol=1e-6)
    np.testing.assert_allclose(found.loc["right bin 4"], branching.X[100:].mean(0), rtol=1e-6)


@pytest.mark.parametrize("layer", [None, "counts"])
def test_sparse_dense_shuffled_and_saved_agree(layer, branching, tmp_path, same, monkeypatch):
    options = {"pseudotime": "left,right", "layer": layer}
    expected = rg.read(branching, **options)
    assert expected.scale == ("counts" if layer else "log")
    monkeypatch.setattr(pseudotime, "_CHUNK_VALUES", 500)
    rng = np.random.default_rng(5)
    for form in (sparse.csr_matrix, sparse.csc_matrix):
        other = branching[rng.permutation(120), rng.permutation(30)].copy()
        other.X, other.layers["counts"] = form(other.X), other.layers["counts"].toarray()
        with anndata.settings.override(allow_write_nullable_strings=True):
            other.write_h5ad(tmp_path / "cells.h5ad")
        same(rg.read(tmp_path / "cells.h5ad", **options), expected)
    same(rg.read(anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r"), **options), expected)


def test_counts_are_summed_unless_they_are_said_to_be_linear(branching):
    options = {"pseudotime": "left", "layer": "counts", "bins": 3}
    found = rg.read(branching, scale="linear", **options).to_frame()[branching.var_names]
    cells = branching.layers["counts"][:26].toarray()
    np.testing.assert_allclose(found.loc["left bin 1"], cells.mean(0), rtol=1e-6)
    found = rg.read(branching, **options).to_frame()[branching.var_names]
    ratios = found.loc["left bin 1"] / cells.sum(0)
    np.testing.assert_allclose(ratios, ratios.iloc[0])
    assert ratios.iloc[0] == pytest.approx(1, abs=0.2)


def test_tables_of_cells(branching, write, same):
    expected = rg.read(branching, pseudotime="left,right")
    table = branching.to_df().astype(float)
    beeline = write(branching.obs[::-1].to_csv(index_label=False, na_rep="NA"), "PseudoTime.csv")
    same(rg.read(table.T, pseudotime=beeline, scale="log"), expected)
    same(rg.read(table, samples=beeline, pseudotime="left,right", scale="log"), expected)
    same(rg.read(table.join(branching.obs), pseudotime="left,right", scale="log"), expected)


def test_one_pseudotime_with_a_branch_column(branching, same):
    expected = rg.read(branching, pseudotime="left,right")
    branch = pd.Categorical([None] * 40 + ["left"] * 40 + ["right"] * 40)
    branching.obs = pd.DataFrame({"dpt_pseudotime": branching.obs.max(axis=1), "branch": branch})
    same(rg.read(branching), expected, labels=False)
    branching.obs["palantir_pseudotime"] = 1.0
    with pytest.raises(rg.InputError, match="several pseudotimes"):
        rg.read(branching)


def test_bulk_anndata_is_a_matrix_with_its_sheet(matrix, sheet, same):
    data = anndata.AnnData(matrix.T, sheet.set_index("sample").assign(leiden=list("ab") * 8))
    same(rg.read(data), rg.read(matrix, samples=sheet))


def test_too_many_cells_are_pooled_by_time_or_refused(branching, monkeypatch):
    monkeypatch.setattr(cells, "MOST_VALUES", 1000)
    with pytest.raises(rg.InputError, match=r"120 cells x 30 genes.*--pseudotime"):
        rg.read(branching)
    branching.obs["day"] = np.repeat([0, 2, 4], 40)
    study = rg.read(branching)
    assert [len(rows) for rows in study.courses[0].samples] == [10, 10, 10]
    last = study.to_frame()[branching.var_names][study.times == 4]
    np.testing.assert_allclose(last.mean(), branching.X[80:].mean(0), rtol=1e-6)


def test_wrong_layers_columns_and_files(branching, write):
    with pytest.raises(rg.InputError, match=r"no layer 'spliced'.*X, counts"):
        rg.read(branching, layer="spliced")
    with pytest.raises(rg.InputError, match="no column 'dpt'"):
        rg.read(branching, pseudotime="dpt")
    with pytest.raises(rg.InputError, match="as AnnData"):
        rg.read(write("gene,a", "text.h5ad"))


def test_a_weight_of_zero_is_off_the_branch(branching, same):
    expected, obs = rg.read(branching, pseudotime="left,right"), branching.obs
    lineages = (
        obs.fillna(3.5)
        .add_prefix("pseudotime.")
        .join(obs.notna().astype(int).add_prefix("cellWeights."))
    )
    same(rg.read(branching, pseudotime=lineages), expected, labels=False)


def test_a_draft_of_branches_gives_back_the_same_bins(branching, tmp_path, same):
    expected = ask(branching, pseudotime="left,right", bins=4, draft=tmp_path / "cells.tsv").study
    same(rg.read(branching, samples=tmp_path / "cells.tsv", bins=4), expected)


@pytest.mark.parametrize("heading", ["genotype", "origin"])
def test_cells_that_differ_by_a_label_are_not_pooled(heading, branching):
    order = {"genotype": {"pseudotime": np.arange(120.0)}, "origin": {"day": np.arange(120) // 40}}
    branching.obs = pd.DataFrame({heading: ["a", "b"] * 60, **order[heading]}, branching.obs_names)
    assert len(rg.read(branching).courses) == 1
    branching.X[::2, :10] += 1
    with pytest.raises(rg.InputError, match=f"--condition-column '{heading}'"):
        rg.read(branching)
    assert len(rg.read(branching, condition_column=heading).courses) == 2
    assert len(rg.read(branching, condition_column="none").courses) == 1
