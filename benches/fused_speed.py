"""The speed of the default method beside rustscenic. See docs/benchmarks/fused.md.

python benches/fused_speed.py --data DIR real|motifs|simulated|cells|threads [NAME ...] [--alone]

Except in `threads`, a figure is the CPU time of a whole command on one thread.
"""

import argparse
import logging
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd

import regulode as rg
from harness import command, measure, print_table
from real_studies import RealStudy, real_studies
from regulode.notes import logger
from regulode.parallel import in_threads
from regulode.synthetic import Dataset, hill_network, time_series

Row = list[object]
CELLS = ["2000x400x40", "20000x400x40", "2000x2000x200", "20000x2000x200", "50000x2000x200"]
TURNS = 11


def fused(folder: Path, *arguments: object) -> float:
    return command("infer", *arguments, "--threads", 1, "-o", folder / "edges.tsv").cpu_seconds


def rustscenic(folder: Path, table: pd.DataFrame, regulators: Path) -> float:
    """`table` is samples x genes, and is handed over as text."""
    table.assign(series=0, time=0).to_csv(folder / "peer.tsv", sep="\t", index=False)
    program = Path(__file__).with_name("peers.py"), "rustscenic", folder / "peer.tsv", regulators
    return measure(*program, folder / "peer.out", env={"RAYON_NUM_THREADS": "1"}).cpu_seconds


def peer_on(study: RealStudy, folder: Path) -> float:
    table = pd.read_csv(study.expression, sep="\t", index_col=0).T
    return rustscenic(folder, table.fillna(table.mean()), study.regulators)


def real(given: argparse.Namespace, folder: Path) -> Iterator[Row]:
    yield ["study", "fused", "with known.tsv", "rustscenic"]
    total = np.zeros(3)
    for study in real_studies(given.data, given.names):
        priors = ([], ["--prior", study.folder / "known.tsv"])
        seconds = [fused(folder, *study.arguments(), *prior) for prior in priors]
        seconds.append(np.nan if given.alone else peer_on(study, folder))
        total += seconds
        yield [study.name, *(f"{each:.1f}" for each in seconds)]
    yield ["total", *(f"{each:.1f}" for each in total)]


def motifs(given: argparse.Namespace, folder: Path) -> Iterator[Row]:
    yield ["study", "fused with motifs", "rustscenic"]
    for study in real_studies(given.data, given.names):
        if (prior := study.folder / "motifs.tsv.gz").exists():
            seconds = fused(folder, *study.arguments(), "--prior", prior)
            yield [study.name, f"{seconds:.1f}", f"{peer_on(study, folder):.1f}"]


def large_study() -> Dataset:
    """The large study of breadth.py."""
    truth = hill_network(5000, regulators=400, seed=7919)
    return time_series(truth, series=8, times=12, seed=7919)


def simulated(given: argparse.Namespace, folder: Path) -> Iterator[Row]:
    yield ["fused", "AUPR", "rustscenic"]
    study = large_study()
    files = study.write(folder)
    seconds = fused(folder, files["expression"], "--regulators", files["regulators"])
    aupr = rg.score(folder / "edges.tsv", gold=files["gold"]).aupr
    peer = np.nan if given.alone else rustscenic(folder, study.expression, files["regulators"])
    yield [f"{seconds:.1f}", aupr, f"{peer:.1f}"]


def cell_counts(cells: int, genes: int, regulators: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Counts of cells in which each target follows two regulators, and those edges."""
    random, names = np.random.default_rng(0), np.array([f"G{n}" for n in range(genes)])
    levels = 0.5 * random.standard_normal((cells, genes), dtype=np.float32)
    levels[:, :regulators] += random.normal(size=(cells, 8)) @ random.normal(
        0, 0.2, (8, regulators)
    )
    sources = random.integers(regulators, size=(2, genes - regulators))
    for source in sources:
        levels[:, regulators:] += random.choice([-0.5, 0.5], len(source)) * levels[:, source]
    gold = {"regulator": names[sources.ravel()], "target": np.tile(names[regulators:], 2)}
    counts = random.poisson(np.exp(levels)).astype(np.float32)
    return pd.DataFrame(counts, [f"c{n}" for n in range(cells)], names), pd.DataFrame(gold)


def cells(given: argparse.Namespace, folder: Path) -> Iterator[Row]:
    """Cells with no pseudotime."""
    import anndata

    yield ["cells x genes x regulators", "fused", "AUPR", "rustscenic"]
    for shape in given.names or CELLS:
        n_cells, genes, regulators = map(int, shape.split("x"))
        table, gold = cell_counts(n_cells, genes, regulators)
        anndata.AnnData(table).write_h5ad(folder / "cells.h5ad")
        (folder / "regulators.txt").write_text("\n".join(table.columns[:regulators]))
        seconds = fused(folder, folder / "cells.h5ad", "--regulators", folder / "regulators.txt")
        row: Row = [shape, f"{seconds:.1f}", rg.score(folder / "edges.tsv", gold=gold).aupr]
        compared = not given.alone and shape == (given.names or CELLS)[-1]
        peer = f"{rustscenic(folder, table, folder / 'regulators.txt'):.0f}" if compared else ""
        yield [*row, peer]


def threads(given: argparse.Namespace, folder: Path) -> Iterator[Row]:
    """Wall times: the medians of runs that take turns, since a shared machine's pace drifts."""
    yield ["study", "run", "one thread, s", "two threads, s", "ratio"]

    def row(name: str, kind: str, seconds: Callable[[int], float]) -> Row:
        one, two = np.median([[seconds(1), seconds(2)] for _ in range(TURNS)], axis=0)
        return [name, kind, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"]

    def whole(arguments: list[object], count: int) -> float:
        edges = folder / "edges.tsv"
        return command("infer", *arguments, "-o", edges, "--threads", count).wall_seconds

    def reading(arguments: list[object], _: int) -> float:
        return command("inspect", *arguments).wall_seconds

    def twice(arguments: list[object], count: int) -> float:
        """Two runs that share nothing, `count` at a time: the most that the machine gives."""
        lines = [["infer", *arguments, "--threads", 1, "-o", folder / name] for name in "ab"]
        return timeit(lambda: in_threads(count, lambda line: command(*line), lines), number=1)

    def in_python(study: rg.Study, regulators: Path, count: int) -> float:
        return timeit(lambda: rg.infer(study, regulators=regulators, threads=count), number=1)

    for study in real_studies(given.data, given.names or ["yeast_stress"]):
        known = [*study.arguments(), "--prior", study.folder / "known.tsv"]
        yield row(study.name, "command", partial(whole, study.arguments()))
        yield row(study.name, "command, with known.tsv", partial(whole, known))
        yield row(study.name, "infer()", partial(in_python, study.read(), study.regulators))
        yield row(study.name, "inspect, which only reads", partial(reading, study.arguments()))
        yield row(study.name, "two separate commands", partial(twice, study.arguments()))
    files = large_study().write(folder)
    arguments: list[object] = [files["expression"], "--regulators", files["regulators"]]
    yield row("large simulated", "command", partial(whole, arguments))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (real, motifs, simulated, cells, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("table", choices=tables)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--alone", action="store_true", help="leave out rustscenic")
    arguments = parser.parse_args()
    logger.setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        rows = tables[arguments.table](arguments, Path(scratch))
        print_table([str(heading) for heading in next(rows)], rows)
