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
        click.option("--time-column", metavar="NAME", help="The column of times, or none."),
        click.option("--time-order", metavar="A,B,C", help="Named stages, from first to last."),
        click.option("--condition-column", metavar="NAMES", help="Columns of conditions, or none."),
        click.option("--value-column", metavar="NAME", help="If there are several kinds of value."),
        click.option("--pseudotime", metavar="FILE|COLUMNS", help="One column for each branch."),
        click.option("--bins", type=click.IntRange(2), help="Bins along a branch. Default: 25."),
        click.option("--layer", metavar="NAME", help="Layer of an .h5ad file, or raw."),
        click.option("--scale", type=_SCALE, help="log is log2. Default: found from the values."),
        click.option("--genes-in", type=_AXIS, help="If neither times nor a sheet tell."),
        click.option("--gene-names", metavar="FILE|COLUMN", help="Names for the table's ids."),
        click.option(
            "--duplicates", type=click.Choice(["sum", "mean"]), help="Merge genes of one name."
        ),
        file(
            "--regulators",
            "A list, or names with commas. Default: all genes, or the prior's.",
        ),
        file("--targets", "Targets, or names with commas. Default: all genes."),
        file("--knockouts", "Steady states, each with its knocked-out gene."),
        file("--knockdowns", "Steady states, each with its knocked-down gene."),
        file("--wildtype", "Unperturbed steady states."),
        file("--prior", "Known edges, such as CollecTRI, as a list or a matrix."),
        click.option(
            "--prior-regulators-in",
            type=_AXIS,
            help="If the prior is a matrix. Default: columns.",
        ),
        click.option(
            "--prior-columns",
            metavar="REGULATOR,TARGET[,WEIGHT]",
            help="The headings to read in the prior.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@input_options
@click.option("-o", "--output", metavar="FILE", help="Write the design as a sheet to correct.")
def inspect(output: str | None, **inputs: Any) -> None:
    """Say how the input files are understood, and what the study can support."""
    from regulode.api.reading import ask
    from regulode.io.atomic import check_output
    from regulode.study.describe import prospects

    if output is not None:
        check_output(output, *inputs.values())
    # Here the notes are the result, so they go to stdout.
    level = logger.level
    logger.setLevel(logging.WARNING)
    with recorded() as notes:
        try:
            notes += prospects(ask(**inputs, draft=output, unmeasured=True))
        finally:
            logger.setLevel(level)
            for line in notes:
                click.echo(line)
