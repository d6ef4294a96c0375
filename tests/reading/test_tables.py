"""Tables as people, Windows and spreadsheets save them."""

import gzip
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import regulode as rg
from regulode.api.reading import ask
from regulode.io.tables import parsing, text


def padded(line, csv):
    return line + "," * (csv.partition("\n")[0].count(",") - line.count(",")) + "\n"


SAVED = {
    "tabs": lambda csv: csv.replace(",", "\t"),
    "spaces": lambda csv: csv.replace(",", "  "),
    "semicolons and decimal commas": lambda csv: csv.replace(",", ";").replace(".", ","),
    "sep line": lambda csv: "sep=;\n" + csv.replace(",", ";"),
    "byte-order mark": lambda csv: "\ufeff" + csv,
    "UTF-16": lambda csv: csv.replace(",", "\t").encode("utf-16"),
    "Windows-1252": lambda csv: ("# 30 °C, 10 µM\n" + csv).encode("cp1252"),
    "CRLF": lambda csv: csv.replace("\n", "\r\n"),
    "bare CR": lambda csv: csv.replace("\n", "\r"),
    "blank lines": lambda csv: "\n" + csv.replace("\n", "\n\n") + "  \n",
    "empty rows": lambda csv: csv + padded("", csv) * 2,
    "title": lambda csv: "Heat shock; second try\n\n" + csv,
    "padded title": lambda csv: padded("Exported,2024-05-01", csv) + padded("", csv) + csv,
    "comments": lambda csv: "# made by a tool, v2\n# and more\n" + csv + "# the end\n",
    "space after commas": lambda csv: csv.replace(",", ", "),
    "trailing commas": lambda csv: csv.replace("\n", ",\n"),
    "quoted": lambda csv: '"' + csv.replace(",", '","').replace("\n", '"\n"')[:-1],
    "fenced": lambda csv: f"```csv\n{csv}```\n",
    "header again": lambda csv: csv + csv.partition("\n")[0] + "\n",
    "totals": lambda csv: csv + padded("Total,12", csv),
    "averages": lambda csv: csv + padded("Average,12", csv),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_study(way, matrix, sheet, write, same):
    sheet["sample"] = matrix.columns = [name.replace(".", "p") for name in matrix.columns]
    table = write(SAVED[way](matrix.to_csv()))
    samples = write(SAVED[way](sheet.to_csv(index=False)), "sheet.csv")
    same(rg.read(table, samples=samples), rg.read(matrix, samples=sheet))


def test_values_are_those_of_the_file(matrix, sheet, write):
    study = rg.read(write(matrix.to_csv()), samples=sheet)
    found = study.to_frame().T.loc[matrix.index, matrix.columns]
    np.testing.assert_array_equal(found, matrix)


def test_r_header_gzip_xlsx_and_names_in_the_last_column(matrix, sheet, write, tmp_path, same):
    clean = rg.read(matrix, samples=sheet)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Exported": ["today"]}).to_excel(book, sheet_name="cover")
        matrix.to_excel(book, sheet_name="values", startrow=2)
        sheet.to_excel(book, sheet_name="samples", index=False)
    for path in (
        write(matrix.to_csv(sep="\t", index_label=False), "r.tsv"),
        write(gzip.compress(matrix.to_csv().encode()), "table.csv.GZ"),
        write(matrix.reset_index().iloc[:, ::-1].to_csv(index=False), "last.csv"),
        write(matrix.reset_index().to_csv(), "numbered.csv"),
        tmp_path / "book.xlsx",
    ):
        same(rg.read(path, samples=f"{tmp_path}/book.xlsx#samples"), clean)


def test_chunks_join_when_a_later_one_has_text(monkeypatch, write):
    monkeypatch.setattr(parsing, "_CHUNK_CELLS", 1)
    monkeypatch.setattr(parsing, "_FEWEST_CHUNK_ROWS", 2)
    table = parsing.read_table(write("g,a,b\nA,1,2\nB,3,4\nC,5,-\nD,\u22127,8\nE,9,10\n"))
    np.testing.assert_array_equal(
        table.numbers([1, 2]).T, [[1, 3, 5, -7, 9], [2, 4, np.nan, 8, 10]]
    )


def test_names_stay_text(write):
    names = ["NA", "nan", "1-Mar", "SEPT2", "007", "1e5", "<script>", 'a&b"c', "冲瞪斥辩", "TRUE"]
    frame = pd.DataFrame(np.arange(33).reshape(11, 3) + 0.5, [*names, "'=SUM(A1)"], list("abc"))
    for table in (frame, frame.T.rename_axis("sample")):
        assert set(rg.read(write(table.to_csv())).genes) == {*names, "=SUM(A1)"}


def test_a_name_that_a_spreadsheet_made_a_date(tmp_path):
    frame = pd.DataFrame({"gene": [datetime(2020, 3, 1), "B"], "a": [1.5, 2], "b": [2.5, 1]})
    frame.to_excel(tmp_path / "x.xlsx", index=False)
    assert set(rg.read(tmp_path / "x.xlsx").genes) == {"1-Mar", "B"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('g,a,b\nA,"1,234.5",7\nB,"12,000",0.25\n', [[1234.5, 7], [12000, 0.25]]),
        ("g\ta\tb\nA\t1.234,5\t7\nB\t12.000\t0,25\n", [[1234.5, 7], [12000, 0.25]]),
        ("g;a;b\nA;1\u00a0234,5;7\nB;1,125;0,25\n", [[1234.5, 7], [1.125, 0.25]]),
        ('g,a,b\nA,"0,5","1,125"\nB,3,4\n', [[0.5, 1.125], [3, 4]]),
        ("g,a,b\nA,#DIV/0!,1E+2\nB,,n/a\n", [[np.nan, 100], [np.nan, np.nan]]),
    ],
)
def test_numbers_as_locales_write_them(content, expected, write):
    np.testing.assert_array_equal(parsing.read_table(write(content)).numbers([1, 2]), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("gene,a,b\n", "no rows"),
        (b"\x00\x01\x81\xff" * 9, "not text"),
        ("# note\n\ngene,a,b\nA,1,2\n\nB,3,4\nC,about 5,6\n", "line 7, column 'a': 'about 5'"),
        ("gene\ta\tb\nA\t1,234\t7\nB\t2\t3\n", "decimal comma or a thousands separator"),
        ("gene,a,b,c\nA,1,2,3\nB,3,4,5\nC,5,6", "line 4: 3 cells, where others have 4"),
        ('gene,a,b,c\nA,1,2,\nB,3,4,5\n"C,1",5,6', "line 4: 3 cells, where others have 4"),
        ("gene,a,b\nA,1,2\nB,3,4,9\nC,5,6\n", "line 3: column 4 has a value but no heading"),
        ("gene,a,b\n" + "A,1,2\n" * 300 + "B,3,4,9\n", "line 302: 4 cells"),
        ('gene,a,b\nA,1,2\n"B,3,4\nC,5,6\n', "never closed"),
        ("1.5,2.5\n3.5,4.5\n5.5,6.5\n", "has no header"),
        ("A,1.5,2\nB,2,3\nC,2,1\n", "has no header"),
    ],
)
def test_bad_tables_are_refused_with_the_place_and_the_cause(content, message, write):
    with pytest.raises(rg.InputError, match=f"table.csv.*{message}"):
        rg.read(write(content))


