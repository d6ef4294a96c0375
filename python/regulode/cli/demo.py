"""``regulode demo``."""

import json
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import cast

import click

from regulode.errors import InputError
from regulode.io.atomic import atomic_write
from regulode.io.records import fingerprint_of
from regulode.notes import note

GENES, REGULATORS, CONDITIONS, SEED = 200, 10, 6, 171
KNOCKOUTS = ("G5", "G23")
"""Two regulators of the network that `SEED` draws."""
TIMES = (0, 0.5, 1, 2, 3, 4, 6, 8)

_DATA = "expression.tsv --samples samples.tsv --knockouts knockouts.tsv --wildtype wildtype.tsv"
_STEPS = {
    "Find which regulators act, and when": "activity expression.tsv --samples samples.tsv "
    "--prior prior.tsv -o regulators.tsv --plot regulators.png",
    "Find what differs between two conditions": "activity expression.tsv --samples samples.tsv "
    "--prior prior.tsv --between C1,C2 -o differences.tsv",
    "Rank who regulates whom": f"infer {_DATA} --regulators regulators.txt "
    "--prior prior.tsv -o edges.tsv",
    "Judge the list against the network that made the data": "score edges.tsv --gold gold.tsv",
    "Fit a dynamic model of some of the genes": f"fit {_DATA} --edges edges.tsv "
    "--genes modelled.txt --resamples 10 -o model.json",
    "Predict a double knockout": "simulate model.json --knockout {0},{1} -o double.tsv",
    "Export the model as SBML": "export model.json -o model.xml",
    "Make a report": "report edges.tsv --model model.json --gold gold.tsv -o report.html",
}
_FILES = (
    *("expression.tsv", "samples.tsv", "knockouts.tsv", "wildtype.tsv", "regulators.txt"),
    *("prior.tsv", "regulators.tsv", "regulators.png", "differences.tsv", "modelled.txt"),
    *("gold.tsv", "edges.tsv", "edges.tsv.run.json", "report.html"),
    *("model.json", "double.tsv", "model.xml"),
)
_MANIFEST = ".regulode-demo.json"
"""The checksums of the files that a demo wrote, which the next one may therefore replace."""


@click.command()
@click.argument("folder", metavar="[DIR]", default="regulode-demo", type=click.Path(path_type=Path))
@click.pass_context
def demo(context: click.Context, folder: Path) -> None:
    """Simulate a small study in DIR (regulode-demo), and run every step on it."""
    _protect(folder)
    from regulode.synthetic import bulk_study, hill_network, imperfect_prior

    network = hill_network(
        GENES, regulators=REGULATORS, topology="uniform", in_degree=1.3, signalled=0.3, seed=SEED
    )
    data = bulk_study(
        network, conditions=CONDITIONS, times=TIMES, stimulated=0.2, knockouts=KNOCKOUTS
    )
    data = replace(data, prior=imperfect_prior(network.gold, network.genes))
    try:
        data.write(folder)
        targets = network.gold.groupby("regulator")["target"].head(2)
        with atomic_write(folder / "modelled.txt") as file:
            file.write(
                "".join(f"{gene}\n" for gene in sorted({*data.regulators, *targets})).encode()
            )
        note(
            f"Simulated RNA-seq of {GENES} genes in {folder}, with a prior that lists some of the "
            "true edges and some wrong ones. Each step below is run from there."
        )
        with chdir(folder):
            for title, line in _STEPS.items():
                _run(context, title, line.format(*KNOCKOUTS))
    finally:
        if written := _fingerprints(folder):
            with atomic_write(folder / _MANIFEST) as file:
                file.write(json.dumps(written).encode())
    note(f"\nThe report is at {(folder / 'report.html').resolve().as_uri()}")


def _run(context: click.Context, title: str, line: str) -> None:
    note(f"\n# {title}\n$ regulode {line}")
    name, *arguments = line.split()
    command = cast(click.Group, context.find_root().command).commands[name]
    with command.make_context(name, arguments, context) as step:
        command.invoke(step)


def _fingerprints(folder: Path) -> dict[str, dict[str, int]]:
    return {name: fingerprint_of(folder / name) for name in _FILES if (folder / name).is_file()}


def _protect(folder: Path) -> None:
    """Refuse to replace a file that is the user's own, or that they have changed."""
    try:
        written = dict(json.loads((folder / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        written = {}
    if own := [name for name, found in _fingerprints(folder).items() if written.get(name) != found]:
        raise InputError(
            f"The demo would replace {folder / own[0]}, which it did not write or which has "
            "changed since. Give it another folder: regulode demo DIR"
        )
