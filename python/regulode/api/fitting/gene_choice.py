"""Which genes a model has, and which of the given edges lie among them."""

from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.networks.edges import EdgeList
from regulode.io.tables.genes import GeneList, choose_column, read_gene_columns
from regulode.model.scenario import positions
from regulode.notes import note
from regulode.study import Question
from regulode.study.names import match_names, some
from regulode.types import Flags, Floats, Indices

MOST_GENES = 3000
"""model.json holds two full matrices of orders."""


def choose_genes(
    question: Question, genes: GeneList | None, edges: EdgeList | None
) -> tuple[Question, Indices]:
    """Cut the question to ``genes``, or else to its targets and their possible regulators.

    The columns of the study that remain come with it.
    """
    study = question.study
    if genes is not None:
        source, columns = read_gene_columns(genes, "--genes")
        if not (names := choose_column(columns, study.genes)):
            raise InputError(f"{source} names no gene. List one on each line, or use commas.")
        remark = " Constant and nearly empty genes are not in the study."
        kept = np.unique(positions(names, study.genes, "study", remark))
    else:
        kept = np.union1d(question.regulators, question.targets)
        if edges is not None and (len(kept) > MOST_GENES or len(question.targets) < len(kept)):
            regulators, targets, _ = usable_edges(question, edges)
            named = targets if len(question.targets) > MOST_GENES else question.targets
            kept = np.union1d(regulators, named)
    if len(kept) > MOST_GENES:
        raise InputError(
            f"A model can have {MOST_GENES:,} genes, and this one would have {len(kept):,}. Pick a "
            "core with --genes, such as the top regulators from `regulode infer` and their targets."
        )
    if len(kept) == len(study.genes):
        return question, kept
    note(f"The model has {len(kept):,} of the study's {len(study.genes):,} genes.")
    sources, sinks = np.isin(question.regulators, kept), np.isin(question.targets, kept)
    if not (sources.any() and sinks.any()):
        role = "--targets" if sources.any() else "--regulators"
        raise InputError(f"None of --genes is among {role}. Add some, or leave {role} out.")
    cut = Question(
        replace(study, genes=tuple(study.genes[i] for i in kept), values=study.values[:, kept]),
        np.searchsorted(kept, question.regulators[sources]),
        np.searchsorted(kept, question.targets[sinks]),
        None if question.prior is None else question.prior.among(kept),
    )
    return cut, kept


def edge_weights(edges: EdgeList) -> Floats:
    """Return the size of each edge's weight, or 1 if the list has none."""
    return np.ones(len(edges)) if edges.weight is None else abs(edges.weight)


def usable_edges(question: Question, edges: EdgeList) -> tuple[Indices, Indices, Flags]:
    """Find the edges from the question's regulators to its targets, with their columns."""
    genes = question.study.genes
    columns = match_names(edges.genes, genes)
    if len(edges) and (columns < 0).all():
        raise InputError(
            f"No gene of {edges.source} is in the model. It has {some(edges.genes)}, and the model "
            f"has {some(genes)}. Use the same names in both."
        )
    regulators, targets = columns[edges.regulator], columns[edges.target]
    usable = np.isin(regulators, question.regulators) & np.isin(targets, question.targets)
    usable &= edge_weights(edges) > 0
    return regulators[usable], targets[usable], usable
