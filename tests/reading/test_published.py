"""Files as their makers publish them."""

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.api.reading import ask
from regulode.io.networks.edges import read_edges

FEATURE_COUNTS = """# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf"
Geneid\tChr\tStart\tEnd\tStrand\tLength\tout/aAligned.sortedByCoord.out.bam\tout/b.bam
A\t1;1\t10;50\t20;90\t+;+\t52\t3\t9
B\t2\t5\t80\t-\t76\t8\t1
"""
SERIES_MATRIX = """!Series_title\t"Heat"

!Sample_title\t"before"\t"after"
!Sample_characteristics_ch1\t"strain: S288C"\t"time: 1 h"
!Sample_characteristics_ch1\t"time: 0 h"\t"strain: S288C"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"A"\t3\t9
"B"\t8\t1
!series_matrix_table_end
"""


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (FEATURE_COUNTS, ["a", "b"]),
        (SERIES_MATRIX, ["GSM1", "GSM2"]),
        (SERIES_MATRIX, ["before", "after"]),
        (SERIES_MATRIX, None),
    ],
)
def test_featurecounts_and_geo(content, names, write):
    sheet = pd.DataFrame({"sample": names, "time": [0, 1]}) if names else None
    study = rg.read(write(content, "table.txt"), samples=sheet)
    assert study.to_frame().to_dict("list") == {"A": [3, 9], "B": [8, 1]}
    assert study.times.tolist() == [0, 1]


def test_a_series_matrix_that_is_cut_short(write):
    with pytest.raises(rg.InputError, match="cut short"):
        rg.read(write(SERIES_MATRIX[:-30]))


def shape(study):
    """Genes, samples, series, steady states, perturbed samples and scale."""
    counts = np.isnan(study.times).sum(), sum(map(bool, study.perturbations))
    return len(study.genes), len(study.samples), len(study.courses), *counts, study.scale


PUBLIC = {
    "dream4/size100/insilico_size100_?_timeseries.tsv": (100, 210, 10, 0, 0, "linear"),
    "dream4/size10/insilico_size10_?_timeseries.tsv": (10, 105, 5, 0, 0, "linear"),
    "dream4/size100/insilico_size100_?_knock*.tsv": (100, 100, 0, 100, 0, "linear"),
    "dream3/*-trajectories.tsv": (50, 483, 23, 0, 0, "linear"),
    "dream3/*-null-mutants.tsv": (50, 51, 0, 51, 50, "linear"),
    "dream3/*-heterozygous.tsv": (50, 51, 0, 51, 50, "linear"),
    "rings/*_timeseries.tsv": (100, 210, 10, 0, 0, "linear"),
    "ecoli/cold.tsv": (1484, 24, 3, 0, 0, "linear"),
    "ecoli/heat.tsv": (1484, 24, 3, 0, 0, "linear"),
    "ecoli/oxidative.tsv": (1484, 33, 3, 0, 0, "linear"),
    "irma/irma_switchon_mean.tsv": (5, 16, 1, 0, 0, "linear"),
    "irma/irma_switchon_replicates.tsv": (5, 62, 1, 0, 0, "linear"),
    "formats/h5ad/*.h5ad": (200, 50, 0, 50, 0, "log"),
}


@pytest.mark.parametrize("pattern", PUBLIC)
def test_public_files_that_need_no_sheet(pattern, data):
    assert {shape(rg.read(path)) for path in data.glob(pattern)} == {PUBLIC[pattern]}


def test_public_dream_knockouts(data):
    stem = f"{data}/dream4/size100/insilico_size100_1_"
    tables = {name: f"{stem}{name}.tsv" for name in ("knockouts", "knockdowns", "wildtype")}
    study = rg.read(f"{stem}timeseries.tsv", **tables)
    assert shape(study) == (100, 411, 10, 201, 200, "linear")
    own = [
        study.values[row, study.genes.index(done[0].gene)]
        for row, done in enumerate(study.perturbations)
        if done and done[0].strength == 0
    ]
    assert own == [0] * 100


