"""Each part of iREGARD's search is in use, and pays. The Rust tests check what each one does."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import odeint

import regulode as rg
from regulode.synthetic import power_law_network, power_law_series


@cache
def errors(**options):
    """The number of false and of missing edges, on a network too large for a plain search."""
    data = power_law_series(power_law_network(20, seed=2), seed=2)
    edges = rg.infer(data.expression, method="iregard", **options).edges
    found, true = (set(zip(e.regulator, e.target, strict=True)) for e in (edges, data.gold))
    return len(found ^ true)


@pytest.mark.parametrize(
    "without", [{"balanced_start": False}, {"restarts": False}, {"max_in_degree": 20}], ids=str
)
def test_the_search_stalls_without(without):
    assert errors(**without) >= errors() + 3


def test_refinement_finishes_what_a_short_search_began(table):
    def error(generations):
        options = {"generations": 30, "refinement_generations": generations}
        return rg.fit(table, method="iregard", **options).quality["error"].mean()

    assert error(250) < error(0) / 2


def test_a_model_takes_each_genes_fittest_run(table):
    def error(runs):
        options = {"generations": 10, "refinement_generations": 0, "runs": runs}
        return rg.fit(table, method="iregard", **options).quality["error"].mean()

    assert error(8) < error(1)


@pytest.mark.parametrize("without", [{"sparse_trials": False}, {"adapt_every": 10**6}], ids=str)
def test_the_search_takes_another_path_without(table, without):
    options = {"generations": 200, "refinement_generations": 0, "adapt_every": 2}
    with_it, other = (rg.infer(table, method="iregard", **options | o) for o in ({}, without))
    assert not with_it.edges.equals(other.edges)


@pytest.mark.parametrize("strength", [0.25, 0])
def test_a_perturbed_course_scales_production_or_is_left_out(strength):
    """A activates B, with an order of 0.8. In half of the courses, B is knocked down or out."""
    random, times, courses = np.random.default_rng(0), np.linspace(0, 3, 12), []
    for series, dose in enumerate([1, strength] * 4):

        def slopes(x, _, dose=dose):
            return [1 - x[0], dose * x[0] ** 0.8 - x[1]]

        levels = odeint(slopes, 4 ** random.uniform(-1, 1, 2), times)
        if not dose:
            levels[:, 1] = random.uniform(0.01, 0.2, len(times))
        labels = {"time": times, "series": series, "perturbed": f"B:{dose}" * (dose != 1)}
        courses.append(pd.DataFrame(levels, columns=["A", "B"]).assign(**labels))
    table = pd.concat(courses, ignore_index=True)
    edges = rg.infer(table, method="iregard", targets=["B"], scale="linear").edges
    assert list(edges.score * edges.sign) == pytest.approx([0.8], abs=0.05)
