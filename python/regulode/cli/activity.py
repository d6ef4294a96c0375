"""``regulode activity``."""

from pathlib import Path
from typing import Any

import click

from regulode.cli.inputs import input_options
from regulode.errors import InputError
from regulode.io.atomic import check_output
from regulode.io.formats import NOT_TEXT, extension
from regulode.notes import note

_PICTURES = ("png", "pdf", "svg")

_DIGITS = 6


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="Where the table of regulators goes; or an .h5ad, for an annotated copy of the input.",
)
@click.option("--scores", metavar="FILE", help="Also write regulators x samples.")
@click.option("--courses", metavar="FILE", help="Also write the smooth courses, with their bands.")
@click.option("--plot", metavar="FILE", help="Also draw heat maps and courses (.png, .pdf, .svg).")
@click.option("--between", metavar="A,B", help="Compare two conditions: B less A.")
@click.option(
    "--min-targets",
    type=click.IntRange(1),
    metavar="N",
    help="The fewest targets of a regulator. Default: 5.",
)
@input_options
def activity(
    output: str, scores: str | None, courses: str | None, plot: str | None, **options: Any
) -> None:
    """Find which regulators act in EXPRESSION, and when, from their targets in --prior.

    \b
    regulode activity counts.csv --samples sheet.csv --prior known.tsv -o out.tsv

    Here --regulators are those to report, and --targets the genes to read activities from.
    """
    source = options.pop("expression")
    options = {name: value for name, value in options.items() if value is not None}
    copied = extension(output) == extension(source) == "h5ad"
    _check([output, scores, courses], plot, copied, [source, *options.values()])
    from regulode.api.activities import in_cells, in_samples
    from regulode.io.activity_files import write_annotated
    from regulode.io.writers import write_table

    prior = options.pop("prior", None)
    if copied:
        table, record, result = in_cells.annotation(source, prior, **options)
        if result is None and (courses or plot):
            raise InputError("Courses need an order of the cells. Give --pseudotime or --samples.")
        slots = {f"obsm/{in_cells.SCORES_KEY}": table, f"uns/{in_cells.RECORD_KEY}": record}
        write_annotated(source, output, slots)
    else:
        result = in_samples.activity(source, prior, **options)
        table = result.scores
        if not len(result.summary) and not scores:
            raise InputError(
                "There is nothing to compare. Give --samples or --pseudotime; or, for each "
                "sample's activities, --scores FILE, or -o FILE.h5ad if the input is one."
            )
        write_table(result.summary, output, _DIGITS)
    if scores:
        write_table(
            table.T.rename_axis("regulator").reset_index(allow_duplicates=True), scores, _DIGITS
        )
    if result and courses:
        write_table(result.courses, courses, _DIGITS)
    if result and plot:
        from regulode.plot.activity_plots import save_overview

        save_overview(result, plot)
    note(f"Wrote {', '.join(filter(None, [output, scores, courses, plot]))}.")


def _check(tables: list[str | None], plot: str | None, copied: bool, inputs: list[object]) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace each other."""
    for path in filter(None, tables[copied:]):
        if extension(path) in NOT_TEXT:
            raise InputError(
                f"Cannot write {path}: end the name in .tsv, .csv or .tsv.gz. Only -o can be an "
                ".h5ad, and only if the input is one."
            )
    if plot and Path(plot).suffix.lower()[1:] not in _PICTURES:
        raise InputError(f"Cannot draw {plot}: end the name in .png, .pdf or .svg.")
    paths = list(filter(None, [*tables, plot]))
    for number, path in enumerate(paths):
        check_output(path, *inputs)
        if Path(path).resolve() in [Path(other).resolve() for other in paths[:number]]:
            raise InputError(f"{path} is named for two outputs. Give each its own name.")
