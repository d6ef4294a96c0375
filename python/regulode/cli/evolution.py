"""The options of iREGARD and REGARD, which `infer` and `fit` share."""

import click

from regulode.cli.running import Command

_OPTIONS = {
    "--runs": (int, "independent searches, which give each edge a frequency."),
    "--mutation": (float, "F of differential evolution."),
    "--crossover": (float, "CR of differential evolution."),
    "--population": (int, "candidates in each generation."),
    "--generations": (int, "generations of the main search."),
    "--refinement-generations": (int, "generations of pruning and refitting."),
    "--adapt-every": (int, "generations between updates of the in-degree bounds (L)."),
    "--threshold": (float, "smaller kinetic orders count as zero (psi)."),
    "--max-in-degree": (int, "most regulators of a gene (I)."),
    "--balanced-start/--no-balanced-start": (bool, "start the search near a steady state."),
    "--sparse-trials/--no-sparse-trials": (bool, "zero the orders that are too small or many."),
    "--restarts/--no-restarts": (bool, "start a new population when one has converged."),
    "--max-rate": (float, "bound on the rescaled rates."),
    "--max-order": (float, "bound on the size of kinetic orders."),
    "--steps": (int, "RK4 steps between samples."),
}


def evolution_options(command: Command) -> Command:
    """Add the fields of `regulode.methods.iregard.IregardOptions`, each None unless given."""
    for flag, (kind, text) in reversed(_OPTIONS.items()):
        option = click.option(flag, type=kind, default=None, help=f"iregard, regard: {text}")
        command = option(command)
    return command
