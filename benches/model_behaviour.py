"""Whether models of public studies keep given signs, rhythms and fates, and stay near the data.

python benches/model_behaviour.py --data FOLDER [signs] [knockouts] [rhythm] [fates]
"""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from harness import print_table
from regulode.model import SimulationError
from regulode.study.means import replicate_means

Rows = Iterator[list[object]]

IRMA = [("CBF1", "GAL4", 1), ("GAL4", "SWI5", 1), ("SWI5", "CBF1", 1), ("SWI5", "ASH1", 1)]
IRMA += [("SWI5", "GAL80", 1), ("ASH1", "CBF1", -1), ("GAL80", "GAL4", -1)]
PROBES = "6394 8881 8683 10043 8020_s 9064 9588 9481 9312 8886 7359 10755"
BEELINE = ("HSC_2000_1", "GSD_2000_1", "dyn-BF_500_1", "dyn-LL_500_1")
RESPONSIVE, CHOSEN = 300, 20


def fit(study: rg.Study, **options: object) -> rg.SSystem:
    return rg.fit(study, threads=1, validate=False, **options)


def signs(data: Path) -> Rows:
    yield ["IRMA", "given", "kept", "reversed", "reported as contradicted"]
    given = pd.DataFrame(IRMA, columns=["regulator", "target", "sign"])
    for path in sorted(data.glob("irma/irma_*.tsv")):
        model = fit(rg.read(path, scale="linear"), edges=given)
        both = given.merge(model.edges, on=["regulator", "target"])
        agree = both["sign_x"] == both["sign_y"]
        yield [path.stem, len(given), agree.sum(), (~agree).sum(), len(model.contradicted)]


def fission(data: Path) -> tuple[rg.Study, np.ndarray]:
    """The study, and the well-expressed genes whose mean logarithm varies the most."""
    folder = data / "formats/fission_counts"
    study = rg.read(folder / "counts_raw.csv", samples=folder / "sample_info.csv")
    means = replicate_means(study.values, [r for course in study.courses for r in course.samples])
    spread = np.log2(means + 1).std(axis=0) * (means.mean(axis=0) > 50)
    return study, np.array(study.genes)[np.argsort(-spread)[:RESPONSIVE]]


def highest_rise(model: rg.SSystem, study: rg.Study) -> tuple[float, int]:
    """Over all single knockouts, on the way and at rest, as a multiple of each gene's data."""
    genes = list(model.genes)
    highest, rise, diverged = study.to_frame()[genes].max(), 0.0, 0
    for gene in genes:
        try:
            path = model.simulate(gene, until=20 * model.duration, points=400)
            rise = max(rise, (path[genes] / highest).max(axis=None))
            rise = max(rise, (model.simulate(gene, steady_state=True) / highest).max(axis=None))
        except SimulationError as error:
            diverged += error.kind == "diverges"
    return rise, diverged


def knockouts(data: Path) -> Rows:
    yield ["fission yeast, sets", "diverging knockouts", "median highest rise", "highest", "error"]
    study, responsive = fission(data)
    found = []
    for seed in range(20):
        model = fit(
            study, genes=list(np.random.default_rng(seed).choice(responsive, CHOSEN, False))
        )
        found.append([*highest_rise(model, study), model.coupled_error or np.nan])
    rises, diverged, errors = np.transpose(found)
    yield [len(found), int(diverged.sum()), np.median(rises), rises.max(), np.median(errors)]


def swing(model: rg.SSystem) -> list[float]:
    """The median gene's range in the third cycle, and ten cycles later, over that of its data."""
    course, genes = model.courses[0], list(model.genes)
    span = course.times[-1] - course.times[0]
    path = model.simulate(until=13 * span / 3, points=13 * 24)[genes].to_numpy().reshape(13, 24, -1)
    seen = np.ptp(course.levels[2 * len(course.times) // 3 :], axis=0)
    return [float(np.median(np.ptp(path[cycle], axis=0) / seen)) for cycle in (2, 12)]


def cycling(study: rg.Study) -> np.ndarray:
    """The 600 genes with the largest share of their variance at three cycles and its harmonic."""
    course = replicate_means(study.values, study.courses[0].samples)
    power = abs(np.fft.rfft(course - course.mean(axis=0), axis=0)) ** 2
    return np.array(study.genes)[np.argsort(-power[[3, 6]].sum(axis=0) / power.sum(axis=0))[:600]]


def rhythm(data: Path) -> Rows:
    yield ["metabolic cycle", "swing in cycle 3", "in cycle 13", "coupled error"]
    study = rg.read(data / "formats/geo/GSE3431_series_matrix.txt", time_column="title")
    sets = {"12 listed probes": [f"{probe}_at" for probe in PROBES.split()]}
    for seed in range(8):
        sets[f"12 cycling, seed {seed}"] = list(
            np.random.default_rng(seed).choice(cycling(study), 12, False)
        )
    for name, genes in sets.items():
        model = fit(study, genes=genes)
        yield [name, *swing(model), model.coupled_error]


def fate(model: rg.SSystem, course: str, knockout: tuple[str, ...] = ()) -> str:
    """The branch whose end the model rests nearest to, if within a third of that branch's way."""
    try:
        rest = model.simulate(knockout, course=course, steady_state=True).to_numpy()[0]
    except SimulationError as error:
        return error.kind
    kept = ~np.isin(model.genes, knockout)
    distances = [np.linalg.norm((rest - each.levels[-1])[kept]) for each in model.courses]
    nearest = model.courses[np.argmin(distances)]
    way = np.linalg.norm(nearest.levels - nearest.levels[-1], axis=1).max()
    return nearest.name if min(distances) < way / 3 else "no fate"


def beeline(folder: Path) -> rg.Study:
    return rg.read(
        folder / "ExpressionData.csv", pseudotime=folder / "PseudoTime.csv", scale="linear"
    )


def gata1(model: rg.SSystem) -> str:
    """How many branches still reach a fate in which Gata1 is on, once it is knocked out."""
    gene = model.genes.index("Gata1")
    highest = max(each.levels[-1, gene] for each in model.courses)
    own = [each.name for each in model.courses if each.levels[-1, gene] > highest / 2]
    return f"{sum(fate(model, name, ('Gata1',)) in own for name in own)} of {len(own)}"


def fates(data: Path) -> Rows:
    yield ["BEELINE", "edges", "branches", "rest at their own fate", "Gata1's fates without it"]
    for name in BEELINE:
        study = beeline(data / "beeline" / name)
        for source, edges in ("infer", rg.infer(study, threads=1)), ("all pairs", None):
            model = fit(study, edges=edges)
            own = sum(fate(model, course.name) == course.name for course in model.courses)
            yield [name, source, len(model.courses), own, gata1(model) if "HSC" in name else ""]


def main() -> None:
    tables = {table.__name__: table for table in (signs, knockouts, rhythm, fates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("tables", nargs="*", default=list(tables), help=", ".join(tables))
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    for name in arguments.tables:
        rows = tables[name](arguments.data)
        print_table(list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
