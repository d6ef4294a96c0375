"""Which genes a model has, and which regulators each may choose from."""

from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.networks.edges import EdgeList
from regulode.io.tables.genes import GeneList, choose_column, read_gene_columns
from regulode.model.scenario import positions
from regulode.notes import note
from regulode.parallel import Runner
from regulode.study import Question
from regulode.study.names import counted, match_names, some
from regulode.types import Flags, Floats, Indices

MOST_GENES = 3000
"""model.json holds two full matrices of orders."""
CANDIDATES = 20
ALL_PAIRS_UP_TO = 50
"""With more candidate regulators than this, `infer` makes a shortlist."""
_USUAL_REGULATORS = 2.0
"""Of a gene. Candidates that nothing ranks share this many."""
_LISTED = 0.9
"""The most that being on a list says for an edge."""
_ODDS_PER_SQUARED_RANK = 0.1
"""Against an edge, from its rank among those of its target."""


def choose_genes(
    question: Question, genes: GeneList | None, edges: EdgeList | None
) -> tuple[Question, Indices]:
    """The question cut to ``genes``, or else to its targets and their possible regulators, with
    the columns of the study that remain."""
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
            regulators, targets, _ = _usable(question, edges)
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


def given_candidates(question: Question, edges: EdgeList | None, most: int) -> Floats | None:
    """Each edge's prior probability, ``[target][regulator]``, and 0 for one that is not tried.

    None if there are too many pairs to try them all.
    """
    if edges is not None:
        regulators, targets, usable = _usable(question, edges)
        stated = _probabilities(edges)
        weights = _weights(edges) if stated is None else stated
        chances = _chances(
            question, (targets, regulators), weights[usable], most, stated is not None
        )
        note(f"Candidates: {counted(int(np.count_nonzero(chances)), 'edge')} from {edges.source}.")
        return chances
    if len(question.regulators) > ALL_PAIRS_UP_TO:
        return None
    if question.prior is not None:
        note("With so few genes every edge is tried, and --prior is not used. See --edges.")
    pairs = np.ix_(question.targets, question.regulators)
    return _chances(question, pairs, np.ones(1), most, are_probabilities=False)


def inferred_candidates(question: Question, most: int, runner: Runner, seed: int) -> Floats:
    """The same, from the probabilities of the method fused."""
    from regulode.methods import fused

    note(f"Ranking the edges with fused, to try the best {most} regulators of each gene.")
    found = fused.infer(question, fused.Options(), runner, seed).tables["probability"]
    pairs = np.ix_(question.targets, question.regulators)
    return _chances(question, pairs, found, most, are_probabilities=True)


def _chances(
    question: Question,
    pairs: tuple[Indices, ...],
    weights: Floats,
    most: int,
    are_probabilities: bool,
) -> Floats:
    """Of each target's ``most`` heaviest edges. Edges that all weigh the same are taken whole."""
    table = np.zeros((len(question.study.genes),) * 2, dtype=np.float32)
    np.maximum.at(table, pairs, weights.astype(np.float32))
    np.fill_diagonal(table, 0)
    if not weights.size or weights.min() == weights.max():
        rivals = np.count_nonzero(table, axis=1, keepdims=True)
        even = np.minimum(_USUAL_REGULATORS / np.maximum(rivals, 1), _LISTED)
        return np.where(table > 0, even, 0).astype(np.float32)
    order = np.argsort(-table, axis=1, kind="stable")[:, :most]
    best = np.take_along_axis(table, order, axis=1)
    if not are_probabilities:
        # Scores have no common scale, so only their rank counts. Ties share the last of theirs.
        ranks = np.array([np.searchsorted(-row, -row, side="right") for row in best])
        best = (best > 0) / (1 + _ODDS_PER_SQUARED_RANK * ranks**2)
    table[:] = 0
    np.put_along_axis(table, order, best, axis=1)
    return table


def _weights(edges: EdgeList) -> Floats:
    return np.ones(len(edges)) if edges.weight is None else abs(edges.weight)


def _probabilities(edges: EdgeList) -> Floats | None:
    """The column ``probability``, if it holds nothing else."""
    column = (
        edges.weight if edges.weight_name == "probability" else edges.columns.get("probability")
    )
    if column is None or column.dtype.kind != "f" or not ((column >= 0) & (column <= 1)).all():
        return None
    return column


def _usable(question: Question, edges: EdgeList) -> tuple[Indices, Indices, Flags]:
    """Which edges go from the question's regulators to its targets, with their columns."""
    genes = question.study.genes
    columns = match_names(edges.genes, genes)
    if len(edges) and (columns < 0).all():
        raise InputError(
            f"No gene of {edges.source} is in the model. It has {some(edges.genes)}, and the model "
            f"has {some(genes)}. Use the same names in both."
        )
    regulators, targets = columns[edges.regulator], columns[edges.target]
    usable = np.isin(regulators, question.regulators) & np.isin(targets, question.targets)
    usable &= (_weights(edges) > 0) & (regulators != targets)
    return regulators[usable], targets[usable], usable
