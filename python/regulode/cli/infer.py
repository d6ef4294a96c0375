"""``regulode infer``."""

from typing import Any

import click

from regulode.cli.evolution import evolution_options
from regulode.cli.inputs import input_options
from regulode.cli.running import running_options
from regulode.io.atomic import check_output
from regulode.io.formats import FORMATS, choose_format
from regulode.methods import DEFAULT_METHOD, METHODS
from regulode.notes import note


def _count_or_all(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


@click.command()
@input_options
@click.option("-o", "--output", required=True, metavar="FILE", help="Where the edges go.")
@click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: by the name.")
@click.option("--top", type=_count_or_all, metavar="N|all", help="Default: the best 1,000,000.")
@click.option("--fdr", type=float, help="Cut the list at this false discovery rate (fused).")
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@click.option(
    "--engine",
    type=click.Choice(["xgboost", "native"]),
    help="pfbnet: who boosts. Default: xgboost.",
)
@running_options
@click.option("--effort", type=float, help="fused: a factor on the length of its chains.")
@click.option("--weighting", type=click.Choice(["paper", "authors"]), help="pfbnet: of counts.")
@click.option("--lags", type=int, help="pfbnet: k, the earlier points to accumulate.")
@click.option("--decay", type=float, help="pfbnet: the weight of each point against the next.")
@click.option("--trees", type=int, help="pfbnet: trees for each target.")
@click.option("--max-depth", type=int, help="pfbnet: the depth of a tree.")
@click.option("--min-child-weight", type=float, help="pfbnet: the fewest samples in a leaf.")
@click.option("--subsample", type=float, help="pfbnet: the share of samples for each tree.")
@click.option("--colsample-bytree", type=float, help="pfbnet: the share of regulators likewise.")
@click.option("--eta", type=float, help="pfbnet: the learning rate.")
@click.option("--gamma", type=float, help="pfbnet: the least gain of a split.")
@click.option("--reg-lambda", type=float, help="pfbnet: the L2 penalty on leaves.")
@click.option("--prior-factor", type=float, help="pfbnet: the factor for edges of --prior.")
@evolution_options
def infer(output: str, file_format: str | None, **options: Any) -> None:
    """Rank who regulates whom, from the table EXPRESSION.

    \b
    regulode infer counts.csv --samples sheet.csv --prior known.tsv -o edges.tsv

    On real studies a prior matters more than any other input. Without one, give --regulators.
    """
    check_output(output, *options.values())
    choose_format(output, file_format)
    from regulode.api import inferring

    network = inferring.infer(**options)
    network.write(output, file_format, threads=options["threads"])
    note(f"Wrote {len(network):,} edges to {output}.")
