"""Times every feature, as a command and from Python, on a small and a large simulated study.

Each figure comes from a new process on one thread. A command's time includes start-up, reading and
writing; Python's is that of the call alone. Peers run on the same files, if they are installed.
"""

import argparse
import logging
import pickle
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import regulode as rg
from harness import Usage, command, measure, print_table
from peers import TOOLS
from regulode.io.formats import FORMATS
from regulode.synthetic import hill_network, time_series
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


SIZES = {"small": Size(60, 60, 6, 12, 12, 8, 60), "large": Size(5000, 400, 8, 12, 150, 24, 20)}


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


def networks(size: Size, folder: Path, seed: int) -> Iterator[Row]:
    truth = hill_network(size.genes, regulators=size.regulators, seed=seed)
    study = time_series(truth, series=size.series, times=size.times, seed=seed)
    files = study.write(folder)
    table, gold, edges, scratch = (
        files["expression"],
        files["gold"],
        folder / "edges.tsv",
        folder / "out",
    )
    few = folder / "targets.txt"
    few.write_text("\n".join(study.expression.columns[2:][: size.slow_targets]))
    cut = f", {size.slow_targets} targets" * (size.slow_targets < size.genes)

    yield [
        "read",
        *cells(command("inspect", table)),
        *cells(from_python(folder, None, "read", table)),
        "",
    ]
    for name, options in {
        "pfbnet, native": {"method": "pfbnet", "engine": "native"},
        f"pfbnet, XGBoost{cut}": {"method": "pfbnet", "targets": few},
        "fused": {},
    }.items():
        options |= {"regulators": files["regulators"], "threads": 1}
        line = command("infer", table, "-o", edges, *flags(options))
        call = from_python(folder, None, "infer", table, **options)
        yield [name, *cells(line), *cells(call), aupr(edges, study.gold)]
    for tool in filter(find_spec, TOOLS):
        program = [Path(__file__).with_name("peers.py"), tool, table, files["regulators"], scratch]
        line = measure(*program, size.slow_targets, env={"RAYON_NUM_THREADS": "1"})
        name = f"peer: {tool}{cut * (tool != 'rustscenic')}"
        yield [name, *cells(line), *cells(None), aupr(scratch, study.gold)]

    quick = {
        "regulators": files["regulators"],
        "method": "pfbnet",
        "engine": "native",
        "trees": 100,
    }
    network = rg.infer(table, **quick)
    for kind in FORMATS:
        line = command(
            "infer", table, "-o", scratch, *flags(quick | {"format": kind, "threads": 1})
        )
        call = from_python(folder, network, "write", scratch, kind)
        yield [f"write {len(network):,} edges as {kind}", *cells(line), *cells(call), ""]
    line = command("score", edges, "--gold", gold)
    yield ["score", *cells(line), *cells(from_python(folder, None, "score", edges, gold)), ""]
    line = command("report", edges, "--gold", gold, "-o", folder / "report.html")
    call = from_python(folder, None, "report", edges, folder / "report.html", gold=gold)
    yield ["report", *cells(line), *cells(call), ""]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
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
            parts = (part(SIZES[name], Path(folder), arguments.seed) for part in (networks, models))
            print_table(header, (row for part in parts for row in part))


if __name__ == "__main__":
    main()
