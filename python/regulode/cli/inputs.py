"""The options of every command that reads a study, and ``regulode inspect``."""

import logging
from typing import Any

import click

from regulode.cli.running import Command
from regulode.notes import logger, recorded

_SCALE = click.Choice(["counts", "linear", "log2", "ln", "log10", "log"])
_AXIS = click.Choice(["rows", "columns"])


def input_options(command: Command) -> Command:
    """Add ``expression`` and the options of `regulode.api.reading.ask`, each None unless given."""

    def file(name: str, text: str) -> Any:
        return click.option(name, metavar="FILE", help=text)

    options = [
        click.argument("expression"),
        file("--samples", "Sample sheet: sample, time, and condition, batch or perturbed."),
        click.option("--time-column", metavar="NAME", help="If its heading is unusual."),
        click.option("--condition-column", metavar="NAMES", help="If their headings are unusual."),
        click.option("--pseudotime", metavar="FILE|COLUMNS", help="One column for each branch."),
        click.option("--bins", type=click.IntRange(2), help="Bins along a branch. Default: 25."),
        click.option("--layer", metavar="NAME", help="Layer of an .h5ad file, or raw."),
        click.option("--scale", type=_SCALE, help="log is log2. Default: found from the values."),
        click.option("--genes-in", type=_AXIS, help="If neither times nor a sheet tell."),
        click.option("--gene-names", metavar="FILE|COLUMN", help="Names for the table's ids."),
        click.option(
            "--duplicates", type=click.Choice(["sum", "mean"]), help="Merge genes of one name."
        ),
        file("--regulators", "Candidate regulators, or names with commas. Default: all genes."),
        file("--targets", "Targets, or names with commas. Default: all genes."),
        file("--knockouts", "Steady states, each with its knocked-out gene."),
        file("--knockdowns", "Steady states, each with its knocked-down gene."),
        file("--wildtype", "Unperturbed steady states."),
        file("--prior", "Known edges, as a list or a matrix."),
        click.option("--prior-regulators-in", type=_AXIS, help="Of a matrix. Default: columns."),
        click.option("--prior-columns", metavar="REGULATOR,TARGET[,WEIGHT]", help="Of a list."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@input_options
def inspect(**inputs: Any) -> None:
    """Say how the input files are understood, and stop."""
    from regulode.api.reading import ask

    # Here the notes are the result, so they go to stdout.
    level = logger.level
    logger.setLevel(logging.WARNING)
    with recorded() as notes:
        try:
            ask(**inputs)
        finally:
            logger.setLevel(level)
            for line in notes:
                click.echo(line)
