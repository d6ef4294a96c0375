"""Scales, library sizes, batches, and genes that are left out or renamed."""

import re

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.study import Perturbation
from regulode.study.libraries import library_sizes

RNG = np.random.default_rng(3)
LEVELS = RNG.lognormal(4, 2, (1200, 1)) * RNG.lognormal(0, 0.2, (1200, 6))


def frame(values):
    genes = pd.Index([f"g{i}" for i in range(len(values))], name="gene")
    return pd.DataFrame(values, genes, [f"s{i}" for i in range(values.shape[1])])


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (LEVELS.round(), "counts"),
        (np.where(np.arange(1200)[:, None] % 4, LEVELS.round(), LEVELS), "counts"),
        (LEVELS[:5].round(), "linear"),
        (LEVELS / LEVELS.sum(axis=0) * 1e6, "linear"),
        (LEVELS - 2, "linear"),
        (LEVELS / LEVELS.max(), "linear"),
        (np.log2(LEVELS + 1), "log"),
        (np.log2((LEVELS / 40).round() + 1), "log"),
        (np.log2(LEVELS / LEVELS[:, :1]), "log"),
    ],
)
def test_the_scale_is_guessed_and_said(values, scale):
    study = rg.read(frame(values))
    assert study.scale == scale
    assert any(re.match(f"Scale: (probably )?{scale}", line) for line in study.notes)


def test_counts_lose_their_depth_but_keep_a_strong_induction():
    truth = np.repeat(np.arange(10.0, 50)[:, None], 3, axis=1)
    truth[0, 2] *= 1000
    truth[1:6, 1] += 7
    study = rg.read(frame(truth * [1, 4, 2]))
    np.testing.assert_allclose(study.to_frame()["g0"].sort_index(), [20, 20, 20_000])
    assert len(study.genes) == 6  # The rest differed only by depth.
    unchanged = rg.read(frame(truth * [1, 4, 2]), scale="linear")
    assert unchanged.to_frame()["g0"].sort_index().tolist() == [10, 40, 20_000]
    with pytest.raises(rg.InputError, match="negative values"):
        rg.read(frame(truth - 20), scale="counts")


def test_uninformative_genes_and_missing_values(matrix, sheet):
    matrix.loc["GAL4"], matrix.loc["GAL80"], matrix.loc["SWI5"] = 0.0, 3.5, np.nan
    matrix.loc["CBF1"] = [5.0] + [0] * 15
    matrix.iloc[4, :2] = np.nan, -np.inf
    matrix["mut_24_r2"] = np.nan
    study = rg.read(matrix, samples=sheet)
    assert set(study.genes) == set(matrix.index[4:])
    assert np.isnan(study.values).sum() == 2
    assert [len(rows) for rows in study.courses[0].samples] == [2, 2, 2, 1]
    assert {
        "Left out 3 genes as constant or all zero: GAL4, GAL80, SWI5.",
        "Left out 1 gene as nearly empty: CBF1.",
        "Left out 1 sample with no values: mut_24_r2.",
        "Missing, and skipped: 2 values (1.9%).",
    } <= set(study.notes)
    with pytest.raises(rg.InputError, match="every gene is constant"):
        rg.read(matrix[:2], samples=sheet)
    with pytest.raises(rg.InputError, match="1 sample, and at least 2"):
        rg.read(matrix, samples=sheet[2:3])


def test_duplicate_names(write):
    table = write("gene,a,b\n1-Mar,1.5,2\nB,1,2\n1-Mar,3,NA\n__no_feature,7,9\n")
    with pytest.raises(rg.InputError, match=r"more than once: 1-Mar.*dates.*--duplicates"):
        rg.read(table)
    for how, expected in [("sum", {"a": 4.5, "b": 2}), ("mean", {"a": 2.25, "b": 2})]:
        found = rg.read(table, duplicates=how).to_frame()
        assert found.to_dict() == {"1-Mar": expected, "B": {"a": 1, "b": 2}}


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_batch_means_go_and_the_time_course_stays(scale):
    times, second = np.array([0, 0, 1, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 1, 1, 1])
    logs = np.array([times + 3.0 * second, 5 - times - 1.0 * second])
    logs[1, 3] = np.nan
    table = frame(logs if scale == "log" else np.exp(logs))
    sheet = pd.DataFrame({"sample": table.columns, "time": times, "batch": second})
    study = rg.read(table, samples=sheet, scale=scale)
    found = study.to_frame().sort_index()[["g0", "g1"]].to_numpy()
    expected = np.where(np.isnan(logs.T), np.nan, np.array([times + 1.5, 4.5 - times]).T)
    np.testing.assert_allclose(found if scale == "log" else np.log(found), expected)


