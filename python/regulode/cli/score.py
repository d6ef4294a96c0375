"""``regulode score``."""

import json
from typing import Any

import click

from regulode.cli.running import Command

_AXIS = click.Choice(["rows", "columns"])


def judging_options(command: Command) -> Command:
    """Add the options that say how to read the edges and the gold standard."""
    options = [
        click.option("--all-pairs", is_flag=True, help="Judge all pairs of the gold's genes."),
        click.option("--regulators-in", type=_AXIS, help="If EDGES is a matrix. Default: columns."),
        click.option("--gold-regulators-in", type=_AXIS, help="The same for the gold standard."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("edges")
@click.option("--gold", metavar="FILE", required=True, help="The true edges: a list or a matrix.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option(
    "--rule",
    type=click.Choice(["average-precision", "dream"]),
    help="Default: average-precision. By DREAM's rule, only the order of the lines counts.",
)
@click.option("--top", type=click.IntRange(0), help="Take Sn, Sp, precision and F at N pairs.")
@click.option("--cutoff", type=float, help="Or take them at this score.")
@judging_options
def score(as_json: bool, **options: Any) -> None:
    """Judge any tool's ranked edges against a known network."""
    from regulode import scoring

    scores = scoring.score(**{name: value for name, value in options.items() if value is not None})
    click.echo(json.dumps(dict(scores), indent=2) if as_json else scores)
