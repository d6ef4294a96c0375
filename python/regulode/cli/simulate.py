"""``regulode simulate``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from regulode.cli.running import Command
from regulode.errors import InputError
from regulode.io.atomic import check_output
from regulode.notes import note

if TYPE_CHECKING:
    from regulode.api.saved_model import SSystem
    from regulode.model.scenario import Start


def _perturbation(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, multiple=True, help=text)


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option("-o", "--output", required=True, metavar="FILE", help="A TSV, or a CSV by its name.")
@_perturbation("--knockout", "A,B", "Genes that are absent.")
@_perturbation("--knockdown", "A,B=0.2", "Genes whose production is halved, or as given.")
@_perturbation("--overexpress", "A,B=5", "Genes whose production is doubled, or as given.")
@click.option("--course", metavar="NAME", help="Take the start and treatment of this course.")
@click.option(
    "--start",
    metavar="steady|FILE",
    help="The unperturbed steady state, or the last row of a table with genes as its header. "
    "Default: the mean of the first time points.",
)
@click.option("--steady-state", is_flag=True, help="Write the state at which the model rests.")
@click.option("--until", type=float, metavar="T", help="Default: as long as the longest course.")
@click.option("--points", type=int, help="Rows of a trajectory. Default: 101.")
@click.option("--bands", metavar="FILE", help="Also write bands, from fit --resamples.")
@click.option("--level", type=float, help="The share of refits within a band. Default: 0.9.")
@click.option("--screen", metavar="A,B|all", help="Rank every knockout by its effect on these.")
@click.option("--threads", type=click.IntRange(1), help="Of a screen. Default: all cores.")
def simulate(
    model_file: str,
    output: str,
    bands: str | None,
    level: float | None,
    screen: str | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Predict a trajectory, a steady state or a knockout screen from MODEL."""
    for path in filter(None, (output, bands)):
        check_output(path, model_file, options["start"])
    if bands and Path(bands).resolve() == Path(output).resolve():
        raise InputError(f"--bands and -o are both {output}. Give each its own file.")
    if level is not None and not bands:
        raise InputError("--level is the width of --bands. Give --bands FILE too.")
    from regulode.api.saved_model import SSystem
    from regulode.io.writers import write_table
    from regulode.model.predict import LEVEL, remarks
    from regulode.model.scenario import listed

    model = SSystem.load(model_file)
    for name in ("knockout", "knockdown", "overexpress"):
        options[name] = [
            gene for each in options[name] for gene in listed(each, model.genes)
        ] or None
    options["start"] = _start(options["start"], model)
    given = {name: value for name, value in options.items() if value is not None}
    if screen is not None:
        given.pop("steady_state")
        if unused := sorted({"until", "points"} & given.keys()) + ["bands"] * bool(bands):
            raise InputError(f"A screen compares steady states, and takes no --{unused[0]}.")
        everything = screen == "all" and screen not in model.genes
        tables = {output: model.screen(() if everything else screen, threads=threads, **given)}
    else:
        tables = {output: model.simulate(**given)}
        if bands:
            tables[bands] = model.bands(**given, level=LEVEL if level is None else level)
    for line in remarks(model, tables[output], screen is not None):
        note(line)
    for path, table in tables.items():
        write_table(table, path)
        note(f"Wrote {path}.")


def _start(text: str | None, model: "SSystem") -> "Start":
    from regulode.io.models.states import read_state
    from regulode.model.scenario import STEADY

    return text if text in (None, STEADY) else read_state(str(text), model.genes)
