"""From sample sheets and time columns to time courses."""

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.study import Perturbation
from regulode.study.times import parse_times


@pytest.mark.parametrize(
    ("typed", "expected", "unit"),
    [
        ("0|30min|2h|4 hr|1 d", [0, 0.5, 2, 4, 24], "h"),
        ("T1|T10|T2", [1, 10, 2], ""),
        ("day 1|D3|2 weeks|-1d", [1, 3, 14, -1], "d"),
        ("1h30|0:45|2h 15min|0,5 h", [1.5, 0.75, 2.25, 0.5], "h"),
        ("baseline|6hpi|24hpi||steady", [0, 6, 24, np.nan, np.nan], "h"),
        ("0.1h|6min|1h", [0.1, 0.1, 1], "h"),
        ("2024-01-01 08:00|2024-01-02 20:00", [0, 36], "h"),
        ("0 days 00:30:00|1 days 00:00:00", [0.5, 24], "h"),
    ],
)
def test_typed_times(typed, expected, unit):
    times, found = parse_times(typed.split("|"), "", str)
    np.testing.assert_array_equal(times, expected)
    assert found == unit


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("0|15|1h", "'15' has no unit"),
        ("0|soon", "'soon' is not understood"),
        ("E18.5|P2", "counts from birth"),
        ("2w|3m", "minutes or months"),
        ("01/02/2024|03/02/2024", "not understood"),
    ],
)
def test_ambiguous_times_are_refused(typed, cause):
    with pytest.raises(rg.InputError, match=cause):
        parse_times(typed.split("|"), "", str)


def test_headings_give_roles_and_the_unit(design, courses):
    study = design("id,Strain,Minute a,wt,0 b,WT,1h c,mut,0 d,mut,15 e,wt,60")
    assert courses(study) == {"mut": {0: ["c"], 15: ["d"]}, "wt": {0: ["a"], 60: ["b", "e"]}}
    assert study.time_unit == "min"


def test_columns_named_by_options(design, courses):
    lines = "id,when,x,y a,0,p,1 b,1,p,1 c,0,p,2 d,1,p,2"
    study = design(lines, time_column="when", condition_column="x,y")
    assert courses(study) == {"1": {0: ["a"], 1: ["b"]}, "2": {0: ["c"], 1: ["d"]}}
    with pytest.raises(rg.InputError, match=r"no column 'hour'.*id, when, x, y"):
        design(lines, time_column="hour")
    with pytest.raises(rg.InputError, match="several columns of times"):
        design("id,day,hour a,0,1 b,1,2")


@pytest.mark.parametrize(
    ("heading", "labels", "series"),
    [
        ("light", "dark dark bright bright", 2),
        ("oxygen", "5 5 20 20", 2),
        ("gas", "air argon helium neon", 4),
        ("mouse", "m1 m2 m3 m4", 1),
        ("virus", "H1 H3 H5 H7", 4),
        ("cell", "N6 N6 N8 N8", 2),
        ("lane", "L1 L1 L2 L2", 1),
        ("genotype", "AA Aa aa aa", 3),
        ("donor", "d1 d2 d3 d4", 4),
    ],
)
def test_other_conditions_are_never_taken_for_replicates(heading, labels, series, design):
    rows = [f"s{t}{i},{t},{label}" for t in (0, 1, 2) for i, label in enumerate(labels.split())]
    study = design(" ".join([f"sample,time,{heading}", *rows]))
    assert len(study.courses) == series
    assert any(heading in line for line in study.notes)


def test_labels_that_hold_the_time_do_not_break_courses(design, courses):
    study = design("sample,time,group a,0,wt_0h b,2,wt_2h c,0,ko_0h d,2,ko_2h")
    assert courses(study) == {"ko": {0: ["c"], 2: ["d"]}, "wt": {0: ["a"], 2: ["b"]}}
    assert len(design("sample,time,group a,0,early b,1,mid c,2,late").courses[0].times) == 3
    assert len(set(design("sample,time,drug a,24,drug1 b,24,drug2").conditions)) == 2


