"""Times every feature, as a command and from Python, on a small and a large simulated study.

Each figure comes from a new process on one thread. A command's time includes start-up, reading and
writing; Python's is that of the call alone. Peers run on the same files, if they are installed.
--part and --size choose what runs, and may be repeated.
"""

import argparse
import logging
import pickle
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import regulode as rg
from harness import Usage, command, measure, print_table
from peers import TOOLS
from regulode.io.formats import FORMATS
from regulode.synthetic import Dataset, hill_network, imperfect_prior, planted_response, time_series
from regulode.synthetic.ssystem import power_law_network, power_law_series

Row = list[object]


@dataclass(frozen=True)
class Size:
    genes: int
    regulators: int
    series: int
    times: int
    modelled: int
    """The genes of the S-System that `stepwise` fits."""
    evolved: int
    """The genes of the S-System that `iregard` and `regard` fit."""
    slow_targets: int
    """The targets given to whatever runs on XGBoost or scikit-learn."""
    cells: int

    @property
    def cut(self) -> str:
        return f", {self.slow_targets} targets" * (self.slow_targets < self.genes)


SIZES = {
    "small": Size(60, 60, 6, 12, 12, 8, 60, 960),
    "large": Size(5000, 400, 8, 12, 150, 24, 20, 48_000),
}


def python_call(request: Path) -> None:
    """The child process: time the call that ``request`` holds, after its imports."""
    subject, name, arguments, options = pickle.loads(request.read_bytes())
    function = getattr(subject or rg, name)
    started = time.process_time()
    function(*arguments, **options)
    request.write_text(str(time.process_time() - started))


def from_python(folder: Path, subject: Any, name: str, *arguments: Any, **options: Any) -> Usage:
    request = folder / "request"
    request.write_bytes(pickle.dumps((subject, name, arguments, options)))
    usage = measure(__file__, "--call", request, env={"OPENBLAS_NUM_THREADS": "1"})
    return usage._replace(cpu_seconds=float(request.read_text()))


def flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def cells(usage: Usage | None) -> list[str]:
    return [f"{usage.cpu_seconds:.2f}", f"{usage.peak_mib:.0f}"] if usage else ["", ""]


def aupr(edges: Path, gold: pd.DataFrame) -> float:
    """Over the regulators that have targets, and every gene that the list reaches."""
    listed = pd.read_csv(edges, sep="\t")
    return rg.score(listed, gold[gold.target.isin(listed.target)]).aupr


def both(folder: Path, name: str, source: Path, output: str | None, **options: Any) -> list[str]:
    """The cells of a command, and of the function of the same name."""
    written = ["-o", folder / output] if output else []
    line = command(name, source, *written, *flags(options))
    return [*cells(line), *cells(from_python(folder, None, name, source, **options))]


@cache
def simulated(size: Size, folder: Path, seed: int) -> tuple[Dataset, dict[str, Path]]:
    """The study of the parts that are about networks, and its files."""
    truth = hill_network(size.genes, regulators=size.regulators, seed=seed)
    study = time_series(truth, series=size.series, times=size.times, seed=seed)
    study = replace(study, prior=imperfect_prior(study.gold, truth.genes, seed=seed))
    return study, study.write(folder / "networks")


