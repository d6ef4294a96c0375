"""`suggest` against the definition of mutual information, on small cases, and on simulations."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import entropy

import regulode as rg
from regulode.cli import main
from regulode.methods import information
from regulode.synthetic import hill_network, time_series


def edge_list(**regulons):
    """``A=("xy", 0.5)`` gives A the targets x and y, each with that probability."""
    rows = [
        (regulator, target, probability)
        for regulator, (targets, probability) in regulons.items()
        for target in targets
    ]
    return pd.DataFrame(rows, columns=["regulator", "target", "probability"])


def gains(edges, **options):
    return rg.suggest(edges, **options).set_index("gene")["gain"]


@pytest.fixture(scope="module")
def study():
    truth = hill_network(40, seed=1)
    return time_series(truth, knockouts=list(truth.genes), seed=1)


@pytest.fixture(scope="module")
def network(study):
    return rg.infer(study.expression)


def with_knockouts(study, genes):
    done = study.knockouts[study.knockouts.iloc[:, 0].isin(genes)]
    return rg.infer(study.expression, knockouts=done)


@pytest.mark.parametrize("p", [0.01, 0.3, 0.95])
def test_the_gain_is_the_mutual_information(p):
    false = information.FALSE_RESPONSES
    true = false + (1 - false) * information.SENSITIVITY
    joint = np.array([[p * true, p * (1 - true)], [(1 - p) * false, (1 - p) * (1 - false)]])
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    expected = 3 * entropy(joint.ravel(), independent.ravel(), base=2)
    assert gains(edge_list(A=("xyz", p)))["A"] == pytest.approx(expected, abs=1e-4)


def test_certain_edges_leave_nothing_to_learn():
    assert list(gains(edge_list(A=("uvwxyz", 1.0), B=("x", 0.5), C=("y", 0.0))).index) == ["B"]


def test_of_two_rivals_for_the_same_targets_one_is_enough():
    edges = edge_list(A=("abcde", 0.5), B=("abcde", 0.5), C=("wxyz", 0.5))
    chosen = rg.suggest(edges)
    assert list(chosen["gene"]) == ["A", "C", "B"]
    assert chosen["settles"][0].startswith("a (0.50, or B); b (0.50, or B)")
    assert chosen["settles"][1].startswith("w (0.50); ")
    assert list(chosen["uncertain_edges"]) == [5, 4, 5]


def test_a_response_that_another_path_would_explain_is_worth_less():
    edges = edge_list(A=("x", 0.5), B=("y", 0.5), M=("x", 1.0))
    found = gains(pd.concat([edges, edge_list(A=("M", 1.0))]))
    assert found["A"] < 0.7 * found["B"]


def test_the_suggested_genes_are_those_whose_edges_the_list_has_most_wrong(study, network):
    edges = network.edges
    true = set(zip(study.gold.regulator, study.gold.target, strict=True))
    is_true = np.array([pair in true for pair in zip(edges.regulator, edges.target, strict=True)])
    errors = (edges.probability - is_true).abs().groupby(edges.regulator).sum()
    assert errors[rg.suggest(network, top=5)["gene"]].mean() > 1.5 * errors.mean()


def test_what_was_done_is_left_out_with_or_without_the_record(study, network, capsys):
    done = set(rg.suggest(network, top=3)["gene"])
    later = with_knockouts(study, done)
    for edges in later, later.edges:
        assert set(rg.suggest(edges, top=40)["gene"]) == set(network.genes) - done
        assert ", ".join(sorted(done)) in capsys.readouterr().err


def test_the_order_of_the_list_changes_nothing(network):
    shuffled = network.edges.sample(frac=1, random_state=0)
    assert rg.suggest(shuffled, top=20).equals(rg.suggest(network, top=20))


def test_the_command_takes_known_edges_and_complexes(tmp_path):
    edges = edge_list(FOS_JUN=("abc", 0.6), a=("bc", 0.4), b=("c", 0.2), c=("a", 0.1))
    edges = edges.assign(score=edges["probability"], known=1).replace("b", "=b")
    source, output = str(tmp_path / "edges.tsv"), str(tmp_path / "next.tsv")
    edges.to_csv(source, sep="\t", index=False)
    arguments = ["suggest", source, "-o", output, "--top", "2", "--exclude", "A"]
    result = CliRunner().invoke(main, arguments)
    assert "Knock out FOS_JUN first" in result.stderr
    assert list(pd.read_csv(output, sep="\t")["gene"]) == ["FOS_JUN", "'=b"]
    assert CliRunner().invoke(main, ["suggest", source, "-o", source]).exit_code == 2


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (edge_list(A=("xy", 0.5)).rename(columns={"probability": "score"}), {}, "no column"),
        (edge_list(A=("xy", 0.5), B=("x", 50.0)), {}, "from B to x has the probability 50"),
        (edge_list(A=("xy", 0.5)), {"top": 0}, "top must be at least 1"),
        (edge_list(A=("xy", 0.5)), {"exclude": ["ENSG1"]}, "same kind of name"),
        (edge_list(), {}, "no edges"),
    ],
)
def test_bad_input_is_named(edges, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.suggest(edges, **options)
