"""Regulators whose part in a published study is known."""

import numpy as np
import pandas as pd
import pytest

import regulode as rg


@pytest.mark.parametrize(
    ("name", "prior", "expected"),
    [
        ("human_dex", "priors/human_collectri.tsv.gz", {"dex": "NR3C1"}),
        ("yeast_stress", "yeast_stress/chip.tsv", {"heat1": "YGL073W", "aa_starvation": "YEL009C"}),
    ],
)
def test_the_known_regulator_comes_first(data, name, prior, expected):
    real = data / "real"
    study = rg.read(real / name / "expression.tsv.gz", samples=real / name / "samples.tsv")
    first = rg.activity(study, real / prior).summary.groupby("condition").first()
    assert first["regulator"][list(expected)].to_dict() == expected
    assert set(first["direction"][list(expected)]) == {"up"}


def test_deleted_regulators_stand_out(data):
    folder = data / "real" / "yeast_deletions"
    values = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0)
    values = values.rename(columns=lambda name: name.removeprefix("s_"))
    values, means = values[~values.index.isin(values.columns)], []
    for prior in ("gold.tsv", "motifs.tsv.gz"):
        scores = rg.activity(values, folder / prior, genes_in="rows").scores
        ranks = scores.abs().rank(axis=1, ascending=False)
        means.append(np.mean([1 / ranks.loc[gene, gene] for gene in ranks if gene in ranks.index]))
    assert np.mean(means) > 0.48
