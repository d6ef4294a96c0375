"""``regulode fit``."""

from collections.abc import Callable
from typing import Any

import click

from regulode.cli.evolution import evolution_options
from regulode.cli.inputs import input_options
from regulode.cli.running import Command, running_options
from regulode.io.atomic import check_output
from regulode.methods import DEFAULT_FIT_METHOD, FIT_METHODS
from regulode.notes import note


def _switch(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(f"--{name}/--no-{name}", default=None, help=f"stepwise: {text}")


@click.command()
@input_options
@click.option("-o", "--output", required=True, metavar="FILE", help="Where the model goes (JSON).")
@click.option(
    "--method", type=click.Choice(FIT_METHODS), default=DEFAULT_FIT_METHOD, show_default=True
)
@click.option("--edges", metavar="FILE", help="The edges that the model may use. Signs are kept.")
@click.option("--genes", metavar="FILE|A,B", help="The genes to model. Default: all.")
@click.option("--candidates", type=int, help="Best-ranked regulators tried per gene. Default: 20.")
@click.option("--hold-out", metavar="NAMES", help="Courses, conditions or knockouts to predict.")
@click.option(
    "--validate/--no-validate", default=None, help="Test each gene on unseen data. Default: on."
)
@click.option("--resamples", type=int, help="Refits to keep, for simulate --bands. Try 30.")
@running_options
@click.option("--max-regulators", type=int, help="stepwise: most regulators of a gene.")
@click.option("--min-order", type=float, help="stepwise: smaller kinetic orders count as zero.")
@click.option("--penalty", type=float, help="stepwise: above 1 for fewer edges, below for more.")
@click.option("--rounds", type=int, help="stepwise: rounds of the search.")
@_switch("saturation", "allow a basal level and a ceiling of production.")
@_switch("stimuli", "let treatments act on genes directly.")
@_switch("self-regulation", "let a gene regulate itself where the data needs it.")
@_switch("refine", "end by fitting all genes together.")
@evolution_options
def fit(output: str, **options: Any) -> None:
    """Fit a differential equation to each gene of the table EXPRESSION."""
    check_output(output, *options.values())
    from regulode.api import fitting

    model = fitting.fit(**options)
    model.save(output)
    note(repr(model))
    note(f"Wrote the model to {output}.")
