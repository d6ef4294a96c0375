"""`activity`: from a user's data and a prior to the regulators that act."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from regulode import __version__
from regulode.api import reading
from regulode.api.activities.regulon_inputs import PRIOR_OPTIONS, listed, read_regulons, required
from regulode.io.networks.edges import EdgeSource
from regulode.io.tables.genes import GeneList
from regulode.io.tables.parsing import TableSource
from regulode.methods.activity.analysis import FEWEST_TARGETS, analyse
from regulode.methods.activity.result import SIGNIFICANT, Activity, leading
from regulode.notes import note, recorded
from regulode.study.names import counted

_CONDITIONS_NOTED = 6


def activity(
    expression: Any,
    prior: EdgeSource | None = None,
    *,
    samples: TableSource | None = None,
    between: str | Sequence[str] | None = None,
    regulators: GeneList | None = None,
    targets: GeneList | None = None,
    min_targets: int = FEWEST_TARGETS,
    **options: Any,
) -> Activity:
    """Find which regulators act, and when, from the expression of their known targets.

    >>> activity("counts.csv", "collectri.tsv", samples="sheet.csv").summary  # doctest: +SKIP

    Args:
        expression: A `Study`, or anything that `read` takes.
        prior: Known edges, in any form that `infer` takes, or an inferred `Network`.
        samples: The sample sheet, unless the table has a time column.
        between: Two conditions, as a pair or as ``"A,B"``. The result is then B less A.
        regulators: The regulators to report. All of the prior's are fitted, whatever is listed.
        targets: The genes to read activities from; all unless given.
        min_targets: The fewest targets in the study that a regulator must have.
        options: The other options of `read`, and those that say how to read the prior.
    """
    prior = required(prior)
    about_prior = {name: options.pop(name, None) for name in PRIOR_OPTIONS}
    with recorded(expression, prior, samples, regulators, targets, *options.values()) as notes:
        question = reading.ask(expression, samples=samples, targets=targets, **options)
        study, genes = question.study, question.targets
        regulons = read_regulons(prior, study.genes, genes, min_targets, **about_prior)
        shown = listed(regulators, regulons.regulators, "regulator", "those with enough targets")
        tested = regulons.independent_of(study)
        with threadpool_limits(1):
            result = analyse(
                study,
                regulons.regulators,
                regulons.weights,
                genes=genes,
                reported=shown,
                between=between,
                tested=tested,
            )
        for line in _notes(result, tested):
            note(line)
    record = {"version": __version__, "signed": regulons.signed, "tested": tested}
    record["notes"] = list(dict.fromkeys([*study.notes, *notes]))
    return replace(result, record={**result.record, **record})


def _notes(result: Activity, tested: bool) -> list[str]:
    lines, summary = [], result.summary
    if result.record["ratios"]:
        lines.append(
            "The values look like log ratios to time 0, so a course that lacks that time starts "
            "from a ratio of 1."
        )
    if not len(summary):
        return [
            *lines,
            "The samples have no times or conditions to compare, so there are only scores.",
        ]
    untested = summary["condition"][summary["q"].isna()].nunique()
    if not tested:
        lines.append(
            "These regulons may have been inferred from the same samples, so they would vouch for "
            "themselves: there are scores, and no q-values."
        )
    elif untested and summary["condition"].isin(result.scores.index).all():
        return [
            "The samples have no times or conditions, so each is set against the others, with no "
            "q-values. A sample sheet, or a pseudotime for cells, would give them."
        ]
    elif untested:
        lines.append(
            f"No q-values for {counted(untested, 'condition')}: there are no replicates, and too "
            "few times, to measure the error by."
        )
    # Where there are too many to name, courses come first, as they have the most to tell.
    ranked = leading(summary).sort_values("onset", key=pd.isna, kind="stable")
    conditions = pd.unique(ranked["condition"])
    for condition in conditions[:_CONDITIONS_NOTED]:
        lines.append(f"{condition}: {_finding(summary[summary['condition'] == condition])}")
    if (more := len(conditions) - _CONDITIONS_NOTED) > 0:
        lines.append(f"The table has {counted(more, 'more condition')}.")
    return lines


def _finding(rows: pd.DataFrame) -> str:
    """The regulators that pass in one condition, and the strongest if it does not."""

    def named(chosen: pd.DataFrame) -> str:
        return ", ".join(chosen["regulator"] + " " + chosen["direction"])

    if rows["q"].isna().all():
        return f"the strongest are {named(rows.head(3))}."
    found = rows[rows["q"] < SIGNIFICANT]
    count = f"{len(found):,} of {counted(len(rows), 'regulator')} at q < {SIGNIFICANT}"
    count += f", led by {named(found.head(5))}." if len(found) else "."
    if (first := rows["q"].iloc[0]) < SIGNIFICANT:
        return count
    return f"{count} The strongest, {named(rows.head(1))}, has q = {first:.2g}."
