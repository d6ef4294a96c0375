"""Tells the user what the method learned, and what the data could not decide."""

import numpy as np

from regulode.methods.fused.rounds import Problem, Round
from regulode.methods.fused.rows import INSTANT_LAG
from regulode.notes import note
from regulode.study import Question
from regulode.types import Floats, Indices

GROUPS_SHOWN, MEMBERS_SHOWN = 5, 6


def tell_findings(
    question: Question,
    problem: Problem,
    last: Round,
    doubt: float,
    groups: list[Indices],
) -> None:
    """One note for each thing that bears on how the list should be read."""
    study, rows = question.study, problem.rows
    if rows.blindness(last.lag) > 0.5:
        lack = "no lag that the samples can show" if rows.courses else "no time course"
        note(f"With {lack} and few or no perturbed genes, directions are weakly supported.")
    elif rows.courses and last.lag > INSTANT_LAG:
        lag = float(f"{last.lag * rows.time_step:.2g}")
        note(f"Regulators act with a lag of about {lag:g} {study.time_unit or 'time units'}.")
    if doubt > 0.5:
        note("A few regulators explain most targets poorly, so co-expression has more weight.")
    if len(problem.prior_edges):
        factor = np.exp(last.trust[1])
        verdict = "support" if factor >= 2 else "give little support to"
        note(f"The data {verdict} the prior: its edges get {factor:.1f} times the usual odds.")
    if groups:
        names = [
            sorted(study.genes[gene] for gene in question.regulators[group]) for group in groups
        ]
        shown = [
            f"{number}: "
            + ", ".join(genes[:MEMBERS_SHOWN] + ["..."] * (len(genes) > MEMBERS_SHOWN))
            for number, genes in enumerate(names[:GROUPS_SHOWN], start=1)
        ]
        note(
            "Regulators that the data cannot tell apart share their probability, and a number in "
            f"the column 'group' ({len(groups):,} in all). {'; '.join(shown)}"
        )


def tell_support(probability: Floats, strongest: Floats) -> None:
    """`strongest` holds each target's highest probability, whichever way that edge runs."""
    # Chance alone lifts an edge above a half for about one target in a hundred.
    if np.mean(strongest > 0.5) > 0.05 or strongest.max() > 0.8:
        note(f"Edges with a probability above 0.5: {np.count_nonzero(probability > 0.5):,}.")
    else:
        note(
            "The data support no single edge beyond chance: the highest probability is "
            f"{probability.max():.2f}. More conditions, knockouts or fewer regulators would help."
        )