@pytest.mark.parametrize("other", ["time", "condition"])
def test_a_confounded_batch_is_left_and_said(other, matrix, sheet):
    study = rg.read(matrix, samples=sheet.assign(batch=sheet[other]))
    assert f"Batch is confounded with {other}, so batch means were not removed." in study.notes
    np.testing.assert_array_equal(study.values, rg.read(matrix, samples=sheet).values)


def test_names_from_a_mapping_or_a_column(write):
    table = write("id,symbol,a,b\nENSG1.4,TP53,1.5,2\nENSG2.1,NA,3,1\nENSG3.2,MYC,1,7\n")
    mapping = write("name\tid\nTP53\tENSG1\nMYC\tENSG3\nEGR1\tENSG9\n", "names.tsv")
    for names in (mapping, "symbol"):
        found = rg.read(table, gene_names=names).to_frame().loc["b"]
        assert found.to_dict() == {"TP53": 2, "ENSG2.1": 1, "MYC": 7}
    clash = write("ENSG1,X\nENSG2,X\nENSG3,Y\n", "clash.csv")
    assert set(rg.read(table, gene_names=clash).genes) == {"ENSG1.4", "ENSG2.1", "Y"}
    assert rg.read(table, gene_names=clash, duplicates="sum").to_frame().loc["a", "X"] == 4.5
    with pytest.raises(rg.InputError, match="none of the ids"):
        rg.read(table, gene_names=write("a,b\nc,d\n", "other.csv"))


COURSE = "time,A,B\n0,1.5,2.5\n1,2.5,3.5\n"


@pytest.mark.parametrize(
    "table",
    [
        "B,A\n0,7\n8,0\n",
        "gene,A,B\nB,7,0\nA,0,8\n",
        "strain,a,b\nB(-/-),7,0\nA(-/-),0,8\n",
        "gene,B_KO,A_KO\nA,7,0\nB,0,8\n",
        "A,B,knockout\n7,0,B\n0,8,A\n",
    ],
)
def test_knockout_tables(table, write, same):
    course, knockouts = write(COURSE), write(table, "knockouts.csv")
    study = rg.read(course, knockouts=knockouts)
    assert study.perturbations[2:] == ((Perturbation("A", 0),), (Perturbation("B", 0),))
    assert study.to_frame()[["A", "B"]][2:].to_numpy().tolist() == [[0, 8], [7, 0]]
    assert np.isnan(study.times[2:]).all()
    same(rg.read(rg.read(course), knockouts=knockouts), study)


def test_knockdowns_wild_type_and_tables_that_do_not_fit(write):
    course, wild = write(COURSE), write("A,B\n2,3\n", "wild.csv")
    study = rg.read(course, wildtype=wild, knockdowns=write("x,A,B\nwt,2,3\nA,1,2\n", "down.csv"))
    assert study.perturbations[2:] == ((Perturbation("A", 0.5),), ())
    for table, cause in [
        ("A,B\n1,2\n", "does not say which gene"),
        ("gene,C,D\nC,1,2\n", "none of the study's genes"),
        ("strain,A,B\nmutant,1,2\n", "names no gene"),
        ("gene,time,A,B\nA,0,1,2\n", "has times"),
    ]:
        with pytest.raises(rg.InputError, match=cause):
            rg.read(course, knockouts=write(table, "bad.csv"))


def test_knockout_counts_are_put_on_the_depth_of_the_study():
    counts = frame(LEVELS[:200].round() + 1)
    knockout = (10 * counts[["s0"]]).set_axis(["g3"], axis=1)
    found = rg.read(counts, knockouts=knockout).to_frame()
    np.testing.assert_allclose(found.loc["g3(-/-)"], found.loc["s0"], rtol=1e-9)


def test_a_study_is_immutable_and_passes_through(matrix, sheet):
    before = matrix.round()
    given = before.copy()
    study = rg.read(given, samples=sheet)
    pd.testing.assert_frame_equal(given, before)
    assert rg.read(study) is study
    with pytest.raises(ValueError, match="read-only"):
        study.values[0, 0] = 1
    with pytest.raises(rg.InputError, match="already read"):
        rg.read(study, scale="log")


def test_the_depth_of_a_cell_is_judged_on_the_genes_that_it_measured():
    levels, depths = np.arange(1.0, 21), np.array([1, 1, 4, 4.0])
    # No gene is counted in every cell, and the last cell lacks the most abundant ones.
    counts = np.outer(depths, levels) * (np.arange(20) % 2 == np.arange(4)[:, None] % 2)
    np.testing.assert_allclose(library_sizes(counts), counts.sum(1) / counts.sum(1).mean())
    counts[3, 16:] = np.nan
    table = pd.DataFrame(counts)
    expected = table.sum(axis=1) / (table.notna() * table.mean()).sum(axis=1)
    np.testing.assert_allclose(library_sizes(counts), expected)
