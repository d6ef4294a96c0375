"""Which genes a model has, and which regulators each may choose from."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from regulode.arrays import Flags, Floats, Indices
from regulode.errors import InputError
from regulode.io.edges import EdgeList
from regulode.io.genes import GeneList, choose_column, read_gene_columns
from regulode.methods import DEFAULT_METHOD, METHODS
from regulode.model.scenario import positions
from regulode.notes import note
from regulode.parallel import Runner
from regulode.study import Question
from regulode.study.names import counted, match_names, some

MOST_GENES = 3000
"""model.json holds two full matrices of orders."""
CANDIDATES = 20
ALL_PAIRS_UP_TO = 50
"""With more candidate regulators than this, `infer` makes a shortlist."""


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
        None if question.prior is None else question.prior[np.ix_(sinks, sources)],
    )
    return cut, kept


def given_candidates(question: Question, edges: EdgeList | None, most: int) -> Flags | None:
    """Genes x genes, ``[target][regulator]``, or None if there are too many pairs to try."""
    if edges is not None:
        allowed = _best(question, *_usable(question, edges), most)
        note(f"Candidates: {counted(int(allowed.sum()), 'edge')} from {edges.source}.")
        return allowed
    if len(question.regulators) > ALL_PAIRS_UP_TO:
        return None
    if question.prior is not None:
        note("With so few genes every edge is tried, and --prior is not used. See --edges.")
    targets, regulators = (
        ends.ravel() for ends in np.meshgrid(question.targets, question.regulators)
    )
    return _best(question, regulators, targets, np.ones(len(targets)), most)


def inferred_candidates(question: Question, most: int, runner: Runner, seed: int) -> Flags:
    """Each gene's best regulators by the default method of `infer`."""
    note(
        f"Ranking the edges with {DEFAULT_METHOD}, to try the best {most} regulators of each gene."
    )
    home, kind = METHODS[DEFAULT_METHOD]
    module = import_module(f"regulode.methods.{home}")
    scores = module.infer(question, getattr(module, kind)(), runner, seed)["score"]
    rows, columns = np.nonzero(scores)
    ends = question.regulators[columns], question.targets[rows]
    return _best(question, *ends, scores[rows, columns], most)


def _best(
    question: Question, regulators: Indices, targets: Indices, weights: Floats, most: int
) -> Flags:
    """Each target's ``most`` heaviest edges. Edges that all weigh the same are taken whole."""
    table = np.zeros((len(question.study.genes),) * 2, dtype=np.float32)
    np.maximum.at(table, (targets, regulators), weights.astype(np.float32))
    np.fill_diagonal(table, 0)
    if len(weights) and weights.min() < weights.max():
        np.put_along_axis(table, np.argsort(-table, axis=1, kind="stable")[:, most:], 0, axis=1)
    return table > 0


def _usable(question: Question, edges: EdgeList) -> tuple[Indices, Indices, Floats]:
    """The edges from the question's regulators to its targets, by column of the study."""
    genes = question.study.genes
    columns = match_names(edges.genes, genes)
    if (columns < 0).all():
        raise InputError(
            f"No gene of {edges.source} is in the model. It has {some(edges.genes)}, and the model "
            f"has {some(genes)}. Use the same names in both."
        )
    regulators, targets = columns[edges.regulator], columns[edges.target]
    weights = np.ones(len(edges)) if edges.weight is None else abs(edges.weight)
    usable = np.isin(regulators, question.regulators) & np.isin(targets, question.targets)
    usable &= (weights > 0) & (regulators != targets)
    return regulators[usable], targets[usable], weights[usable]
