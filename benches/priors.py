"""fused with a prior, on the real studies.

    python benches/priors.py --data DIR known|motifs|shuffled|small|ablation|left-out

Half of each gold standard's targets are the prior, and the other half are judged.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import regulode as rg
from harness import print_table
from real_studies import ORGANISMS, RealStudy, real_studies
from regulode.methods.fused import inference
from regulode.methods.fused.regulons import likeness, profiles, sources, stacking, verdict

BANDS = (0, 0.1, 0.3, 0.5, 0.7, 1)
read = cache(RealStudy.read)


def infer(study: RealStudy, prior: pd.DataFrame | None) -> rg.Network:
    return rg.infer(read(study), regulators=study.regulators, prior=prior, top="all", threads=1)


def share_expression() -> AbstractContextManager[object]:
    """The evidence of expression never sees the prior, so one run of it serves every variant."""
    found, compute = {}, inference.expression_evidence

    def once(question, *others):
        key = question.study.genes, len(question.study.samples)
        if key not in found:
            found[key] = compute(replace(question, prior=None), *others)
        return found[key]

    return mock.patch.object(inference, "expression_evidence", once)


def counting(study: RealStudy, prior: pd.DataFrame) -> pd.DataFrame:
    """Every pair, scored by its regulator's number of known targets."""
    counts = prior.groupby("regulator").size().rename("score").reset_index()
    pairs = counts.merge(pd.DataFrame({"target": read(study).genes}), how="cross")
    return pairs[["regulator", "target", "score"]]


def known(studies: list[RealStudy]) -> None:
    rows, unseen, everywhere = [], [], []
    for study in studies:
        prior, gold = study.edges("known.tsv"), study.edges("gold.tsv")
        network = infer(study, prior)
        lists = network, counting(study, prior)
        validation = network.record["validation"]
        rows.append([study.name, *(study.aupr(edges, "unseen.tsv.gz") for edges in lists)])
        rows[-1] += [validation["held_out_aupr"], validation["counting_aupr"]]
        edges = network.edges[~network.edges.target.isin(prior.target)]
        truth = gold.assign(true=True, true_sign=gold.get("sign", 0)).drop(
            columns="sign", errors="ignore"
        )
        edges = edges.merge(truth, how="left").assign(true=lambda table: table.true.notna())
        judged = study.edges("unseen.tsv.gz")
        unseen.append(
            edges[edges.target.isin(judged.target) & edges.regulator.isin(judged.columns)]
        )
        likely = edges[edges.probability > 0.5]
        signed = likely[likely.true_sign.abs() > 0]
        right = f"{(signed.sign == signed.true_sign).mean():.2f}" if len(signed) else ""
        everywhere.append([study.name, len(likely), likely.true.mean(), right])
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    print_table(["Study", "fused", "Counting", "The run's own figure", "and for counting"], rows)
    pooled = pd.concat(unseen)
    bands = pooled.groupby(pd.cut(pooled.probability, BANDS), observed=True)
    print_table(
        ["Band", "Edges", "Mean probability", "In the gold"],
        ([band, len(b), float(b.probability.mean()), b.true.mean()] for band, b in bands),
    )
    mean = np.mean([row[2] for row in everywhere if row[1] >= 30])
    everywhere.append(["mean of those with 30", "", mean, ""])
    print_table(["Study", "New edges above 0.5", "In the gold", "Right signs"], everywhere)


def motifs(studies: list[RealStudy]) -> None:
    def row(study: RealStudy) -> list[object]:
        prior = study.edges("motifs.tsv.gz")
        lists = (
            infer(study, prior),
            prior[["regulator", "target"]].assign(score=1),
            infer(study, None),
        )
        return [study.name, *map(study.aupr, lists)]

    chosen = [study for study in studies if (study.folder / "motifs.tsv.gz").exists()]
    print_table(["Study", "fused with motifs", "Motifs alone", "fused alone"], map(row, chosen))


def shuffled(studies: list[RealStudy]) -> None:
    def row(study: RealStudy) -> list[object]:
        prior = study.edges("known.tsv")
        network = infer(
            study, prior.assign(target=np.random.default_rng(0).permutation(prior.target))
        )
        validation, listed = network.record["validation"], network.edges.query("known == 1")
        return [
            study.name,
            validation["held_out_aupr"],
            validation["counting_aupr"],
            "better" if verdict.beats_counting(validation) else "no better",
            f"{np.sum(listed.probability > 0.5)} of {len(listed):,}",
            int(np.sum(listed.support > 0.5)),
        ]

    header = ["Study", "Held out", "Counting", "Verdict", "Listed above 0.5", "Even if unlisted"]
    print_table(header, map(row, studies))


