import json
import pickle
from itertools import permutations
from math import log

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import regulode as rg
from regulode.cli import main

GOLD = "A\tB\t+\nA\tC\t-\nB\tD\t+\n"
EDGES = "regulator\ttarget\tscore\tsign\nA\tB\t0.9\t1\nB\tA\t0.8\t1\nA\tC\t0.7\t1\n"


@pytest.fixture
def scored(tmp_path):
    def run(edges=EDGES, gold=GOLD, **options):
        (tmp_path / "edges.tsv").write_text(edges)
        (tmp_path / "gold.tsv").write_text(gold)
        return rg.score(tmp_path / "edges.tsv", gold=tmp_path / "gold.tsv", **options)

    return run


def random_case(seed, levels, listed):
    """All pairs of nine genes in random order, of which the first are listed."""
    rng = np.random.default_rng(seed)
    pairs = rng.permutation(list(permutations("ABCDEFGHI", 2)))
    table = pd.DataFrame(pairs, columns=["regulator", "target"])
    true = rng.permutation(72) < rng.integers(1, 40)
    scores = np.where(np.arange(72) < listed, 1.0 + rng.integers(0, levels, 72), 0)
    return table.assign(score=scores)[:listed], table.assign(edge=true.astype(int)), true, scores


@given(st.integers(0, 999), st.sampled_from([1, 4, 10**6]), st.integers(20, 72))
def test_figures_agree_with_scikit_learn(seed, levels, listed):
    edges, gold, true, scores = random_case(seed, levels, listed)
    cutoff = edges.score.median()
    ours = rg.score(edges, gold, cutoff=cutoff)
    called = scores >= cutoff
    hubs = pd.Series(scores).groupby(gold.regulator).transform("sum")
    expected = {
        "aupr": metrics.average_precision_score(true, scores),
        "auroc": metrics.roc_auc_score(true, scores),
        "chance": true.mean(),
        "hub_aupr": metrics.average_precision_score(true, hubs),
        "hub_auroc": metrics.roc_auc_score(true, hubs),
        "sensitivity": metrics.recall_score(true, called),
        "specificity": metrics.recall_score(~true, ~called),
        "precision": metrics.precision_score(true, called),
        "f_score": metrics.f1_score(true, called),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)
    curves = ours.curves()
    area = metrics.auc([0, *curves.false_positive_rate], [0, *curves.recall])
    assert area == pytest.approx(ours.auroc)


@given(st.integers(0, 999), st.integers(20, 71))
def test_dreams_rule_follows_the_lines_and_spreads_the_tail(seed, listed):
    edges, gold, true, _ = random_case(seed, 3, listed)
    false_so_far, found = np.cumsum(~true), true[:listed].sum()
    ranks = np.flatnonzero(true[:listed]) + 1
    head = sum(1 - false_so_far[k - 1] * log(k / (k - 1)) if k > 1 else 1 for k in ranks)
    depth = listed + (np.arange(10**4) + 0.5) / 10**4 * (72 - listed)
    tail = np.mean(np.interp(depth, [listed, 72], [found, true.sum()]) / depth)
    expected = (head + tail * (true.sum() - found)) / true.sum()
    assert rg.score(edges, gold, rule="dream").aupr == pytest.approx(expected)


def test_a_small_case_by_hand(scored):
    scores = scored()
    assert (scores.pairs, scores.true_edges, scores.called) == (6, 3, 3)
    assert scores.aupr == pytest.approx((1 + 2 / 3 + 3 / 6) / 3)
    assert scores.early_precision_ratio == pytest.approx((2 / 3) / (3 / 6))
    assert (scores.sign_accuracy, scores.signed_edges) == (0.5, 2)
    assert scored(top=1).precision == 1
    assert scored(cutoff=2).f_score == 0


@pytest.mark.parametrize(
    ("gold", "options", "pairs", "true_edges"),
    [
        (GOLD, {"all_pairs": True}, 12, 3),
        (GOLD + "A\tB\t+\nA\tA\t+\n", {}, 6, 3),
        (GOLD.lower(), {}, 6, 3),
        ("A\tB\t1\nB\tA\t0\nC\tD\t0\nC\tD\t0\nD\tD\t0\n", {}, 3, 1),
        ("\tA\tD\nA\t0\t0\nB\t1\t0\nC\t-1\t0\n", {}, 5, 2),
        ("\tA\tB\tC\nA\t0\t1\t-1\nD\t0\t0\t0\n", {"gold_regulators_in": "rows"}, 5, 2),
    ],
)
def test_the_pairs_judged(scored, gold, options, pairs, true_edges):
    scores = scored(gold=gold, **options)
    assert (scores.pairs, scores.true_edges) == (pairs, true_edges)
    assert scored(gold=gold, top=1, **options).precision == 1


@pytest.mark.parametrize(
    "edges",
    [
        "A\tC\t0.7\nA\tA\t5\nA\tB\t0.9\nB\tA\t0.8\nA\tB\t0.1\nC\tA\t3\nX\tY\t2\n",
        "Gene1\tGene2\tEdgeWeight\nA\tC\t-0.7\nB\tA\t0.8\nA\tB\t-0.9\n",
        "A\tB\t-0.9\nB\tA\t0.8\nA\tC\t-0.7\n",
        "A\tC\t-7\nB\tA\t0\nA\tB\t2\n",
        "source,target,pvalue\nA,C,0.5\nA,B,0\nB,A,1e-9\n",
        "A\tB\nB\tA\nA\tC\n",
    ],
)
def test_other_tools_conventions_give_the_same_ranking(scored, edges):
    assert scored(edges).aupr == scored().aupr


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("X\tY\t1\nY\tZ\t1\n", "no gene in common"),
        ("A\tB\t0\nB\tA\t0\n", "no true edge"),
        ("A\tB\t1\nA\tC\t1\n", "--all-pairs"),
    ],
)
def test_a_gold_standard_that_cannot_judge_is_refused(scored, gold, cause):
    with pytest.raises(rg.InputError, match=cause):
        scored(gold=gold)


def test_the_command_prints_json_or_a_table(scored, tmp_path):
    expected = dict(scored())
    command = ["score", str(tmp_path / "edges.tsv"), "--gold", str(tmp_path / "gold.tsv")]
    assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout) == expected
    lines = CliRunner().invoke(main, command).stdout.splitlines()
    assert lines[3].split()[:3] == ["AUPR", "0.722", "0.500"]


def test_a_constant_score_is_chance_on_every_figure():
    edges, gold, _, _ = random_case(0, 1, 72)
    scores = rg.score(edges.assign(score=0.1)[:61], gold[:61])
    assert [scores.aupr, scores.hub_aupr, scores.precision] == pytest.approx([scores.chance] * 3)
    assert [scores.auroc, scores.hub_auroc] == [0.5, 0.5]


def test_scores_can_be_pickled():
    edges = pd.DataFrame({"regulator": list("AAB"), "target": list("BCC"), "score": [3, 2, 1]})
    scores = rg.score(edges, edges[["regulator", "target"]][::2])
    copy = pickle.loads(pickle.dumps(scores))
    assert dict(copy) == dict(scores)
    assert copy.curves().equals(scores.curves())
