"""The base and offset of logarithms, estimated counts, and samples that failed."""

import math

import numpy as np
import pandas as pd
import pytest

import regulode as rg

RNG = np.random.default_rng(11)
TIMES = np.repeat(np.arange(10), 3)


def levels(genes, spread):
    """Times x genes, with smooth courses and 15% noise."""
    waves = np.sin(TIMES[:, None] / 2 + RNG.uniform(0, 6, genes))
    return RNG.lognormal(5, spread, genes) * np.exp(0.6 * waves + RNG.normal(0, 0.15, waves.shape))


def table(values):
    return pd.DataFrame(values).add_prefix("g").assign(time=TIMES)


def in_order(study, values):
    """Each gene's values, sorted, since the study has its own order of samples and genes."""
    return np.sort(values, axis=0)[:, np.argsort([int(gene[1:]) for gene in study.genes])]


FEW, MANY = levels(20, 0.5), levels(600, 2)
SPARSE = RNG.poisson(levels(60, 1.5) / 150).astype(float)


@pytest.mark.parametrize(
    ("values", "scale", "in_doubt"),
    [
        (FEW, "linear", False),
        (FEW / 40, "linear", False),
        (FEW / 1000, "linear", False),
        (np.log10(FEW), "log", True),
        (np.log(FEW), "log", True),
        (np.log2(FEW) + 22, "log", False),
        (np.log2(MANY + 1), "log", False),
        (np.log10(MANY + 1), "log", True),
        (np.log1p(SPARSE * RNG.uniform(0.8, 1.2, (30, 1))), "log", True),
        (np.log2(SPARSE * RNG.uniform(8, 12, (30, 1)) + 1), "log", True),
        (SPARSE * RNG.uniform(0.2, 0.3, (30, 1)), "linear", False),
    ],
)
def test_noise_tells_levels_from_logarithms(values, scale, in_doubt):
    study = rg.read(table(values))
    assert (study.scale, study.scale_in_doubt) == (scale, in_doubt)


def per_million(values):
    return 1e6 * values / values.sum(axis=1, keepdims=True)


BROAD = np.sqrt(MANY[0]) * MANY / MANY[0]


@pytest.mark.parametrize(
    ("values", "base"),
    [
        (np.log2(BROAD * 12 + 16), 2),
        (np.log2(MANY / 50), 2),
        (2 * np.log2(MANY / MANY[0]), 2),
        (np.log2(per_million(np.tile(BROAD, 8)) + 1), 2),
        (np.log1p(per_million(MANY) * np.linspace(0.9, 1, 30)[:, None]), math.e),
        (np.log10(MANY / MANY[0]), None),
        (np.log10(MANY * 1e6), None),
        ((MANY - MANY.mean(axis=0)) / MANY.std(axis=0), None),
    ],
)
def test_the_usual_kinds_of_logarithm_need_no_question(values, base):
    study = rg.read(table(values))
    assert values.max() < 14
    assert (None if study.scale_in_doubt else study.log_base) == base


@pytest.mark.parametrize(("name", "base"), [("log2", 2), ("ln", math.e), ("log10", 10)])
def test_any_logarithm_is_undone(name, base):
    counts = FEW.round()
    counts[0, :3] = 0
    totals = 1e4 * counts / counts.sum(axis=1, keepdims=True)
    for truth, given in [(counts, None), (totals, None), (counts * 1.1, name)]:
        study = rg.read(table(np.log1p(truth) / math.log(base)), scale=given)
        assert (study.log_base, study.log_offset, study.scale_in_doubt) == (base, 1, False)
        np.testing.assert_allclose(
            in_order(study, study.linear_values()), np.sort(truth, axis=0), atol=1e-9
        )
        np.testing.assert_allclose(
            in_order(study, study.log2_values()), np.sort(np.log2(truth + 1), axis=0)
        )


def test_fit_asks_for_a_scale_that_is_in_doubt():
    with pytest.raises(rg.InputError, match="--scale linear, log2, ln or log10"):
        rg.fit(table(np.log10(FEW)))


@pytest.mark.parametrize("layer", [None, "X", "raw", "lognorm"])
def test_scanpys_logarithm_is_natural_in_any_layer(layer):
    anndata = pytest.importorskip("anndata")
    logs = np.log1p(FEW / 100)
    data = anndata.AnnData(
        logs,
        pd.DataFrame({"time": TIMES}, list(map(str, range(30)))),
        layers={"lognorm": logs},
        uns={"log1p": {"base": None}},
    )
    data.raw = data
    assert rg.read(data, layer=layer).linear_values().max() == pytest.approx(FEW.max() / 100)


@pytest.mark.parametrize("whole", [0, 0.2])
def test_estimated_counts_lose_their_depth(whole):
    deep = MANY * np.where(np.arange(30) % 2, 3, 1)[:, None]
    values = np.where(RNG.uniform(size=deep.shape) < whole, deep.round(), deep.round(3))
    study = rg.read(table(values))
    assert study.scale == "counts"
    assert np.ptp(np.log(np.median(study.values / study.values.mean(axis=0), axis=1))) < 0.3
    assert rg.read(table(MANY.round(1))).scale == "linear"


@pytest.mark.parametrize("depth", [0, 0.001])
@pytest.mark.parametrize(
    "form", [lambda x: x, lambda x: np.log2(1e6 * x / (1 + x.sum(axis=1, keepdims=True)) + 1)]
)
def test_a_failed_library_is_named_and_left_out(depth, form):
    counts = np.random.default_rng(0).poisson(
        MANY / 20 * np.where(np.arange(30) == 7, depth, 1)[:, None]
    )
    study = rg.read(table(form(counts)).assign(sample=[f"s{i}" for i in range(30)]))
    assert "Left out 1 sample whose library failed: s7." in study.notes
    assert len(study.samples) == 29


def test_the_reference_of_ratios_is_no_failed_library():
    study = rg.read(table(np.log2(MANY / MANY[0])))
    assert (len(study.samples), study.log_offset) == (30, 0)


def test_a_knockout_that_is_still_expressed_is_named():
    knockouts = pd.DataFrame(FEW[:2].copy()).add_prefix("g").assign(knockout=["g0", "g1"])
    knockouts.loc[0, "g0"], knockouts.loc[1, "g1"] = 1, FEW[:, 1].mean()
    notes = " ".join(rg.read(table(FEW), knockouts=knockouts).notes)
    assert "expressed as in the wild type: g1." in notes


def test_a_few_estimated_counts_lose_their_depth():
    depths = np.random.default_rng(0).lognormal(0, 0.5, (30, 1))
    assert rg.read(table(FEW * depths)).scale == "counts"
    assert rg.read(table(np.where(np.arange(20) < 6, FEW.round(), FEW * 3))).scale == "counts"


@pytest.mark.parametrize("lost", [13, 20])
def test_a_normalised_sample_with_half_the_genes_of_its_replicates_has_failed(lost):
    values = FEW.copy()
    values[7, :lost] = 0
    assert len(rg.read(table(values)).samples) == 29
    values[6:9, :lost] = 0
    assert len(rg.read(table(values)).samples) == 30
