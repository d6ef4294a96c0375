"""Lists of genes, lists of edges and priors."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regulode as rg
from regulode.api.reading import OPTIONS, ask
from regulode.cli import main
from regulode.cli.inputs import inspect
from regulode.io.networks.edges import read_edges
from regulode.notes import recorded


@pytest.fixture
def study(matrix, sheet):
    return rg.read(matrix, samples=sheet)


def regulators(question):
    return {question.study.genes[column] for column in question.regulators}


@pytest.mark.parametrize(
    "listed",
    [
        "GAL4\nNA\nABSENT",
        'TF\r\n"gal4"\r\n\r\n"NA" \r\n"absent"\r\n',
        "# yeast factors\nGAL4, NA, ABSENT\n",
        "GAL4 NA ABSENT",
        '"","x"\n"1","GAL4"\n"2","NA"\n"3","ABSENT"\n',
        "Family\tSymbol\nzinc finger\tGAL4\nbHLH\tNA\nbZIP\tABSENT\n",
        "['GAL4', 'NA', 'ABSENT']\n",
        "GAL4 # the main one\nNA\u200b\nABSENT\n",
        "GAL4\nNA\tsodium channel\nABSENT\tunknown\n",
        "Factors of yeast\nSymbol,Family\nGAL4,zinc finger\nNA,bHLH\nABSENT,bZIP\n",
        "Symbol,Is TF?\nGAL4,Yes\nACT1,No\nNA,Yes\nABSENT,Yes\n",
    ],
)
def test_regulator_files(listed, study, write):
    with recorded() as notes:
        assert regulators(ask(study, regulators=write(listed, "tfs.txt"))) == {"GAL4", "NA"}
    assert notes[-1].startswith("Regulators: 2 of 3 matched.")


def test_a_wrapped_list_is_whole_and_an_edge_list_gives_its_regulators(study, write):
    wrapped = write("GAL4, GAL80,\nSWI5, CBF1,\nASH1\n")
    assert regulators(ask(study, regulators=wrapped)) == {"GAL4", "GAL80", "SWI5", "CBF1", "ASH1"}
    edges = write("TF,target\nGAL4,ACT1\nSWI5,TUB1\n")
    assert regulators(ask(study, regulators=edges)) == {"GAL4", "SWI5"}


def test_records_name_files_without_their_folders(matrix, sheet, tmp_path):
    folder = tmp_path / "my private folder"
    folder.mkdir()
    matrix.columns = [f"/home/private/{name}.bam" for name in matrix.columns]
    matrix.assign(Length=900).to_csv(folder / "counts.csv")
    sheet[1:].to_excel(folder / "sheet.xlsx", sheet_name="one", index=False)
    (folder / "prior.csv").write_text(",GAL4,SWI5\nACT1,1,0\nTUB1,0,1\n")
    inputs = {"samples": f"{folder}/sheet.xlsx#one", "prior": folder / "prior.csv", "threads": 1}
    network = rg.infer(folder / "counts.csv", **inputs)
    model = rg.fit(
        folder / "counts.csv", edges=folder / "prior.csv", genes=["GAL4", "ACT1"], **inputs
    )
    for record in (network.record, model.record):
        assert "private" not in str(record)
        assert "prior.csv: a matrix, with regulators in columns." in record["notes"]
        assert (
            "Left out 1 sample that sheet.xlsx#one does not list: wt_0_r1.bam." in record["notes"]
        )
    with pytest.raises(rg.InputError, match="my private folder"):
        rg.read(folder / "counts.csv", samples=folder / "absent.csv")


def test_regulators_from_python_and_those_that_do_not_match(study):
    names = ["SWI5", "gal4"]
    for listed in (names, set(names), "SWI5, gal4", pd.Series(names), pd.DataFrame({"tf": names})):
        assert regulators(ask(study, regulators=listed)) == {"GAL4", "SWI5"}
    with pytest.raises(rg.InputError, match=r"has a, b, c and 1 more.*has ACT1, ASH1, CBF1 and 8"):
        ask(study, regulators=list("abcd"))
    with pytest.raises(rg.InputError, match=r"Cannot read tfs\.txt"):
        ask(study, regulators="tfs.txt")


def test_case_counts_where_it_tells_genes_apart():
    table = pd.DataFrame([[1.5, 2], [2, 1], [3, 1]], ["Dl", "dl", "wg"], ["a", "b"])
    assert regulators(ask(table, regulators=["dl"])) == {"dl"}
    assert regulators(ask(table, regulators=["DL", "WG"])) == {"wg"}


def test_the_list_settles_what_the_table_leaves_open(write):
    table = write("id,symbol,a,b\nENSG1,TP53,1.5,2\nENSG2,MYC,3,1\n")
    assert regulators(ask(table, regulators=["MYC"])) == {"MYC"}
    turned = write(",TP53,MYC\na,1.5,2\nb,3,1\n")
    assert set(ask(turned, regulators=["MYC"]).study.samples) == {"a", "b"}


def rows(edges):
    weight = [None] * len(edges) if edges.weight is None else edges.weight.tolist()
    ends = ([edges.genes[i] for i in end] for end in (edges.regulator, edges.target))
    return list(zip(*ends, weight, edges.sign.tolist(), strict=True))


PLAIN = [("A", "NA", None, 0), ("007", "C", None, 0)]
SCORED = [("A", "NA", 0.5, 0), ("007", "C", 0.25, 0)]
SIGNED = [("A", "NA", 1, 1), ("007", "C", -1, -1)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A\tNA\n007\tC\n", PLAIN),
        ("from,to\nA,NA\n007,C\n", PLAIN),
        ("Regulator gene,Regulated ORF\nA,NA\n007,C\n", PLAIN),
        ("A NA 0.5\n007 C 0.25\n", SCORED),
        ("Known edges\n\nA;NA;0,5\n007;C;0,25\n", SCORED),
        ("Gene1\tGene2\tEdgeWeight\nA\tNA\t0.5\n007\tC\t0.25\n", SCORED),
        (",importance,target,TF\n0,0.5,NA,A\n1,0.25,C,007\n", SCORED),
        ("A\tNA\t+\n007\tC\t-\n", SIGNED),
        ("Gene1,Gene2,Type\nA,NA,+\n007,C,-\n", SIGNED),
        ("source,target,weight\nA,NA,1\n007,C,-1\n", SIGNED),
        ("A,activates,NA\n007,represses,C\n", SIGNED),
        ("A -> NA\n007 -| C\n", [("A", "NA", None, 1), ("007", "C", None, -1)]),
        ("A (pd) NA\n007 (pd) C\n", PLAIN),
        ("target_symbol,tf_symbol,weight\nB,A,0.5\n", [("A", "B", 0.5, 0)]),
        ("TF,target,score,evidence\nA,NA,0.5,12\n007,C,0.25,ChIP\n", SCORED),
        ("source,target,source_genesymbol,target_genesymbol\nP1,P2,A,NA\nP3,P4,007,C\n", PLAIN),
        ("TF,target,importance\nTF,A,0.5\n", [("TF", "A", 0.5, 0)]),
        ("\tA\t007\nNA\t1\t0\nC\t0\t-1\n", SIGNED),
        ("A\t007\nNA\t1\t0\nC\t0\t-1\n", SIGNED),
        ("TF,NA,C\nA,1,0\n007,0,-1\n", SIGNED),
        ("A,NA,TRUE\n007,C,FALSE\n", [("A", "NA", 1, 0), ("007", "C", 0, 0)]),
        ("regulator\ttarget\tscore\n", []),
        ("Gene1,Gene2\nGene1,Gene3\n", [("Gene1", "Gene2", None, 0), ("Gene1", "Gene3", None, 0)]),
        ("A\tNA\tActivation\t2290\n007\tC\tRepression\t1715;88\n", SIGNED),
        ("tf,target,pvalue\nA,NA,0.01\n007,C,0.1\n", [("A", "NA", 2, 0), ("007", "C", 1, 0)]),
    ],
)
def test_edge_files(content, expected, write):
    assert rows(read_edges(write(content))) == expected


def test_other_columns_and_a_turned_matrix(write):
    edges = read_edges(write("regulator,target,score,sign,probability\n'=A,B,2,-1,0.5\n"))
    assert rows(edges) == [("=A", "B", 2, -1)]
    assert edges.columns["probability"].tolist() == [0.5]
    assert rows(read_edges(write(",A,B\nC,0,2\n"), "rows")) == [("C", "B", 2, 0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("A,B,\nA,C,1\nB,C,1\n", "line 1: the edge's score is missing"),
        ("A,B,high\nA,C,1\nB,C,1\n", "line 1, column 3: 'high' is not a number"),
        ("A,B,1\nA,,1\nB,C,1\n", "line 2: an edge needs a regulator and a target"),
        ("A\nB\n", "one column"),
    ],
)
def test_a_faulty_edge_is_never_dropped(content, cause, write):
    with pytest.raises(rg.InputError, match=cause):
        read_edges(write(content))


def test_a_prior_as_a_list_or_a_matrix(study):
    edges = [("gal4", "SWI5", -2), ("CBF1", "ASH1", 1), ("CBF1", "OTHER", 1), ("ACT1", "ASH1", 1)]
    listed = pd.DataFrame(edges, columns=["source", "target", "weight"])
    grid = listed.pivot(index="target", columns="source", values="weight")
    for prior in (listed, grid):
        with recorded() as notes:
            question = ask(study, regulators=["GAL4", "CBF1"], prior=prior)
        found = {
            (study.genes[question.regulators[r]], study.genes[t]): question.prior_matrix()[t, r]
            for t, r in np.argwhere(question.prior_matrix())
        }
        assert found == {("GAL4", "SWI5"): -2, ("CBF1", "ASH1"): 1}
        assert notes[-1] == "Prior: 3 of 4 edges have their target in the study."
    with pytest.raises(rg.InputError, match="No edge"):
        ask(study, prior=listed[2:3])


def test_inspect_prints_what_was_understood(matrix, sheet, write):
    table, samples = write(matrix.to_csv()), write(sheet.to_csv(index=False), "sheet.csv")
    arguments = ["inspect", str(table), "--samples", str(samples), "--regulators"]
    result = CliRunner().invoke(main, [*arguments, "GAL4,none"])
    assert result.stdout.splitlines()[2:6] == [
        "11 genes, 16 samples: 2 series.",
        "Times: 0, 0.5, 2, 24; 4 in each series, with 2 replicates of each.",
        "Conditions: mut, wt.",
        "Regulators: 1 of 2 matched. Absent or left out: none.",
    ]
    result = CliRunner().invoke(main, [*arguments, "none"])
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: None of the regulators")


def test_the_command_line_mirrors_python():
    names = {parameter.name for parameter in inspect.params}
    assert names - {"expression", "output"} == OPTIONS - {"genes", "times"}
