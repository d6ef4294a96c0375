"""The accuracy of the default method. See docs/benchmarks/fused.md.

python benches/fused.py --data DIR TABLE [NAME ...]

TABLE is accuracy, real, nulls, delays, ablation, sources or probabilities.
"""

import argparse
import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from fused_nulls import delayed_copies, null_studies
from fused_suites import Case, bands, dream3, dream4, judged, some_knockouts, suites, with_prior
from real_studies import RealStudy, real_studies
from regulode import _core
from regulode.api import reading
from regulode.methods.boosting import Booster, Boosting
from regulode.methods.fused.coexpression import Ridge
from regulode.methods.fused.components import log_profiles
from regulode.notes import logger

SWITCHES = ("stimuli", "curves", "lag", "hubs", "perturbation_odds", "coexpression")


def mean_aupr(cases: list[Case], **options: object) -> str:
    return f"{np.mean([case.aupr(case.infer(**options)) for case in cases]):.3f}"


def unlagged_boosting(case: Case) -> pd.DataFrame:
    """Split counts of PFBNet's trees on all samples, with no regard to time."""
    question = reading.ask(case.expression, **case.inputs)
    values, genes = question.study.values, np.array(question.study.genes)
    values = (values - values.mean(0)) / values.std(0)
    columns = {gene: column for column, gene in enumerate(question.regulators)}
    own = np.array([columns.get(gene, -1) for gene in question.targets])
    booster = Booster(Boosting(), "native", values[:, question.regulators], 0)
    counts = booster.split_counts(
        values[:, question.targets], own, list(genes[question.targets]), _core.Control(1)
    )
    target, regulator = np.nonzero(counts)
    ends = {
        "regulator": genes[question.regulators[regulator]],
        "target": genes[question.targets[target]],
    }
    return pd.DataFrame({**ends, "score": counts[target, regulator]})


def accuracy(data: Path, names: list[str]) -> None:
    print("suite | fused | each | PFBNet | CPU s a network: fused, native PFBNet")
    for name in names or suites(data):
        cases, auprs, seconds = suites(data)[name](), [], []
        for options in ({}, {"method": "pfbnet", "engine": "native"}):
            start = time.process_time()
            networks = [case.infer(**options) for case in cases]
            seconds.append((time.process_time() - start) / len(cases))
            auprs.append([case.aupr(edges) for case, edges in zip(cases, networks, strict=True)])
        each = " ".join(f"{aupr:.2f}" for aupr in auprs[0])
        fused, pfbnet = (f"{np.mean(values):.3f}" for values in auprs)
        print(name, fused, each, pfbnet, "{:.2f}, {:.2f}".format(*seconds), sep=" | ", flush=True)
        if name == "bulk":
            static = np.mean([case.aupr(unlagged_boosting(case)) for case in cases])
            print(f"  unlagged boosting: {static:.3f}")


def real_case(study: RealStudy) -> Case:
    return Case(study.read(), study.folder / "gold.tsv", {"regulators": study.regulators}, False)


def plain_ridge(case: Case) -> pd.DataFrame:
    """The simplest baseline: ridge regression on the regulators' mRNA, over all samples."""
    question = reading.ask(case.expression, **case.inputs)
    values, genes = log_profiles(question.study)[0], np.array(question.study.genes)
    own = question.targets[:, None] == question.regulators
    statistics = Ridge(values[:, question.regulators]).statistics(values, own)
    target, regulator = np.nonzero(~own)
    ends = {"regulator": genes[question.regulators[regulator]], "target": genes[target]}
    return pd.DataFrame({**ends, "score": np.abs(statistics[~own])})


def real(data: Path, names: list[str]) -> None:
    print(
        "study | chance | ridge | fused | trust | regulators', decoys' wins | highest probability"
    )
    auprs = []
    for study in real_studies(data, names):
        case = real_case(study)
        network = case.infer()
        scores, test = rg.score(network, gold=case.gold), network.record["validation"]
        auprs.append([scores.chance, case.aupr(plain_ridge(case)), scores.aupr])
        figures = [*(f"{aupr:.4f}" for aupr in auprs[-1]), test["dynamics_trust"]]
        wins = f"{test['regulator_wins']:.0f}, {test['decoy_wins']:.0f}"
        print(study.name, *figures, wins, test["highest_by_expression"], sep=" | ", flush=True)
    print("mean", *(f"{aupr:.4f}" for aupr in np.mean(auprs, axis=0)), sep=" | ")