def small(studies: list[RealStudy]) -> None:
    def row(size: int) -> list[object]:
        figures = []
        for study in studies:
            prior = study.edges("known.tsv")
            prior = prior.sample(min(size, len(prior)), random_state=0)
            lists = infer(study, prior if size else None), counting(study, prior)
            figures.append([study.aupr(e, "unseen.tsv.gz") if len(e) else np.nan for e in lists])
        return [size, *np.mean(figures, axis=0)]

    print_table(["Edges in the prior", "fused", "Counting"], map(row, (0, 30, 100, 300)))


def without(*words: str) -> AbstractContextManager[object]:
    """Zeroes each term whose source or name starts with one of ``words``."""
    terms = sources.Sources.terms

    def fewer(self, genes):
        found = terms(self, genes).items()
        return {key: term * (not any(k.startswith(words) for k in key)) for key, term in found}

    return mock.patch.object(sources.Sources, "terms", fewer)


Variants = dict[str, Callable[[], AbstractContextManager[object]]]
PARTS: Variants = {
    "all": nullcontext,
    "no reach": lambda: without("reach"),
    "no likeness": lambda: without("likeness"),
    "no activity": lambda: without("activity"),
    "neither likeness nor activity": lambda: without("activity", "likeness"),
    "no denoising": lambda: mock.patch.object(profiles, "BORROWED", 0.0),
    "no fine view": lambda: without("fine"),
    "no smoothing in time": lambda: without("smooth"),
    "no level or range": lambda: mock.patch.object(profiles, "TRAITS", 0.0),
}
CONSTANTS: Variants = {
    f"{name} {value}": lambda module=module, name=name, value=value: mock.patch.object(
        module, name, value
    )
    for module, name, values in (
        (profiles, "SHARPNESS", (10.0, 22.0)),
        (profiles, "BORROWED", (0.4, 0.8)),
        (profiles, "TRAITS", (0.1, 0.3)),
        (likeness, "BANDWIDTH", (1.7, 3.7)),
    )
    for value in values
}


def unseen_aupr(study: RealStudy) -> float:
    return study.aupr(infer(study, study.edges("known.tsv")), "unseen.tsv.gz")


def variant_rows(studies: list[RealStudy], variants: Variants) -> Iterator[list[object]]:
    for name, change in variants.items():
        with change():
            figures = pd.Series({study.name: unseen_aupr(study) for study in studies})
        yield [name, *figures.groupby(ORGANISMS, sort=False).mean(), figures.mean()]


def ablation(studies: list[RealStudy]) -> None:
    organisms = dict.fromkeys(ORGANISMS[study.name] for study in studies)
    print_table(["Variant", *organisms, "All studies"], variant_rows(studies, PARTS))


def left_out(studies: list[RealStudy]) -> None:
    """For each organism, the variant and the default weights are chosen on the others alone."""
    variants, figures, weights = PARTS | CONSTANTS, {}, {}
    with mock.patch.dict(stacking.DEFAULT_WEIGHTS, clear=True):
        for study in studies:
            weights[study] = infer(study, study.edges("known.tsv")).record["findings"]["weights"]
        for name, change in variants.items():
            with change():
                figures[name] = {study: unseen_aupr(study) for study in studies}

    def defaults(chosen: list[RealStudy]) -> dict[tuple[str, ...], float]:
        means = pd.DataFrame([weights[study] for study in chosen]).mean()
        return {tuple(name.split(" ", 1)): round(mean, 1) for name, mean in means.items()}

    rows = []
    for study in studies:
        others = [other for other in studies if ORGANISMS[other.name] != ORGANISMS[study.name]]
        best = max(variants, key=lambda name: sum(figures[name][other] for other in others))
        with variants[best](), mock.patch.dict(stacking.DEFAULT_WEIGHTS, defaults(others)):
            rows.append([study.name, best, unseen_aupr(study)])
    rows.append(["mean", "", np.mean([row[2] for row in rows])])
    print_table(["Study", "Chosen on the other organisms", "AUPR"], rows)
    print("\nDefault weights from all studies:", defaults(studies))


if __name__ == "__main__":
    tasks = {
        f.__name__.replace("_", "-"): f
        for f in (known, motifs, shuffled, small, ablation, left_out)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("tasks", nargs="+", choices=tasks)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    with share_expression():
        for task in arguments.tasks:
            tasks[task](real_studies(arguments.data))
