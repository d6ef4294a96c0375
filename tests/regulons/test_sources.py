"""Each part of the learning, against an oracle or against its absence."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import rbf_kernel

import regulode as rg
from regulode.api.reading import ask
from regulode.methods.fused.numbers import unit
from regulode.methods.fused.regulons import likeness, profiles, stacking
from regulode.methods.fused.regulons.membership import Regulons
from regulode.methods.fused.regulons.sources import Sources
from regulode.parallel import Runner


def sources_of(study):
    question = ask(study.table, scale="log", regulators=study.regulators, prior=study.known)
    with Runner(1) as runner:
        views = profiles.gene_views(question.study, runner, 0)
        return question, Sources.of(Regulons.of(question), *views, runner)


def term_aupr(study, name):
    """Of one term, on the genes that are no examples."""
    question, sources = sources_of(study)
    genes = np.flatnonzero(~sources.regulons.covered)
    gold = Regulons.of(ask(question.study, regulators=study.regulators, prior=study.gold))
    truth = gold.labels[genes].toarray().ravel()
    return average_precision_score(truth, sources.terms(genes)[name].ravel())


def test_likeness_is_kernel_ridge_refitted_without_each_gene(monkeypatch):
    monkeypatch.setattr(likeness, "PENALTIES", (2.0,))
    random = np.random.default_rng(0)
    points = unit(random.normal(size=(45, 8))).astype(np.float32)
    labels = (random.random((45, 3)) < 0.3).astype(np.float32)
    fit = likeness.fit_likeness(points[:40], sparse.csr_array(labels[:40]))
    places = np.r_[np.arange(40), np.full(5, -1)]
    found = fit.excess(points, places, labels - labels[:40].mean(0))
    kernel = rbf_kernel(points.astype(float), gamma=likeness.BANDWIDTH / 2)
    for gene in range(45):
        others = np.setdiff1d(np.arange(40), gene)
        # A large constant in the kernel is an intercept with no penalty.
        system = kernel[np.ix_(others, others)] + 1e6 + 2 * np.eye(len(others))
        expected = (kernel[gene, others] + 1e6) @ np.linalg.solve(system, labels[others])
        np.testing.assert_allclose(found[gene], expected - labels[others].mean(0), atol=2e-3)


@pytest.mark.parametrize("landmarks", [50, 1024])
def test_no_targets_own_edges_reach_its_evidence(hidden, monkeypatch, landmarks):
    monkeypatch.setattr(likeness, "PENALTIES", (1.0,))
    monkeypatch.setattr(likeness, "LANDMARKS", landmarks)
    _, sources = sources_of(hidden)
    regulons = sources.regulons
    genes = np.flatnonzero(regulons.covered)[:2]
    labels, signs = regulons.labels.toarray(), regulons.signs.toarray()
    labels[genes[0]], signs[genes[0]] = np.roll(labels[genes[0]], 3), np.roll(signs[genes[0]], 3)
    moved = replace(regulons, labels=sparse.csr_array(labels), signs=sparse.csr_array(signs))
    with Runner(1) as runner:
        after = Sources.of(moved, sources.profiles, sources.views, runner).terms(genes)
    for name, before in sources.terms(genes).items():
        np.testing.assert_allclose(after[name][0], before[0], atol=1e-3, err_msg=str(name))
    assert np.abs(after["reach", "log"][1] - sources.terms(genes)["reach", "log"][1]).max() > 0.01


def test_the_stack_is_a_penalised_logistic_regression():
    random = np.random.default_rng(1)
    terms = {("a", name): random.normal(size=(200, 10)).astype(np.float32) for name in "xyz"}
    labels = random.random((200, 10)) < 1 / (1 + np.exp(2 - terms["a", "x"] + terms["a", "z"]))
    pairs = stacking.Pairs.of(terms, labels.astype(np.float32), np.ones_like(labels))
    stack = pairs.fit()
    oracle = LogisticRegression(C=1 / stacking.PRECISION).fit(pairs.values[1:].T, pairs.labels)
    np.testing.assert_allclose(list(stack.weights.values()), oracle.coef_[0], atol=0.02)
    assert stack.intercept == pytest.approx(oracle.intercept_[0], abs=0.02)


def test_neighbours_denoise_a_profile(make_study, monkeypatch):
    study = make_study(genes=1500, series=6, noise=1.5)
    few = study.gold[study.gold.target.str[1:].astype(int) < 200]
    monkeypatch.setattr(type(study), "known", few[few.target.str[1:].astype(int) % 2 == 0])
    denoised = term_aupr(study, ("likeness", "denoised root"))
    monkeypatch.setattr(profiles, "BORROWED", 0.0)
    assert denoised > term_aupr(study, ("likeness", "denoised root")) + 0.02


def test_smoothing_in_time_helps_noisy_courses(make_study, monkeypatch):
    study = make_study(series=2, times=24, noise=2.5)
    smoothed = term_aupr(study, ("likeness", "smooth root"))
    monkeypatch.setattr(profiles, "smooth_courses", lambda _, values: values)
    assert smoothed > term_aupr(study, ("likeness", "smooth root")) + 0.02


def test_smoothing_keeps_a_straight_line_at_uneven_times():
    times = np.array([0, 1, 2, 6, 24.0])
    study = rg.read(np.c_[times, 30 - times], genes=["a", "b"], times=times, scale="log")
    inner = np.concatenate(study.courses[0].samples[1:-1])
    smooth = profiles.smooth_courses(study, study.values)
    np.testing.assert_allclose(smooth[inner], study.values[inner])


def test_the_fine_view_sees_past_programmes_that_move_every_gene(make_study, monkeypatch):
    study, random = make_study(noise=0.3), np.random.default_rng(4)
    study.table.iloc[:, 2:] += 4 * random.normal(size=(32, 3)) @ random.normal(size=(3, 412))
    fine = term_aupr(study, ("likeness", "fine root"))
    assert fine > term_aupr(study, ("likeness", "smooth root")) + 0.05


def test_a_genes_level_counts_towards_likeness(make_study, monkeypatch):
    study = make_study(noise=3)
    study.table[study.gold.query("regulator == 'R0'").target] += 3
    with_level = term_aupr(study, ("likeness", "fine root"))
    monkeypatch.setattr(profiles, "TRAITS", 0.0)
    assert with_level > term_aupr(study, ("likeness", "fine root")) + 0.03


def test_many_samples_keep_their_leading_components():
    random = np.random.default_rng(5)
    values = random.normal(size=(700, 5)) @ random.normal(size=(5, 500)) + random.normal(
        size=(700, 500)
    )
    found = profiles.principal_components(values.astype(np.float32), 0)
    exact = np.linalg.svd(values - values.mean(1, keepdims=True), compute_uv=False)
    np.testing.assert_allclose(np.linalg.norm(found, axis=0)[:-6:-1], exact[:5], rtol=1e-3)
