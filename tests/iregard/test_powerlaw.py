"""The preparation of a study for power laws."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.methods.powerlaw import prepare
from regulode.model import Kinetics
from regulode.notes import recorded
from regulode.study import Perturbation
from regulode.synthetic import power_law_series


def prepared(table, **options):
    study = rg.read(table, **options)
    with recorded() as notes:
        return study, prepare(study), " ".join(notes)


def test_units_of_genes_and_time_drop_out(table):
    _, plain, _ = prepared(table)
    _, other, _ = prepared(table.assign(time=table["time"] * 60, G1=table["G1"] * 1e4))
    assert np.array(other.logs) == pytest.approx(np.array(plain.logs))
    assert np.array(other.times) == pytest.approx(np.array(plain.times))


def test_zeros_and_a_few_negative_values_are_floored(table):
    table.loc[[3, 4], "G2"] = 0, -0.01
    study, result, notes = prepared(table, scale="linear")
    levels = np.sort(result.levels[:, study.genes.index("G2")])
    assert levels[:3] == pytest.approx(np.array([0.5, 0.5, 1]) * table["G2"].drop([3, 4]).min())
    assert "2 values of zero or less were raised" in notes


def test_log_levels_are_made_linear(network, table):
    genes = list(network.genes)
    _, linear, _ = prepared(table)
    table[genes] = np.log2(table[genes]) + 8
    _, logged, notes = prepared(table)
    assert logged.unit == pytest.approx(256 * linear.unit)
    assert "(2^x)" in notes


@pytest.mark.parametrize("scale", [None, "linear"])
def test_log_ratios_are_refused(network, table, scale):
    table[list(network.genes)] = np.log2(table[list(network.genes)])
    with pytest.raises(rg.InputError, match="negative, as in log ratios"):
        prepared(table, scale=scale)


def test_replicates_give_their_geometric_mean():
    values = {"A": [1.5, 6, 2, np.nan, 8, 8], "B": [1, 2, 3, 4, 5, 6.5]}
    study, result, _ = prepared(
        pd.DataFrame({"time": [0, 0, 1, 1, 2, 2], **values}), scale="linear"
    )
    column = study.genes.index("A")
    assert 2 ** result.logs[0][:, column] * result.unit[column] == pytest.approx([3, 2, 8])


@pytest.mark.parametrize("dose", [0, 0.3])
def test_a_perturbed_course_does_not_distort_its_genes_equation(network, dose):
    table = power_law_series(network).expression
    genes, rows = list(network.genes), table["series"] <= 3
    factors = np.where(np.array(genes) == "G1", dose, 1)
    k = network.kinetics
    floored = Kinetics(k.alpha, k.beta, k.g, k.h, floor=np.where(factors < 1, 0.1, 0))
    for _, course in table[rows].groupby("series"):
        levels = floored.trajectory(course[genes].iloc[0], course["time"], factors)
        table.loc[course.index, genes] = levels
    study = rg.read(table, scale="linear")
    column = study.genes.index("G1")
    hit = np.isin(study.values[:, column], table.loc[rows, "G1"])
    changes = tuple((Perturbation("G1", dose),) if row else () for row in hit)
    model = rg.fit(replace(study, perturbations=changes), method="iregard")
    assert model.alpha[column] == pytest.approx(k.alpha[0], rel=0.1)
    assert model.quality.loc["G1", "error"] < 0.02
