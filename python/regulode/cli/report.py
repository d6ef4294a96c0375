"""``regulode report``."""

from typing import Any

import click

from regulode.cli.score import judging_options
from regulode.notes import note


@click.command()
@click.argument("edges")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where the HTML file goes.")
@click.option("--model", metavar="FILE", help="Add this model's fit and predicted knockouts.")
@click.option("--gold", metavar="FILE", help="Add the accuracy against these true edges.")
@judging_options
def report(**options: Any) -> None:
    """Make one HTML file on a list of edges, which works offline."""
    from regulode import reporting

    note(f"Wrote {reporting.report(**options)}. Open it in a browser.")
