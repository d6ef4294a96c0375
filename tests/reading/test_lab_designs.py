"""Designs as laboratories write them: each is read rightly, or the reader asks."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.api.reading import ask
from regulode.cli import main
from regulode.io.networks.edges import read_edges

HOURS = [0, 2, 6, 24]


def counts(names, genes=30, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.uniform(100, 900, (genes, 1)) * rng.lognormal(0, 0.15, (genes, len(names)))
    index = pd.Index([f"g{i}" for i in range(genes)], name="gene")
    return pd.DataFrame(rng.poisson(means), index, list(names))


def sheet_of(columns, times=HOURS):
    """Two groups at each time, twice. Each column is a format, or a function of g, t, r and n."""
    rows = []
    for n, (g, t, r) in enumerate(product(["wt", "ko"], times, [1, 2]), 1):
        known = {"g": g, "t": t, "r": r, "n": n, "i": times.index(t) + 1}
        cells = {
            h: c.format(**known) if isinstance(c, str) else c(**known) for h, c in columns.items()
        }
        rows.append({"sample": f"lib{n:02}", **cells})
    return pd.DataFrame(rows).astype(str)


def read(sheet, **options):
    return rg.read(counts(sheet["sample"]), samples=sheet, **options)


def shape(study):
    """The number of series, their times, and the numbers of replicates."""
    times = sorted({time for course in study.courses for time in course.times.tolist()})
    return len(study.courses), times, {len(r) for c in study.courses for r in c.samples}


def pick(*cells):
    return lambda i, **_: cells[i - 1]


BASE = {"genotype": "{g}", "time": "{t}"}
SHEETS = {
    "units apart": {
        "genotype": "{g}",
        "time": pick(0, 120, 6, 24),
        "unit": pick("h", "min", "h", "h"),
    },
    "units under any heading": {
        "strain": "{g}",
        "time": pick(0, 2, 6, 1),
        "uom": pick("hours", "hours", "hours", "days"),
    },
    "units in brackets": {
        "genotype": "{g}",
        "exposure": pick(0, 2, 6, 1),
        "exposure_unit": pick("NA", "hour(s)", "hour(s)", "day(s)"),
    },
    "a unit at the end of a heading": {"genotype": "{g}", "Time": "{i}", "harvest_h": "{t}"},
    "the unit of an age": {**BASE, "age": "8", "age_unit": "weeks"},
    "the unit of a dose": {**BASE, "dose": "10", "dose_unit": "M"},
    "numbered times": {"genotype": "{g}", "timepoint": "T{i}", "hpi": "{t}"},
    "numbered times, hours in the names": {
        "sample": "{g}_{t}h_{r}",
        "genotype": "{g}",
        "time": "{i}",
    },
    "hours and minutes": {"genotype": "{g}", "hours": "{t}", "minutes": lambda t, **_: 60 * t},
    "hours and days": {"genotype": "{g}", "hour": "{t}", "day": lambda t, **_: 1 + t // 24},
    "worded headings": {"mouse_geno": "{g}", "treatment_duration_hours": "{t}"},
    "times in the groups": {"group": "{g}.{t}h"},
    "times first in the groups": {"condition": "{t}hr-{g}"},
    "times in the titles": {"title": "{g} cells, {t} hours, biological replicate {r}"},
    "times in the names only": {"sample": "{g}_{t}h_rep{r}", "genotype": "{g}"},
    "groups under any heading": {"time": "{t}", "label": "{g}_{t}h"},
    "a kind of sample": {"time": "{t}", "sample_type": "{g}"},
    "ids like times": {**BASE, "mouse": "M{n}", "well": "D{n}", "tube": "{n}s", "code": "H{n}"},
    "handling": {
        **BASE,
        "plate_column": "{r}",
        "Seq run": "{r}",
        "RNA extraction date": "2024-01-0{r}",
    },
    "measurements": {**BASE, "OD600": lambda n, **_: n / 7, "RIN": lambda n, **_: 7 + n % 3},
    "sex with no effect": {**BASE, "sex": lambda r, **_: "FM"[r - 1]},
    "ages beside times": {**BASE, "age": lambda n, **_: 20 + 7 * n % 31},
    "a run table": {
        "sample": "SRR{n}",
        "Experiment": "SRX{n}",
        "BioSample": "SAMN{g}{t}",
        "Organism": "Mus {g}",
        "time_point": "{t} hr",
        "Bases": "{n}000",
        "ReleaseDate": "2020-01-0{r}T00:00:00Z",
    },
    "flags for groups": {
        "Time": "{t}",
        "A": lambda g, **_: int(g == "wt"),
        "B": lambda g, **_: int(g == "ko"),
    },
    "a flag for a treatment": {"time": "{t}", "LPS": lambda g, **_: g == "ko"},
    "in German": {"Stamm": "{g}", "Zeit (h)": "{t}"},
    "lanes of separate libraries": {**BASE, "replicate": "{r}", "lane": "L00{r}"},
    "numbered libraries": {**BASE, "library": "{r}"},
}


@pytest.mark.parametrize("kind", SHEETS)
def test_sheets_that_decide(kind):
    sheet = sheet_of(SHEETS[kind])
    study = read(sheet)
    assert shape(study) == (2, HOURS, {2})
    said = " ".join(study.notes)
    assert [heading for heading in sheet.columns[1:] if heading not in said] == []


STAGES = pick("stem", "progenitor", "immature", "mature")
ORDER = {"time_order": "stem,progenitor,immature,mature"}
QUESTIONS = {
    "named times": ({"genotype": "{g}", "time": STAGES}, ORDER, [0, 1, 2, 3]),
    "named stages": ({"genotype": "{g}", "stage": STAGES}, ORDER, [0, 1, 2, 3]),
    "across birth": (
        {"genotype": "{g}", "age": pick("E14.5", "E18.5", "P0", "P7")},
        {"time_order": "E14.5=14.5,E18.5=18.5,P0=19,P7=26"},
        [14.5, 18.5, 19, 26],
    ),
    "across birth in names": (
        {"sample": lambda g, i, r, **_: f"{g}_{['E14.5', 'E18.5', 'P0', 'P7'][i - 1]}_{r}"},
        {"time_order": ["E14.5", "E18.5", "P0", "P7"]},
        [0, 1, 2, 3],
    ),
    "an unknown heading": (
        {"genotype": "{g}", "harvest": "{t}"},
        {"time_column": "harvest"},
        HOURS,
    ),
    "numbered times beside gaps": (
        {"genotype": "{g}", "Time": "{i}", "when": "{t}"},
        {"time_column": "when"},
        HOURS,
    ),
    "bare numbers in groups": ({"group": "{g}_{t}"}, {"time_column": "group"}, HOURS),
    "days or donors": ({"sample": "{g}_D{i}_{r}"}, {"time_column": "sample"}, [1, 2, 3, 4]),
    "dates": (
        {
            "genotype": "{g}",
            "sampled date": pick("13.05.2024", "14.05.2024", "16.05.2024", "01.06.2024"),
        },
        {"time_column": "sampled date"},
        [0, 24, 72, 456],
    ),
    "a day and an hour": (
        {"genotype": "{g}", "day": pick(1, 1, 2, 2), "hour": pick(0, 12, 0, 12)},
        {"time_column": "day,hour"},
        [0, 12, 24, 36],
    ),
    "minutes typed as hours": (
        {
            "sample": lambda g, i, r, **_: f"{g}_{['0h', '30min', '1h', '2h'][i - 1]}_{r}",
            "genotype": "{g}",
            "time": pick(0, 30, 1, 2),
        },
        {"time_column": "sample"},
        [0, 0.5, 1, 2],
    ),
    "numbers of unknown meaning": (
        {"time": "{t}", "arm": lambda g, **_: 1 + (g == "ko")},
        {"condition_column": "arm"},
        HOURS,
    ),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_sheets_that_do_not_decide_name_the_option_that_does(kind):
    columns, answer, times = QUESTIONS[kind]
    with pytest.raises(rg.InputError, match=f"--{min(answer).replace('_', '-')}"):
        read(sheet_of(columns))
    assert shape(read(sheet_of(columns), **answer)) == (2, times, {2})


def test_a_study_with_no_times_may_say_so():
    study = read(sheet_of({"genotype": "{g}", "stage": STAGES}), time_column="none")
    assert (len(study.courses), len(set(study.conditions))) == (0, 8)


@pytest.mark.parametrize("column", ["time", "genotype"])
def test_a_sheet_that_contradicts_its_names_is_asked_about(column):
    sheet = sheet_of({"sample": "{g}_{t}h_{r}", **BASE})
    sheet.loc[[0, 15], column] = sheet.loc[[15, 0], column].to_numpy()
    with pytest.raises(rg.InputError, match=r"contradict.* ko_24h_2, wt_0h_1"):
        read(sheet)
    assert len(read(sheet, time_column="time", condition_column="genotype").courses) == 2


@pytest.mark.parametrize(
    ("day", "clock"),
    [
        (pick(1, 1, 2, 2), pick("4am", "4:00 PM", "4am", "4 pm")),
        (pick(1, 1, 2, 2), pick("ZT4", "ZT16", "ZT4", "ZT16")),
        (
            pick("2024-05-01", "2024-05-01", "2024-05-02", "2024-05-02"),
            pick(*["04:00", "16:00"] * 2),
        ),
    ],
)
def test_a_day_and_a_time_of_day_add_up(day, clock):
    heading = "day" if day(i=1) == 1 else "date"
    study = read(sheet_of({"genotype": "{g}", heading: day, "time": clock}))
    assert shape(study) == (2, [4, 16, 28, 40], {2})


NAMES = [
    "{g}_{t}h_rep{r}_S{n}_L001_R1_001",
    "S{n}_{g}_{t}h_{r}",
    "{n:02}-{g}-{t}hpi-{r}",
    "GSM10{n:02}_{g}_{t}hr_R{r}.CEL.gz",
    "/data/run_2024/star/{g}_{t}h_{r}Aligned.sortedByCoord.out.bam",
    "quants/{g}_{t}h_{r}/quant.sf",
    "{g}{t}h_{r}",
    "{g}_{t}hrep{r}",
    "{g}.T{t}.{r}",
    "{g}_t{t}_{r}",
    "{g}_ZT{t:02}_{r}",
    "{g}_D{t}R{r}",
    "{g}Day{t}_{r}",
    "{g}_day_{t}_rep_{r}",
    "{g} {t} hours ({r})",
    "rep{r}_{g}_{t}h",
    "{g}_{t}h_mouse{n}",
    "{g}51.{t}h.{r}",
    "FPKM.{g}_{t}h_{r}",
    "{g}_8wk_{t}h_{r}",
    "{g}_37C_10uM_{t}min_{r}",
    "X{t}h.{g}.{r}",
    "{g}_{t}h_{r}_S{n}_trimmed.hisat2.bam",
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("turned", [False, True])
def test_designs_in_the_names_of_samples(name, turned):
    table = counts(sheet_of({"sample": name})["sample"])
    study = rg.read(table.T.rename_axis(columns=None) if turned else table)
    assert shape(study) == (2, HOURS, {2})


@pytest.mark.parametrize(
    "names",
    [
        "wt_1 wt_2 wt_3 ko_1 ko_2 ko_3",
        "M1 M2 M3 M4 M5 M6",
        "A1 B1 C1 D1 D2 D3 E1 H1 H2",
        "P1_T P1_N P2_T P2_N P3_T P3_N",
        "2D_1 2D_2 3D_1 3D_2",
        "S101 S205 S317 S422 S509",
        "1 2 3 4 5 6",
        "rad51d_1 rad51d_2 wt_1 wt_2",
    ],
)
def test_names_that_hold_no_times(names):
    assert not rg.read(counts(names.split())).courses


def test_an_untimed_control_starts_its_own_strain_and_other_untimed_names_are_asked_about():
    names = [f"{g}_{x}" for g in ("wt", "ko") for x in ("ctrl", "LPS_1h", "LPS_2h", "LPS_4h")]
    study = rg.read(counts(names))
    assert {c.name: study.samples[c.samples[0][0]] for c in study.courses} == {
        "ko LPS": "ko_ctrl",
        "wt LPS": "wt_ctrl",
    }
    with pytest.raises(rg.InputError, match="but spleen do"):
        rg.read(counts([*names, "spleen"]))


@pytest.mark.parametrize("affected", [1, 15])
@pytest.mark.parametrize("heading", ["sex", "cage"])
def test_a_label_is_not_pooled_if_the_data_differ_by_it(heading, affected):
    sheet = sheet_of({**BASE, heading: lambda r, **_: "FM"[r - 1]})
    table = counts(sheet["sample"])
    table.iloc[:affected, ::2] *= 50 if affected == 1 else 2
    with pytest.raises(rg.InputError, match=f"--condition-column 'genotype,{heading}'"):
        rg.read(table, samples=sheet)
    assert len(rg.read(table, samples=sheet, condition_column=f"genotype,{heading}").courses) == 4
    assert len(rg.read(table, samples=sheet, condition_column="genotype").courses) == 2


def test_groups_that_only_the_names_tell_apart_are_not_pooled():
    sheet = sheet_of({"sample": "{g}_{t}h_{r}", "time": "{t}"})
    table = counts(sheet["sample"])
    table.iloc[:10, :8] *= 3
    with pytest.raises(rg.InputError, match=r"\(ko, wt\) would be pooled"):
        rg.read(table, samples=sheet)


RUNS = {
    "a column": lambda s, k: s.assign(sample=s["sample"] + f"x{k}", technical_replicate=k),
    "lanes": lambda s, k: s.assign(sample=s["sample"] + f"x{k}", lane=k),
    "lanes in names": lambda s, k: s.assign(sample=s["sample"] + f"_L00{k}").drop(columns="rep"),
    "accessions": lambda s, k: s.assign(
        Experiment="SRX" + s["sample"].str[3:], sample=s["sample"] + f"x{k}"
    ).drop(columns="rep"),
    "runs of samples": lambda s, k: s.assign(
        BioSample=s["sample"], sample=f"SRR{k}" + s["sample"].str[3:]
    ).drop(columns="rep"),
}


@pytest.mark.parametrize("way", RUNS)
def test_technical_replicates_of_counts_are_summed(way, same):
    sheet = sheet_of({**BASE, "rep": "{r}"})
    runs = pd.concat([RUNS[way](sheet, k) for k in (1, 2)])
    table = counts(runs["sample"])
    total = table.iloc[:, :16] + table.iloc[:, 16:].to_numpy()
    expected = rg.read(total.set_axis(sheet["sample"], axis=1), samples=sheet)
    same(rg.read(table, samples=runs), expected, labels=False)
    logs = rg.read(np.log2(table), samples=runs).to_frame()["g0"]
    assert logs.mean() == pytest.approx(np.log2(table.loc["g0"]).mean())


@pytest.mark.parametrize("columns", [{"library_id": "L{g}{t}"}, {"rep": "1", "run": "{r}"}])
def test_runs_that_may_be_replicates_are_asked_about(columns):
    with pytest.raises(rg.InputError, match="may be runs of one library"):
        read(sheet_of(BASE | columns))


def test_individuals_are_followed_only_if_they_come_back():
    pigs = sheet_of({**BASE, "pig": lambda g, r, **_: 100 * len(g) + ord(g[0]) + 40 * r})
    assert shape(read(pigs)) == (4, HOURS, {1})
    assert shape(read(sheet_of({**BASE, "pig": "{r}"}))) == (2, HOURS, {2})


def with_statistics(table, *headings):
    rng = np.random.default_rng(1)
    return table.assign(**{heading: rng.uniform(size=len(table)) for heading in headings})


def as_long(table, gene="gene", **more):
    long = table.rename_axis(index=gene, columns="sample").stack().rename("count").reset_index()
    return long.assign(**more)


TABLES = {
    "limma": lambda t: with_statistics(t, "logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"),
    "contrasts": lambda t: with_statistics(t, "24h_vs_0h_log2FoldChange", "24h_vs_0h_padj"),
    "an unknown statistic": lambda t: with_statistics(t, "tau"),
    "counts and TPM": lambda t: t.add_suffix("_count").join((t / 7).add_suffix("_tpm")),
    "means and spreads": lambda t: with_statistics(
        t, "wt_0h_mean", "wt_0h_sd", "wt_2h_mean", "wt_2h_sd"
    ),
    "summary rows": lambda t: pd.concat(
        [t, t[:2].set_axis(["not_aligned", "Unassigned_NoFeatures"])]
    ),
    "long, with annotations": lambda t: as_long(
        t, "Transcript ID", biotype=lambda x: x.index // 16 % 2, tpm=lambda x: x["count"] / 7
    ),
    "long, as melt writes it": lambda t: as_long(t, "variable").rename(columns={"count": "value"}),
    "long, with a status": lambda t: as_long(
        t, status=lambda x: np.where(x.index % 7, "OK", "LOW")
    ),
}


@pytest.mark.parametrize("kind", TABLES)
def test_only_samples_and_genes_are_taken_from_a_table(kind, same):
    table = counts(sheet_of({"sample": "{g}_{t}h_{r}"})["sample"])
    same(rg.read(TABLES[kind](table)), rg.read(table), labels=False)


def test_the_kind_of_value_is_asked_for_or_named(same):
    table = counts(sheet_of({"sample": "{g}_{t}h_{r}"})["sample"]) / 7
    wide = table.add_suffix("_TPM").join((2 * table).add_suffix("_FPKM"))
    long = as_long(table, FPKM=lambda x: 2 * x["count"]).rename(columns={"count": "TPM"})
    for both in (wide, long):
        with pytest.raises(rg.InputError, match="--value-column"):
            rg.read(both)
        same(rg.read(both, value_column="tpm"), rg.read(table), labels=False)


def test_a_shape_that_no_experiment_has_is_refused():
    long = as_long(counts("abcd"), "thing", a=1.5, b=lambda x: x.index / 3).rename(
        columns={"sample": "strain"}
    )
    with pytest.raises(rg.InputError, match=r"3 genes .* under 30 labels of 'thing'"):
        rg.read(long)


@pytest.mark.parametrize("heading", ["RIN", "OD600", "RNA yield (ng)", "pH"])
@pytest.mark.parametrize("place", [4, 34])
def test_a_measurement_beside_the_genes_is_no_gene(heading, place):
    sheet = sheet_of({**BASE, "replicate": "{r}"})
    table = sheet.join(counts(sheet["sample"]).T, on="sample")
    table.insert(place, heading, np.linspace(6.1, 9.9, 16))
    study = rg.read(table)
    assert (len(study.genes), study.scale, shape(study)) == (30, "counts", (2, HOURS, {2}))


def test_a_first_column_that_rises_from_zero_may_be_the_time():
    table = counts("abcdef", 3).T.reset_index(drop=True) / 7
    table.insert(0, "when", [0, 5, 10, 20, 40, 80])
    with pytest.raises(rg.InputError, match="--time-column 'when'"):
        rg.read(table)
    assert len(rg.read(table, time_column="none").genes) == 4


DRAFTED = {
    "a sheet": "sample,strain,drug,time,batch,perturbed a,wt,none,0,1, b,ko,none,0,2,g1 "
    "c,wt,X,30min,2, d,ko,X,1h,1,g1 e,wt,Y,1h,1, f,wt,=Z,,2,g2:0.2+g3",
    "lanes": "sample,time,rep,lane a,0,1,1 b,0,1,2 c,1,1,1 d,1,2,1 e,2.125,1,1 f,2.125,1,2",
    "Inferelator": "condName,isTs,prevCol,del.t a,T,NA,NA b,T,a,10 c,T,b,5 d,T,a,20 e,F,NA,NA "
    "f,F,NA,NA",
}


@pytest.mark.parametrize("kind", DRAFTED)
@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_a_draft_gives_back_the_same_study(kind, ending, write, tmp_path, same):
    table, draft = counts("abcdef"), tmp_path / f"draft.{ending}"
    expected = ask(table, samples=write("\n".join(DRAFTED[kind].split())), draft=draft).study
    same(rg.read(table, samples=draft), expected)


@pytest.mark.parametrize(
    "content",
    [
        "time,A,B\n0,1.5,2\n1,2,3.5\n0,1,1\n1,3,2.5\n",
        "gene,0h,0h,2h,4h\nA,1.5,2,3,4\nB,4,3,2.5,7\n",
        "gene,a,b,c\ntime,0,5,9\nA,1.5,2,3\nB,4,3,2.5\n",
        "gene,time,value\nA,0,1.5\nA,1,2\nB,0,4\nB,1,3\n",
    ],
)
def test_a_draft_serves_a_table_that_has_its_own_design(content, write, tmp_path, same):
    expected = ask(write(content), draft=tmp_path / "draft.tsv").study
    same(rg.read(write(content), samples=tmp_path / "draft.tsv"), expected)


def test_inspect_drafts_a_design_in_question_and_the_draft_is_read_literally(write, tmp_path):
    sheet = sheet_of({"sample": "{g}_{t}h_{r}", "genotype": "{g}", "time": STAGES})
    table, draft = write(counts(sheet["sample"]).to_csv()), tmp_path / "draft.tsv"
    given = write(sheet.to_csv(index=False), "sheet.csv")
    result = CliRunner().invoke(main, map(str, ["inspect", table, "--samples", given, "-o", draft]))
    assert result.exit_code == 2 and "draft.tsv now holds a draft" in result.stderr
    drafted = pd.read_csv(draft, sep="\t")
    assert shape(rg.read(table, samples=draft, **ORDER)) == (2, [0, 1, 2, 3], {2})
    # Neither the names, nor the case of a label, nor another column has any say.
    drafted = drafted.assign(time=[5, 5, 1, 1] * 4, condition=["wt", "WT"] * 8, day=range(16))
    drafted.to_csv(draft, sep="\t", index=False)
    assert shape(rg.read(table, samples=draft)) == (2, [1, 5], {4})


def test_inspect_says_what_a_design_cannot_support(write):
    result = CliRunner().invoke(main, ["inspect", str(write(counts("abcde").to_csv()))])
    assert "Can support: ranking edges" in result.stdout
    assert "Cannot support fitting a model" in result.stdout
    assert "Cannot support telling cause from effect" in result.stdout


TIMED = [f"{time}h_{replicate}" for time in HOURS for replicate in (1, 2)]


@pytest.mark.parametrize(
    "pattern",
    [
        "{g}{r}_{t}h",
        "{r}_{g}_{t}h",
        "{g}_{t}h_set{r}",
        "{g}_{t}das_{r}",
        "{g}_{t}hpe_{r}",
        "aln/{g}/{t}h_{r}.bam",
        "{g}/{t}h/rep{r}.bam",
        "batch{r}/{g}_{t}h.bam",
    ],
)
def test_names_give_two_conditions_with_two_replicates(pattern):
    study = rg.read(counts(sheet_of({"sample": pattern})["sample"]))
    assert (shape(study), set(study.conditions)) == ((2, HOURS, {2}), {"wt", "ko"})


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [("{}_{}h", "cry1 cry2"), ("{1}h_{0}", "C D"), ("{1}h_{0}", "F M"), ("{1}h_{0}", "0 5")],
)
def test_groups_that_look_like_counters_stay_apart(pattern, groups):
    names = [pattern.format(group, time) for group in groups.split() for time in HOURS]
    assert set(rg.read(counts(names)).conditions) == set(groups.split())


def test_the_dot_that_r_puts_for_a_space_is_no_decimal_point():
    assert shape(rg.read(counts(["Day.0", "Day.5", "Day.10"])))[1] == [0, 5, 10]


@pytest.mark.parametrize("names", ["E10 E12 E14 E16", "P0 P7 P14 P21"])
def test_ages_without_replicates_are_not_steady_states_unasked(names):
    with pytest.raises(rg.InputError, match="--time-column"):
        rg.read(counts(names.split()))


def test_numbers_that_run_on_through_the_conditions_are_no_times():
    assert not read(sheet_of({"sample": "T{n}", "strain": "{g}"})).courses


@pytest.mark.parametrize(
    ("times", "units", "unit"),
    [((0, 120, 6, 1), ("h", "min", "h", "d"), "h"), (HOURS, ["weeks"] * 4, "")],
)
def test_the_place_of_a_column_of_units_does_not_matter(times, units, unit):
    sheet = sheet_of({"strain": "{g}", "age": "8", "time": pick(*times), "units": pick(*units)})
    for order in permutations(["age", "time", "units"]):
        study = read(sheet[["sample", "strain", *order]])
        in_hours = [time / {"min": 60}.get(study.time_unit, 1) for time in shape(study)[1]]
        assert (in_hours, bool(study.time_unit)) == (HOURS, bool(unit))


def test_a_unit_under_a_heading_about_time_is_a_unit():
    columns = {"duration": pick(0, 2, 6, 1), "duration_uom": pick("h", "h", "h", "d")}
    assert shape(read(sheet_of({"strain": "{g}", **columns})))[1] == HOURS


def test_the_strain_of_a_mouse_is_a_condition():
    study = read(sheet_of({"time": "{t}", "mouse_strain": "{g}"}))
    assert set(study.conditions) == {"wt", "ko"}


@pytest.mark.parametrize("heading", ["leaf position", "library_type", "notes"])
def test_a_word_about_handling_does_not_hide_a_difference(heading):
    sheet = sheet_of({**BASE, heading: lambda r, **_: ["upper", "lower"][r - 1]})
    table = counts(sheet["sample"])
    assert shape(rg.read(table, samples=sheet)) == (2, HOURS, {2})
    table.iloc[:10, ::2] *= 5
    with pytest.raises(rg.InputError, match="differ by it"):
        rg.read(table, samples=sheet)


@pytest.mark.parametrize(
    "extra",
    [
        lambda table: np.log2(table.iloc[:, 2:4] / 500).set_axis(["2h_vs_0h", "6h_vs_0h"], axis=1),
        lambda table: (table / 7).add_suffix("_RPM"),
        lambda table: (table / 5000).add_suffix("_Detection"),
        lambda table: (table - 9).add_suffix("_ci_low"),
        lambda table: pd.DataFrame({"gene_start": 7, "copies": 1, "family": "-"}, table.index),
    ],
)
def test_other_columns_beside_counts_are_no_samples(extra):
    table = counts(TIMED)
    assert sorted(rg.read(table.join(extra(table))).samples) == sorted(TIMED)


def test_totals_and_measurements_are_no_genes(tmp_path):
    table = counts(TIMED)
    summed = pd.concat([table.sum().to_frame("Total reads").T, table])
    assert len(rg.read(summed).genes) == 30
    turned = table.T.assign(pH=np.linspace(6.1, 7.4, 8), time=np.repeat(HOURS, 2))
    turned[["pH", "time", *table.index]].to_csv(tmp_path / "table.csv", index=False)
    assert len(rg.read(tmp_path / "table.csv").genes) == 30


def test_a_long_table_whose_genes_are_headed_name():
    long = counts(TIMED).rename_axis("Name").reset_index().melt("Name", var_name="sample")
    study = rg.read(long.rename(columns={"value": "NumReads"}))
    assert (len(study.genes), shape(study)) == (30, (1, HOURS, {2}))
    with pytest.raises(rg.InputError, match="long table"):
        rg.read(long.rename(columns={"value": "y"}).assign(time=np.repeat(HOURS, 60)))


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("a,11,b,12\na,11,c,13", [0, 0]),
        ("a,regulates,b,motif,-\na,regulates,c,motif,-", [0, 0]),
        ("A,TYPEA,B,EFFECT\na,protein,b,up-regulates\na,protein,c,down-regulates", [1, -1]),
        ("tf,target,activates,represses\na,b,1,0\na,c,0,1", [1, -1]),
        ("regulatorName,cnfName,riFunction,firstGene\na,a,activator,b\na,a,repressor,c", [1, -1]),
    ],
)
def test_the_studys_genes_find_the_ends_of_a_prior(text, signs, tmp_path):
    (tmp_path / "prior.csv").write_text(text + "\n")
    edges = read_edges(tmp_path / "prior.csv", genes=["a", "b", "c"])
    assert [edges.genes[end] for end in (*edges.regulator, *edges.target)] == ["a", "a", "b", "c"]
    assert edges.sign.tolist() == signs
    assert edges.weight is None or set(np.abs(edges.weight)) == {1}


@pytest.mark.parametrize(("clock", "heading"), [("time", "sample_id"), ("pseudotime", "label")])
def test_treated_cells_are_not_pooled_with_controls_under_any_heading(clock, heading):
    anndata = pytest.importorskip("anndata")
    cells = counts([f"c{i}" for i in range(120)]).T
    cells.iloc[60:, :10] *= 4
    obs = {clock: np.tile(np.arange(6), 20), heading: np.repeat(["ctrl", "IFN"], 60)}
    with pytest.raises(rg.InputError, match="differ by it"):
        rg.read(anndata.AnnData(cells.to_numpy(float), pd.DataFrame(obs, cells.index)))


def test_groups_that_take_turns_through_the_times_are_two_courses():
    sheet = sheet_of({"time": "{t}", "soil_trt": pick("dry", "wet", "dry", "wet")})
    assert {c.condition: c.times.tolist() for c in read(sheet).courses} == {
        "dry": [0, 6],
        "wet": [2, 24],
    }


@pytest.mark.parametrize(
    ("heading", "hours"),
    [("Hour of day", (6, 18)), ("CT", (6, 18)), ("sampled_at", ("06:00:00", "18:00:00"))],
)
def test_the_hour_adds_to_the_day_under_any_heading(heading, hours):
    sheet = sheet_of({"strain": "{g}", "day": pick(1, 1, 2, 2), heading: pick(*hours, *hours)})
    assert shape(read(sheet)) == (2, [6, 18, 30, 42], {2})


@pytest.mark.parametrize("hours", [("morning", "evening"), ("0800", "2000")])
def test_hours_that_cannot_be_added_are_no_conditions(hours):
    with pytest.raises(rg.InputError, match="several columns of times"):
        read(sheet_of({"day": pick(1, 1, 2, 2), "clock": pick(*hours, *hours)}))


def test_dashes_and_underscores_within_times():
    assert shape(read(sheet_of({"time": "day-{t}"})))[1] == HOURS
    assert shape(read(sheet_of({"time": pick("D-1", "D0", "D3", "D7")})))[1] == [-1, 0, 3, 7]
    assert shape(rg.read(counts(["E9_5", "E10_5", "E11_5"])))[1] == [9.5, 10.5, 11.5]


def test_two_times_beside_an_untimed_start_are_not_steady_states_unasked():
    with pytest.raises(rg.InputError, match="hold a time, but wt_1, wt_2 do not"):
        rg.read(counts([f"wt_{time}{r}" for time in ("", "2h_", "6h_") for r in (1, 2)]))


def test_what_sra_adds_to_a_run_table_is_no_condition():
    extras = {"AvgSpotLen": "{r}50", "DATASTORE filetype": lambda r, **_: ["sra", "fastq"][r - 1]}
    sheet = sheet_of({**BASE, "sample": "SRR{n}", **extras})
    assert shape(read(sheet)) == (2, HOURS, {2})
    with pytest.raises(rg.InputError, match="runs of one library"):
        read(sheet.assign(sample_alias=sheet.genotype + sheet.time))


@pytest.mark.parametrize("header", ["src,dst", "from_node,to_node", "parent,child", "V1,V2"])
def test_a_header_is_no_edge(header, tmp_path):
    (tmp_path / "gold.csv").write_text(f"{header}\na,b\nb,c\n")
    assert len(read_edges(tmp_path / "gold.csv")) == 2