def test_one_baseline_starts_each_treatment(design, courses):
    expected = {"heat": {0: ["z"], 1: ["h"]}, "salt": {0: ["z"], 1: ["s"], 2: ["t"]}}
    treated = " h,1,heat s,1,salt t,2,salt"
    for baseline in ("z,0,untreated", "z,0,", "z,0,heat z,0,salt"):
        study = design(f"sample,time,condition {baseline}{treated}")
        assert courses(study) == expected
        assert len(study.samples) == 4
    with_control = courses(design(f"sample,time,condition z,0,mock m,1,mock{treated}"))
    assert with_control == {**expected, "mock": {0: ["z"], 1: ["m"]}}


def test_a_baseline_stays_with_its_strain(design, courses):
    study = design("id,time,strain,drug a,0,wt,none b,0,mut,none c,1,wt,X d,1,mut,X e,2,mut,X")
    assert courses(study) == {"X mut": {0: ["b"], 1: ["d"], 2: ["e"]}, "X wt": {0: ["a"], 1: ["c"]}}
    study = design("id,time,strain a,0,wt b,1,wt c,1,mut d,2,mut")
    assert courses(study)["mut"] == {1: ["c"], 2: ["d"]}


def test_steady_states_and_perturbed_genes(design):
    study = design(
        "id,time,perturbed a,0, b,1,wt c,0,gal4 d,1,GAL4 e,,GAL4+SWI5 f,NA,CBF1_KD g,,SWI5:0.2"
    )
    done = dict(zip(study.samples, study.perturbations, strict=True))
    gal4 = Perturbation("GAL4", 0)
    assert [done[name] for name in "abcd"] == [(), (), (gal4,), (gal4,)]
    assert done["e"] == (gal4, Perturbation("SWI5", 0))
    assert done["f"] + done["g"] == (Perturbation("CBF1", 0.5), Perturbation("SWI5", 0.2))
    assert len(study.courses) == 2
    assert np.isnan(study.times).sum() == 3


@pytest.mark.parametrize(
    ("lines", "strength"),
    [
        ("id,knockdown a,GAL4 b,", 0.5),
        ("id,perturbed,kind a,GAL4,overexpression b,,", 2),
        ("id,perturbed,strength a,GAL4,0.1 b,GAL4,1", 0.1),
        ("id,strain a,gal4Δ b,BY4741", 0),
        ("id,treatment a,siGAL4 b,siControl", 0.5),
    ],
)
def test_ways_to_mark_a_perturbation(lines, strength, design):
    assert sorted(design(lines).perturbations) == [(), (Perturbation("GAL4", strength),)]


def test_a_sheet_that_does_not_match(matrix, sheet):
    study = rg.read(matrix, samples=sheet[1:])
    assert set(study.samples) == set(sheet["sample"][1:])
    assert "Left out 1 sample that the sample sheet does not list: wt_0_r1." in study.notes
    with pytest.raises(rg.InputError, match=r"2 samples that .* lacks: wt_0_r1, wt_0_r2"):
        rg.read(matrix.iloc[:, 2:], samples=sheet)
    with pytest.raises(rg.InputError, match="names none of the samples"):
        rg.read(matrix.add_prefix("other"), samples=sheet)
    with pytest.raises(rg.InputError, match="'wt_0_r1' is listed twice"):
        rg.read(matrix, samples=pd.concat([sheet, sheet[:1].assign(time=9)]))


def test_sample_names_as_tools_change_them(courses):
    sheet = pd.DataFrame({"sample": ["0h-a", "WT 1", "k2"], "time": [0, 1, 2]})
    names = ["X0h.a", "wt_1", "/runs/k2.sorted.bam"]
    study = rg.read(pd.DataFrame([[1.5, 2, 3]], ["A"], names), samples=sheet)
    assert courses(study) == {"series 1": {time: [name] for time, name in enumerate(names)}}


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([0, 1, 2, 0, 1, 2, 3], [[1, 1, 1], [1, 1, 1, 1]]),
        ([0, 0, 1, 1, 2], [[2, 2, 1]]),
        ([0, 1, 10, 2, 20], [[1, 1, 1, 1, 1]]),
        ([2, 1, 0, 2, 1, 0], [[1, 1, 1], [1, 1, 1]]),
        ([1, 0, 2, 2, 1, 3, 0, 3, 1], [[2, 3, 2, 2]]),
    ],
)
def test_time_starting_again_begins_a_series(times, expected):
    study = rg.read(pd.DataFrame({"Time": times, "A": np.arange(len(times)) + 0.5}))
    assert sorted([len(rows) for rows in c.samples] for c in study.courses) == expected