def test_files_that_cannot_be_opened(write, tmp_path, monkeypatch):
    packed = gzip.compress(b"gene,a,b\n" + b"A,1,2\n" * 99)
    with pytest.raises(rg.InputError, match="No such file"):
        rg.read(tmp_path / "absent.csv")
    for broken in (write(packed[:-9], "cut.gz"), write("gene,a", "text.xlsx")):
        with pytest.raises(rg.InputError, match="cut short"):
            rg.read(broken)
    monkeypatch.setattr(text, "MOST_BYTES", 100)
    for large in (write(packed, "large.gz"), write("A,1\n" * 99)):
        with pytest.raises(rg.InputError, match="the limit"):
            rg.read(large)


@pytest.mark.parametrize("mark", ",.")
def test_counts_with_thousands_separators(mark, write):
    counts = np.random.default_rng(8).integers(100, 3000, (20, 3))
    lines = [f"g{i}\t" + "\t".join(f"{n:,}" for n in row) for i, row in enumerate(counts)]
    table = parsing.read_table(write("\n".join(["g\ta\tb\tc", *lines]).replace(",", mark)))
    np.testing.assert_array_equal(table.numbers([1, 2, 3]), counts)


def test_three_decimals_beside_times_in_the_hundreds(write):
    lines = [f"{100 + i}\t{200 + i}\t{1.001 + i:.3f}" for i in range(20)]
    assert parsing.read_table(write("\n".join(["a\tb\tc", *lines]))).numbers([2])[0, 0] == 1.001


