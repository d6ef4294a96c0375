"""``regulode export``."""

import click

from regulode.io.atomic import check_output
from regulode.notes import note


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where the SBML goes.")
def export(model_file: str, output: str) -> None:
    """Write MODEL as SBML Level 3, for COPASI, Tellurium and the like."""
    check_output(output, model_file)
    from regulode.api.saved_model import SSystem

    SSystem.load(model_file).export(output)
    note(f"Wrote {output}.")
