"""The options of every command that runs a method."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def running_options(command: Command) -> Command:
    """Add ``seed``, ``threads``, ``scheduler`` and ``checkpoint``, each None unless given."""
    options = [
        click.option("--seed", type=click.IntRange(0), help="Seed of all random choices."),
        click.option("--threads", type=click.IntRange(1), help="Default: all cores."),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler."),
        click.option("--checkpoint", metavar="DIR", help="Keep finished work here, and resume."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