def test_genes_named_like_columns_stay_genes(write):
    study = rg.read(write("time,rep,T,Hr\n0,1.5,2.5,3\n1,2.5,1.5,4\n2,0.5,3.5,5\n"))
    assert set(study.genes) == {"rep", "T", "Hr"}
    study = rg.read(write("t,rep,A\n0,1,1.5\n1,1,2.5\n0,2,1.6\n1,2,2.6\n"))
    assert study.genes == ("A",)
    assert [len(rows) for rows in study.courses[0].samples] == [2, 2]


def test_times_in_the_header_or_the_index_and_arrays(write, same):
    values = np.array([[1.5, 4], [2.5, 3], [0.5, 7]])
    expected = rg.read(write("time,A,B\n0,1.5,4\n10,2.5,3\n30,0.5,7\n"))
    for table in (
        write("time,0,10,30\nA,1.5,2.5,0.5\nB,4,3,7\n", "turned.csv"),
        write("gene,T30,T0,T10\nA,0.5,1.5,2.5\nB,7,4,3\n", "headed.csv"),
        write("# time,A,B\n0,1.5,4\n10,2.5,3\n30,0.5,7\n", "numpy.csv"),
        pd.DataFrame(values, [0, 10, 30], ["A", "B"]),
    ):
        same(rg.read(table), expected)
    same(rg.read(values, genes=["A", "B"], times=[0, 10, 30]), expected)
    same(rg.read(values[None], genes=["A", "B"], times=[0, 10, 30]), expected)
    ragged = rg.read([values, values[:2] + 1], times=[[0, 1, 2], [0, 5]])
    assert [course.times.tolist() for course in ragged.courses] == [[0, 1, 2], [0, 5]]
    with pytest.raises(rg.InputError, match="one time for each row"):
        rg.read(values, times=[0, 1])
    with pytest.raises(rg.InputError, match="3 names"):
        rg.read(values, genes=["A", "B", "C"])


def test_inferelator_links(design, courses):
    head = "condName,isTs,prevCol,del.t "
    study = design(head + "a,TRUE,NA,NA b,TRUE,a,10 c,TRUE,b,5 d,TRUE,a,20 GAL4(-/-),FALSE,NA,NA")
    assert courses(study) == {"b": {0: ["a"], 10: ["b"], 15: ["c"]}, "d": {0: ["a"], 20: ["d"]}}
    assert study.perturbations[-1] == (Perturbation("GAL4", 0),)
    for lines, cause in [("a,T,b,1 b,T,a,1", "circle"), ("a,T,NA,NA b,T,a,0", "del.t is '0'")]:
        with pytest.raises(rg.InputError, match=cause):
            design(head + lines)


def test_times_in_the_names_of_samples_or_in_any_row(write, courses, same):
    names = ["wt_0h_1", "wt_0h_2", "wt_30min_1", "wt_1.5h_1", "ko-0h-r1", "ko-2h-r1"]
    table = pd.DataFrame([np.arange(6) + 0.5], ["A"], names)
    assert courses(rg.read(table)) == {
        "ko": {0: ["ko-0h-r1"], 2: ["ko-2h-r1"]},
        "wt": {0: ["wt_0h_1", "wt_0h_2"], 0.5: ["wt_30min_1"], 1.5: ["wt_1.5h_1"]},
    }
    last = rg.read(write("gene,a,b\nA,1.5,2\nB,2,3\ntime,5,0\n"))
    assert (courses(last), len(last.genes)) == ({"series 1": {0: ["b"], 5: ["a"]}}, 2)


