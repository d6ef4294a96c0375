"""The command line. Commands import their work when they run, so that help is instant."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from regulode import __version__
from regulode.cli.activity import activity
from regulode.cli.demo import demo
from regulode.cli.export import export
from regulode.cli.fit import fit
from regulode.cli.infer import infer
from regulode.cli.inputs import inspect
from regulode.cli.report import report
from regulode.cli.score import score
from regulode.cli.simulate import simulate
from regulode.cli.suggest import suggest
from regulode.errors import InputError, RunError
from regulode.notes import logger


class _Commands(click.Group):
    """Shows the errors that users are meant to read as one message, with no traceback."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Click would sort them by name, and cut their sentences short."""
        rows = [(name, each.get_short_help_str(200)) for name, each in self.commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, RunError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except MemoryError:
            click.echo("Error: The run ran out of memory. Use fewer genes or regulators.", err=True)
            ctx.exit(1)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="regulode")
@click.option("-q", "--quiet", is_flag=True, help="Print no notes and no progress.")
def main(quiet: bool) -> None:
    """Find active regulators, gene networks and ODE models in expression time courses."""
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


def run() -> None:
    """The program: `main`, in a process that is ours to tune."""
    # The runner owns the threads. Without this, loading NumPy starts one more for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the imported modules for garbage, as they load and at exit, slows every short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A console that lacks a letter, such as the delta of a deletion, shows its escape instead.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    main(prog_name="regulode")


# In the order in which a study uses them.
for _command in (inspect, activity, infer, suggest, report, score, fit, simulate, export, demo):
    main.add_command(_command)