def test_public_inferelator(data):
    folder = data / "bsubtilis"
    question = ask(
        folder / "expression.tsv.gz",
        samples=folder / "meta_data.tsv",
        regulators=folder / "tf_names.tsv",
    )
    assert shape(question.study) == (4218, 266, 33, 106, 0, "log")
    assert len(question.regulators) == 239
    folder = data / "formats/inferelator_dream4"
    study = rg.read(folder / "expression.tsv", samples=folder / "meta_data.tsv")
    assert shape(study) == (100, 421, 20, 201, 200, "linear")
    assert len(read_edges(folder / "gold_standard.tsv")) == 176


@pytest.mark.parametrize(
    ("name", "genes", "branches"),
    [("GSD_2000_1", 19, 2), ("HSC_2000_1", 11, 4), ("dyn-BF_500_1", 7, 2), ("dyn-LL_500_1", 18, 1)],
)
def test_public_beeline(name, genes, branches, data):
    folder = data / "beeline" / name
    study = rg.read(folder / "ExpressionData.csv", pseudotime=folder / "PseudoTime.csv")
    assert (len(study.genes), len(study.courses)) == (genes, branches)
    assert read_edges(folder / "refNetwork.csv").sign.all()


def test_public_fission_yeast(data):
    folder = data / "formats/fission_counts"
    study = rg.read(folder / "counts_raw.csv", samples=folder / "sample_info.csv")
    assert shape(study) == (6011, 36, 2, 0, 0, "linear")
    assert study.courses[0].times.tolist() == [0, 15, 30, 60, 120, 180]
    assert study.time_unit == "min"


def test_public_featurecounts(data):
    path = data / "formats/featurecounts/counts.txt"
    files = pd.read_csv(path, sep="\t", skiprows=1, nrows=0).columns[6:]
    sheet = files.to_series().str.extract(r"/(?P<sample>(?P<strain>\w+)_\d)Aligned")
    study = rg.read(path, samples=sheet.reset_index(drop=True))
    assert shape(study) == (3646, 9, 0, 9, 0, "counts")
    assert set(study.conditions) == {"WT", "DlpsB", "DpbpG"}


def test_public_geo(data):
    path = data / "formats/geo/GSE3431_series_matrix.txt"
    accessions = pd.read_csv(path, sep="\t", comment="!", nrows=0).columns[1:]
    sheet = pd.DataFrame({"sample": accessions, "minutes": 25 * np.arange(len(accessions))})
    study = rg.read(path, samples=sheet)
    assert shape(study) == (9335, 36, 1, 0, 0, "linear")
    assert study.to_frame().loc["GSM77299", "10001_at"] == pytest.approx(1.805780292)
    np.testing.assert_array_equal(rg.read(path, time_column="title").values, study.values)


def test_a_characteristic_that_stands_twice_or_in_the_second_channel(write):
    more = '!Sample_characteristics_ch2\t"time: 0 h"\t"time: 0 h"\n!series_matrix_table_begin'
    for channels in ("ch1", "ch2"):
        content = SERIES_MATRIX.replace("ch1", channels).replace("!series_matrix_table_begin", more)
        assert rg.read(write(content)).times.tolist() == [0, 1]


def test_gct_with_labels_of_samples(write):
    head = "#1.3\n2\t2\t1\t2\nid\tmass\ta\tb\npert_time\tna\t30\t2\npert_time_unit\tna\tmin\th\n"
    study = rg.read(write(head + "A\t70\t3\t9\nB\t55\t8\t1\n"))
    assert study.to_frame().to_dict("list") == {"A": [3, 9], "B": [8, 1]}
    assert study.times.tolist() == [30, 120]


def test_a_hash_below_the_header_starts_a_name_unless_the_sample_is_absent(write):
    table = write("gene,a,#2,c\nA,1.5,2,3\n#7,4,3,2.5\n# the end, at last\n")
    sheet = write("condition\ttime\na\twt\t0h\n#2\twt\t1h\n#c\twt\t2h\n", "sheet.tsv")
    study = rg.read(table, samples=sheet)
    assert (study.samples, set(study.genes)) == (("a", "#2"), {"A", "#7"})