def inference(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    study, files = simulated(size, folder, seed)
    table, edges = files["expression"], folder / "edges.tsv"
    line, call = command("inspect", table), from_python(folder, None, "read", table)
    yield ["read", *cells(line), *cells(call), ""]
    common: dict[str, Any] = {"regulators": files["regulators"], "threads": 1}
    yield ["fused", *both(folder, "infer", table, edges.name, **common), aupr(edges, study.gold)]
    # Its AUPR would count the edges that it was given.
    timed = both(folder, "infer", table, edges.name, prior=files["prior"], **common)
    yield ["fused, with a prior", *timed, ""]


def boosting(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    study, files = simulated(size, folder, seed)
    table, edges, few = files["expression"], folder / "edges.tsv", folder / "targets.txt"
    few.write_text("\n".join(study.expression.columns[2:][: size.slow_targets]))
    common: dict[str, Any] = {"regulators": files["regulators"], "threads": 1, "method": "pfbnet"}
    for name, options in {
        "pfbnet, native": {"engine": "native"},
        f"pfbnet, XGBoost{size.cut}": {"targets": few},
    }.items():
        timed = both(folder, "infer", table, edges.name, **common, **options)
        yield [name, *timed, aupr(edges, study.gold)]


def peers(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    study, files = simulated(size, folder, seed)
    paths = files["expression"], files["regulators"], folder / "edges.tsv"
    for tool in filter(find_spec, TOOLS):
        program = [Path(__file__).with_name("peers.py"), tool, *paths, size.slow_targets]
        line = measure(*program, env={"RAYON_NUM_THREADS": "1"})
        name = f"peer: {tool}{size.cut * (tool != 'rustscenic')}"
        yield [name, *cells(line), *cells(None), aupr(paths[-1], study.gold)]


def outputs(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    files = simulated(size, folder, seed)[1]
    edges, gold, page = folder / "edges.tsv", files["gold"], folder / "report.html"
    network = rg.infer(
        files["expression"], regulators=files["regulators"], prior=files["prior"], threads=1
    )
    for kind in FORMATS:
        call = from_python(folder, network, "write", folder / "out", kind, threads=1)
        yield [f"write {len(network):,} edges as {kind}", *cells(None), *cells(call), ""]
    network.write(edges)
    yield ["score", *both(folder, "score", edges, None, gold=gold), ""]
    yield ["suggest", *both(folder, "suggest", edges, "next.tsv"), ""]
    line = command("report", edges, "--gold", gold, "-o", page)
    call = from_python(folder, None, "report", edges, page, gold=gold)
    yield ["report", *cells(line), *cells(call), ""]


def activities(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    genes = max(size.genes, 20 * size.regulators)
    data = planted_response(genes, regulators=size.regulators, seed=seed).data
    files = data.write(folder / "activities")
    given: dict[str, Any] = {"samples": files["samples"], "prior": files["prior"]}
    for name, options in {"": given, ", between": given | {"between": "wildtype,mutant"}}.items():
        timed = both(folder, "activity", files["expression"], "out.tsv", **options)
        yield [f"activity of {genes:,} genes{name}", *timed, ""]
    if not find_spec("anndata"):
        return
    from anndata import AnnData
    from scipy import sparse

    # Each cell is a shallow draw from one sample, with about a tenth of its genes detected.
    rng, levels = np.random.default_rng(seed), 2 ** data.expression.to_numpy().T
    share = size.cells // len(levels)
    counts = [
        sparse.csr_matrix(rng.poisson(0.1 * row / row.mean(), (share, genes)), dtype=np.float32)
        for row in levels
    ]
    adata, stored = AnnData(sparse.vstack(counts)), folder / "cells.h5ad"
    adata.var_names = list(data.expression.index)
    adata.write_h5ad(stored)
    line = command("activity", stored, "--prior", files["prior"], "-o", folder / "out.h5ad")
    call = from_python(folder, None, "annotate", adata, files["prior"])
    yield [f"annotate {adata.n_obs:,} cells", *cells(line), *cells(call), ""]


def models(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    saved, scratch = folder / "model.json", folder / "out"
    for method in ("iregard", "regard", "stepwise"):
        genes = size.modelled if method == "stepwise" else size.evolved
        study = power_law_series(power_law_network(genes, seed=seed), noise=0.02, seed=seed)
        table, options = study.write(folder)["expression"], {"method": method, "threads": 1}
        line = command("fit", table, "-o", saved, *flags(options))
        call = from_python(folder, None, "fit", table, **options)
        found = rg.score(rg.SSystem.load(saved).edges, study.gold).aupr
        yield [f"fit {genes} genes by {method}", *cells(line), *cells(call), found]

    model = rg.SSystem.load(saved)
    line = command("simulate", saved, "--knockout", model.genes[0], "-o", scratch)
    call = from_python(folder, model, "simulate", knockout=[model.genes[0]])
    yield ["simulate", *cells(line), *cells(call), ""]
    line = command("simulate", saved, "--screen", "all", "--threads", 1, "-o", scratch)
    yield ["screen", *cells(line), *cells(from_python(folder, model, "screen", threads=1)), ""]
    line = command("export", saved, "-o", scratch)
    yield ["export", *cells(line), *cells(from_python(folder, model, "export", scratch)), ""]


PARTS = {part.__name__: part for part in (inference, boosting, peers, outputs, activities, models)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--size", choices=SIZES, action="append")
    parser.add_argument("--seed", type=int, default=7919, help="another seed gives other studies")
    parser.add_argument("--call", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    if arguments.call:
        python_call(arguments.call)
        sys.exit()
    print(f"regulode --help: {command('--help').cpu_seconds:.2f} s")
    for name in arguments.size or SIZES:
        header = [name, "Command, s", "MiB", "Python, s", "MiB", "AUPR"]
        with TemporaryDirectory() as folder:
            given = SIZES[name], Path(folder), arguments.seed
            parts = (PARTS[part](*given) for part in arguments.part or PARTS)
            print_table(header, (row for part in parts for row in part))


if __name__ == "__main__":
    main()
