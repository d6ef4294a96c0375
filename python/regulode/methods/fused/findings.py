"""Tells the user what the method learned, and what the data could not decide."""

import numpy as np

from regulode.methods.fused.expression import Evidence
from regulode.methods.fused.rows import INSTANT_LAG
from regulode.notes import note
from regulode.study import Question
from regulode.types import Floats

GROUPS_SHOWN, MEMBERS_SHOWN = 5, 6


def tell_findings(question: Question, evidence: Evidence) -> None:
    """One note for each thing that bears on how the list should be read."""
    study, rows, groups = question.study, evidence.rows, evidence.groups
    if evidence.findings["undirected"] > 0.5:
        lack = "no lag that the samples can show" if rows.courses else "no time course"
        note(f"With {lack} and few or no perturbed genes, directions are weakly supported.")
    elif rows.courses and evidence.findings["lag"] > INSTANT_LAG * rows.time_step:
        lag = float(f"{evidence.findings['lag']:.2g}")
        note(f"Regulators act with a lag of about {lag:g} {study.time_unit or 'time units'}.")
    if evidence.validation["dynamics_trust"] < 0.5:
        note("A few regulators explain most targets poorly, so co-expression has more weight.")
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


def tell_support(probability: Floats) -> None:
    """Says whether any edge stands out from chance."""
    strongest = probability.max(axis=1)
    # Chance alone lifts an edge above a half for about one target in a hundred.
    if np.mean(strongest > 0.5) > 0.05 or strongest.max() > 0.8:
        note(f"Edges with a probability above 0.5: {np.count_nonzero(probability > 0.5):,}.")
    else:
        note(
            "The data support no single edge beyond chance: the highest probability is "
            f"{probability.max():.2f}. More conditions, knockouts or fewer regulators would help."
        )