def test_frames_as_python_users_hold_them(same):
    table = pd.DataFrame({"series": [1, 1, 2, 2], "time": [0, 1, 0, 1], "A": [1.5, 2, 4, 3]})
    indexed, parts = table.set_index(["series", "time"]), [table.iloc[:2, 1:], table.iloc[2:, 1:]]
    for other in (indexed, indexed.T, table.to_dict("list"), parts):
        same(rg.read(other), rg.read(table))


@pytest.mark.parametrize("heading", ["Sampling_time", "time:ch1", "HarvestTime(h)", "days_post_mi"])
def test_other_headings_of_times(heading, design):
    assert design(f"id,{heading} a,0 b,3").times.tolist() == [0, 3]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("id,condition,time a,x,0 b,,1 c,y,0 d,,1", "'condition' is empty, as below a merged"),
        ("id,time a,0 b, c,1 d, e,2 f,", "'time' is empty, as below a merged"),
        ("a,0 b,1 c,2 a,3", "has no header"),
        ("id,perturbed a,yes b,no", "must name the perturbed gene"),
    ],
)
def test_sheets_that_would_be_misread(lines, cause, design):
    with pytest.raises(rg.InputError, match=cause):
        design(lines)


def test_times_with_their_origin_spelled_out(matrix, sheet, same):
    typed = sheet.assign(time=sheet["time"].astype(str) + " h post infection")
    same(rg.read(matrix, samples=typed), rg.read(matrix, samples=sheet))


def test_times_of_day_across_midnight_are_not_put_in_the_wrong_order(design):
    with pytest.raises(rg.InputError, match=r"'22:00' may be a time of day before midnight"):
        design("sample,time a,22:00 b,23:00 c,0:00 d,1:00")
    times = design("sample,time a,0:00 b,0:30 c,2:00 d,24:00").courses[0].times
    assert times.tolist() == [0, 0.5, 2, 24]


def test_age_is_not_taken_for_the_time_beside_other_times(design):
    study = design("sample,age,duration a,8,0h b,8,1h c,8,4h")
    assert study.courses[0].times.tolist() == [0, 1, 4]
    with pytest.raises(rg.InputError, match="several columns of times: age, duration"):
        design("sample,age,duration a,8,0h b,10,1h c,8,4h")


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("0h,0h.1,1h,1h.1,4h,4h.1", [0, 1, 4]),
        ("0h 1,0h 2,1h 1,1h 2,4h 1,4h 2", [0, 1, 4]),
        ("X0h.1,X0h.2,X0.5h.1,X0.5h.2,X4h.1,X4h.2", [0, 0.5, 4]),
        ("a_-30min_1,a_-30min_2,a_0min_1,a_0min_2,a_9min_1,a_9min_2", [-30, 0, 9]),
        ("a-0h-1,a-0h-2,a-1h-1,a-1h-2,a-4h-1,a-4h-2", [0, 1, 4]),
        ("wt 0 h A,wt 0 h B,wt 1 h A,wt 1 h B,wt 4 h A,wt 4 h B", [0, 1, 4]),
        ("a_0h_S1,a_0h_S2,a_1h_S3,a_1h_S4,a_4h_S5,a_4h_S6", [0, 1, 4]),
    ],
)
def test_replicates_and_signs_in_the_names_of_samples(names, times, matrix):
    (course,) = rg.read(matrix.iloc[:, :6].set_axis(names.split(","), axis=1)).courses
    assert course.times.tolist() == times
    assert list(map(len, course.samples)) == [2, 2, 2]


def test_an_underscore_that_may_be_a_decimal_point_is_refused(matrix):
    names = ["wt_0h", "wt_0_5h", "wt_1h", "wt_4h"]
    with pytest.raises(rg.InputError, match="'wt_0_5h' may have a decimal part"):
        rg.read(matrix.iloc[:, :4].set_axis(names, axis=1))


def test_a_worksheet_with_dates_of_sampling(matrix, sheet, tmp_path, same):
    dates = np.datetime64("2024-03-01") + (sheet["time"].to_numpy() * 60).astype("timedelta64[m]")
    sheet.assign(time=dates).to_excel(tmp_path / "sheet.xlsx", index=False)
    same(rg.read(matrix, samples=tmp_path / "sheet.xlsx"), rg.read(matrix, samples=sheet))