def test_what_only_late_rows_show(write):
    early = "".join(f"c{i};{i};\n" for i in range(300))
    table = parsing.read_table(write(f"left;right\n{early}last;;0,5\n"))
    assert table.header == ["", "left", "right"]
    assert table.numbers([2])[-1, 0] == 0.5
    assert parsing.read_table(write(f"cell;left\n{early}")).header == ["cell", "left"]


DAMAGED = {
    "expression": "gene,a,b,c,d\nA,1.5,2,3,4\nB,4,3,2.5,7\nC,1,9,2,4.5\n",
    "samples": "id,time,condition,batch,perturbed\na,0,x,1,\nb,1h,x,2,\nc,0,y,2,A\nd,1h,y,1,A\n",
    "regulators": "TF\nA\nB\n",
    "knockouts": "strain\tA\tB\tC\nwt\t1\t2\t3\nA(-/-)\t0\t2\t1\n",
    "prior": "source,target,weight\nA,B,1\nB,C,-1\n",
    "series": "time\tA\tB\n0\t1.5\t2\n1\t2\t3\n0\t1\t1\n1\t3\t2.5\n",
}


@pytest.mark.parametrize("damaged", DAMAGED)
def test_a_damaged_file_gives_a_study_or_a_message(damaged, write):
    rng = np.random.default_rng(7)
    files = {name: write(content, f"{name}.csv") for name, content in DAMAGED.items()}
    series = files.pop("series")
    pieces = ["", "", ",", "\t", ";", "\n", '"', " ", "#", "NA", "-", "0", "time", "1e999", "é"]
    refused = 0
    for _ in range(40):
        content = DAMAGED[damaged]
        for start in rng.integers(0, len(content), rng.integers(1, 4)):
            end = start + rng.choice([0, 1, 3, 12])
            content = content[:start] + rng.choice(pieces) + content[end:]
        write(content, f"{damaged}.csv")
        try:
            study = (ask(series) if damaged == "series" else ask(**files)).study
        except rg.InputError:
            refused += 1
        else:
            assert not np.isinf(study.values).any()
            assert (np.nanmax(study.values, axis=0) > np.nanmin(study.values, axis=0)).all()
    assert 0 < refused < 40


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("content", ["a,b\n37°C,37°C\n", "±\n", "A|B|+-\n" * 300 + "½ µM™"])
def test_symbols_survive_in_each_encoding(content, encoding, write):
    assert text.read_text(write(content.encode(encoding))) == content


def test_a_sheet_of_text_whose_header_starts_with_a_hash(matrix, sheet, write, same):
    sheet = sheet.drop(columns="replicate").assign(time=sheet["time"].astype(str) + "h")
    hashed = write("#" + sheet.to_csv(sep="\t", index=False))
    same(rg.read(matrix, samples=hashed), rg.read(matrix, samples=sheet))


@pytest.mark.parametrize("cell", ["NA", "", "-", "oops"])
def test_a_rare_gap_far_down_changes_no_other_number(cell, write):
    cells = np.random.default_rng(0).lognormal(0, 9, (300, 12)).astype(str)

    def numbers():
        lines = [",".join([f"g{i}", *row]) for i, row in enumerate([list("abcdefghijkl"), *cells])]
        return parsing.read_table(write("\n".join(lines))).numbers(range(1, 13))

    expected = numbers().copy()
    cells[290, 4], expected[290, 4] = cell, np.nan
    if cell == "oops":
        with pytest.raises(rg.InputError, match="line 292, column 'e': 'oops' is not a number"):
            numbers()
    else:
        # A column with a dash is parsed cell by cell, which keeps more digits than pandas does.
        np.testing.assert_allclose(numbers(), expected, rtol=1e-11 * (cell == "-"))
