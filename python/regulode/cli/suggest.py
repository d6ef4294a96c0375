"""``regulode suggest``."""

import click

from regulode.io.atomic import check_output
from regulode.notes import note


@click.command()
@click.argument("edges")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where the genes go.")
@click.option("--top", type=click.IntRange(1), help="How many genes to choose. Default: 10.")
@click.option("--exclude", metavar="FILE|A,B", help="Genes not to choose, such as essential ones.")
def suggest(edges: str, output: str, top: int | None, exclude: str | None) -> None:
    """Choose the genes to knock out next, from the probabilities in EDGES."""
    check_output(output, edges, exclude)
    from regulode.api import suggesting
    from regulode.io.writers import write_table

    table = suggesting.suggest(edges, top=top, exclude=exclude)
    write_table(table, output)
    first = f" Knock out {table['gene'][0]} first." if len(table) else ""
    note(f"Wrote {len(table):,} of the regulators to {output}.{first}")
