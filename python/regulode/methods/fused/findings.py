"""What expression showed and how far it can be believed: as numbers, and as notes made of them."""

from collections.abc import Iterator

import numpy as np

from regulode.methods.fused.dynamics.self_test import WORTHWHILE, SelfTest
from regulode.methods.fused.numbers import expit
from regulode.methods.fused.rows import INSTANT_LAG, Rows
from regulode.methods.fused.weighing import Weighing
from regulode.methods.tables import Numbers
from regulode.study import Question
from regulode.types import Floats, Indices

GROUPS_SHOWN, MEMBERS_SHOWN = 5, 6


def findings_of(question: Question, rows: Rows, lag: float, groups: list[Indices]) -> Numbers:
    """`lag` is in median gaps. It is reported in the study's unit, if the samples can show it."""
    study, visible = question.study, bool(rows.courses) and lag > INSTANT_LAG
    return {
        "courses": len(rows.courses),
        "lag": float(f"{lag * rows.time_step:.2g}") if visible else None,
        "time_unit": study.time_unit,
        "undirected": round(rows.undirected(lag), 3),
        "groups": [
            sorted(study.genes[gene] for gene in question.regulators[group]) for group in groups
        ],
    }


def validation_of(test: SelfTest, weighing: Weighing, odds: Floats) -> Numbers:
    """The self-test's measurements, the weights that follow, and what expression alone supports."""
    return {
        "dynamics_trust": round(weighing.trust, 3),
        "dynamics_weight": round(weighing.weight, 3),
        "tested_targets": test.targets,
        "decoys": test.decoys,
        "regulator_wins": round(test.regulator_wins, 1),
        "decoy_wins": round(test.decoy_wins, 1),
        "false_share": round(test.false_share, 3),
        "hidden_causes": round(test.hidden_causes, 2),
        "likely_by_expression": int(np.count_nonzero(odds > 0)),
        "highest_by_expression": round(float(expit(odds.max())), 3),
    }


def verdict_notes(validation: Numbers) -> Iterator[str]:
    """Whether expression supports any edge. It is for a run that has no prior."""
    likely, highest = validation["likely_by_expression"], validation["highest_by_expression"]
    if likely:
        yield f"Edges with a probability above 0.5: {likely:,}."
    else:
        yield (
            f"The data support no single edge: the highest probability is {highest:.2f}, so read "
            "the list as a ranking of leads. A prior network of known targets would help most, "
            "and then more conditions, knockouts or a shorter list of regulators."
        )


def expression_notes(findings: Numbers, validation: Numbers) -> Iterator[str]:
    """One note for each thing that bears on how the evidence of expression should be read."""
    trusted, real = validation["dynamics_trust"] >= 0.5, validation["regulator_wins"]
    decoys = validation["decoy_wins"]
    outcome = "The regression passed" if trusted else "The regression did not pass"
    wins = (
        f"regulators won {real:.0f} confident edges, and as many decoys won {decoys:.0f}"
        if trusted or real >= 5
        else "too few edges stood out to tell regulators from decoys"
    )
    ranking = " Co-expression has more weight." * (validation["dynamics_weight"] < WORTHWHILE)
    yield f"{outcome} its self-test on {validation['tested_targets']:,} genes: {wins}.{ranking}"
    if findings["undirected"] > 0.5:
        lack = "no lag that the samples can show" if findings["courses"] else "no time course"
        yield f"With {lack} and few or no perturbed genes, directions are weakly supported."
    elif findings["lag"] and trusted:
        unit = findings["time_unit"] or "time units"
        yield f"Regulators act with a lag of about {findings['lag']:g} {unit}."
    if groups := findings["groups"]:
        shown = [
            f"{number}: "
            + ", ".join(genes[:MEMBERS_SHOWN] + ["..."] * (len(genes) > MEMBERS_SHOWN))
            for number, genes in enumerate(groups[:GROUPS_SHOWN], start=1)
        ]
        yield (
            "Regulators that the data cannot tell apart share their probability, and a number in "
            f"the column 'group' ({len(groups):,} in all). {'; '.join(shown)}"
        )