def nulls(data: Path, _: list[str]) -> None:
    """An edge passes a false discovery rate of 0.1 if its probability is at least 0.9."""
    runs = [(name, case.infer().edges.probability) for name, case in null_studies()]
    folder = data / "formats/fission_counts"
    fission = rg.read(folder / "counts_raw.csv", samples=folder / "sample_info.csv")
    for seed in range(10):
        decoys = np.random.default_rng(seed).choice(fission.genes, 40, replace=False).tolist()
        runs.append(("fission", rg.infer(fission, regulators=decoys, threads=1).edges.probability))
    table = pd.DataFrame(
        {"kind": name, "passes": p.max() >= 0.9, "likely": (p > 0.5).sum()} for name, p in runs
    )
    print("kind | studies | with an edge at fdr 0.1 | edges above 0.5: mean, most")
    for kind, rows in [*table.groupby("kind"), ("simulated", table[table.kind != "fission"])]:
        likely = f"{rows.likely.mean():.2f}, {rows.likely.max()}"
        print(kind, len(rows), rows.passes.sum(), likely, sep=" | ")


def delays(*_: object) -> None:
    case = delayed_copies(targets=20_000, regulators=1600, copies=50)
    edges = rg.infer(case.expression, threads=1, **case.inputs).edges
    print("first for their target:", len(edges.drop_duplicates("target").merge(case.gold)), "of 50")
    print("among the top 50 of the list:", len(edges.head(50).merge(case.gold)))


def ablation(data: Path, names: list[str]) -> None:
    print("suite | all |", " | ".join(f"no {switch}" for switch in SWITCHES))
    studies = suites(data) | {"real": lambda: list(map(real_case, real_studies(data)))}
    for name in names or ("dream4", "dream3-knockouts", "rings", "beeline", "bulk", "real"):
        cases = studies[name]()
        cells = [
            mean_aupr(cases, effort=0.1, **off)
            for off in [{}, *({switch: False} for switch in SWITCHES)]
        ]
        print(name, *cells, sep=" | ", flush=True)


def sources(data: Path, _: list[str]) -> None:
    alone, knocked = dream4(data, 100), dream4(data, 100, "knockouts")
    studies = {
        "time series": alone,
        "5 knockouts": [some_knockouts(case, 5, n) for n, case in enumerate(knocked)],
        "10 knockouts": [some_knockouts(case, 10, n) for n, case in enumerate(knocked)],
        "knockdowns": dream4(data, 100, "knockdowns"),
        "knockouts": knocked,
        "knockouts and knockdowns": dream4(data, 100, "knockouts", "knockdowns"),
        "prior": [with_prior(case, n) for n, case in enumerate(alone)],
        "shuffled prior": [with_prior(case, n, shuffled=True) for n, case in enumerate(alone)],
        "DREAM3 knockdowns": dream3(data, knockdowns="heterozygous"),
    }
    for name, cases in studies.items():
        print(name, mean_aupr(cases), sep=" | ", flush=True)


def probabilities(data: Path, names: list[str]) -> None:
    print("suite | in each band, the mean probability / the share that is true (edges) | signs")
    for name in names or (
        "dream4",
        "dream4-knockouts",
        "dream3",
        "rings",
        "beeline",
        "hill",
        "bulk",
    ):
        edges = pd.concat(
            [judged(case, case.infer().edges) for case in suites(data)[name]()], ignore_index=True
        )
        signed = edges[(edges.probability > 0.5) & (edges.true_sign != 0)]
        print(
            name,
            *bands(edges),
            f"{(signed.sign == signed.true_sign).mean():.3f}",
            sep=" | ",
            flush=True,
        )
    if names:
        return
    shared = []
    for case in dream4(data, 100):
        tops = [case.infer(seed=seed).top(200).edges[["regulator", "target"]] for seed in (1, 2)]
        shared.append(len(tops[0].merge(tops[1])) / 200)
    print(f"top 200 shared by two seeds: {np.mean(shared):.3f}", shared)


if __name__ == "__main__":
    tables = {
        table.__name__: table
        for table in (accuracy, real, nulls, delays, ablation, sources, probabilities)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("table", choices=tables)
    parser.add_argument("suites", nargs="*")
    arguments = parser.parse_args()
    logger.setLevel(logging.WARNING)
    tables[arguments.table](arguments.data, arguments.suites)
