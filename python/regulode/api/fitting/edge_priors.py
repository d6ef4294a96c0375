"""Which regulators each gene may choose from, with which signs, and how likely each is."""

import numpy as np

from regulode.api.fitting.gene_choice import edge_weights, usable_edges
from regulode.io.networks.edges import EdgeList
from regulode.model import Candidates
from regulode.notes import note
from regulode.parallel import Runner
from regulode.study import Question
from regulode.study.names import counted
from regulode.types import Array, Floats

CANDIDATES = 20
ALL_PAIRS_UP_TO = 50
"""With more candidate regulators than this, `infer` makes a shortlist."""
_USUAL_REGULATORS = 2.0
"""Candidates that nothing ranks share this many regulators of a gene between them."""
_LISTED = 0.9
"""Being on a list gives an edge at most this probability. From it upwards, its sign is binding."""
_INFERRED = {"effect", "coexpression"}
"""The columns that mark a list as the result of `fused`."""
_ODDS_PER_SQUARED_RANK = 0.1
"""The odds against an edge grow by this with its rank among those of its target."""
_SURE = 0.999
"""A stated probability may have been rounded up, and never makes an edge certain."""
_FEW_REGULATORS = 4
"""Signed edges that nothing ranks are certain, if their target has no more than this many."""
_SELF_REGULATION = 0.02
_PRIOR_ODDS = 20.0
"""The heaviest edges of a prior are this many times as likely as they would be without it."""
_PRIOR_SIGN = 0.9
"""The probability that a prior gives its sign. Databases often write 1 for an unknown one."""


def needs_shortlist(question: Question, edges: EdgeList | None) -> bool:
    """Tell whether there are too many pairs to try them all."""
    return edges is None and len(question.regulators) > ALL_PAIRS_UP_TO


def find_candidates(
    question: Question, edges: EdgeList | None, most: int, runner: Runner, seed: int
) -> Candidates:
    """Take the candidates from ``edges``, or else from all pairs or the best of `infer`."""
    size = len(question.study.genes)
    table, signs = np.zeros((size, size), np.float32), np.zeros((size, size), np.int8)
    pairs = np.ix_(question.targets, question.regulators)
    if edges is not None:
        table, signs = _listed(question, edges, most)
    elif needs_shortlist(question, edges):
        from regulode.methods import fused

        note(f"Ranking the edges with fused, to try the best {most} regulators of each gene.")
        found = fused.infer(question, fused.Options(), runner, seed).tables["probability"]
        table[pairs] = found[:, : len(question.regulators)]
        np.fill_diagonal(table, 0)
        table = _best(table, most)
    else:
        table[pairs] = 1
        np.fill_diagonal(table, 0)
        table = _even(table)

    activating = np.full_like(table, 0.5)
    if question.prior is not None:
        genes = np.arange(size)
        known = question.prior.matrix(genes, genes) * (table > 0)
        activating += (_PRIOR_SIGN - 0.5) * np.sign(known) * question.prior.sign.any()
        if not needs_shortlist(question, edges):  # The shortlist has weighed the prior already.
            odds = table * _PRIOR_ODDS ** (abs(known) / question.prior.weight.max(initial=1e-30))
            table = np.maximum(table, np.minimum(odds / (odds + 1 - table), _LISTED) * (known != 0))
        note(f"The prior supports {counted(int(np.count_nonzero(known)), 'candidate edge')}.")
    both = np.intersect1d(question.regulators, question.targets)
    table[both, both] = np.maximum(table[both, both], _SELF_REGULATION)
    activating = np.where(signs, signs > 0, activating)
    return Candidates(table * activating, table * (1 - activating))


def binding_signs(edges: EdgeList) -> Array:
    """Give each edge's sign where it is knowledge, and 0 where it is a guess.

    The sign of an edge that is itself in doubt is a guess. So is one that `fused` estimated,
    however sure the edge: bound to a wrong sign, the fit would lose a true regulator. Only those
    of its edges that are ``known`` from a prior keep theirs.
    """
    stated = _probabilities(edges)
    if stated is None:
        return edges.sign
    binds = stated >= _LISTED
    if edges.columns.keys() >= _INFERRED:
        binds &= edges.columns.get("known", 0) == 1
    return np.where(binds, edges.sign, 0)


def _listed(question: Question, edges: EdgeList, most: int) -> tuple[Floats, Array]:
    """Find each listed edge's probability and its binding sign, as ``[target][regulator]``."""
    regulators, targets, usable = usable_edges(question, edges)
    stated = _probabilities(edges)
    weights = (edge_weights(edges) if stated is None else stated)[usable]
    table = np.zeros((len(question.study.genes),) * 2, dtype=np.float32)
    np.maximum.at(table, (targets, regulators), weights.astype(np.float32))
    unranked = not weights.size or weights.min() == weights.max()
    if unranked:
        table = _even(table)
    else:
        table = np.minimum(table, _SURE) if stated is not None else table
        table = _best(table, most) if stated is not None else _by_rank(_best(table, most))
    note(f"Candidates: {counted(int(np.count_nonzero(table)), 'edge')} from {edges.source}.")

    binding = binding_signs(edges)[usable]  # An edge may be listed with both signs.
    up, down = np.zeros((2, *table.shape), dtype=np.int8)
    up[targets[binding > 0], regulators[binding > 0]] = 1
    down[targets[binding < 0], regulators[binding < 0]] = 1
    if unranked and stated is None:
        few = np.count_nonzero(table, axis=1, keepdims=True) <= _FEW_REGULATORS
        table[few & (up != down)] = 1
    return table, up - down


def _even(table: Floats) -> Floats:
    """Give the same probability to all candidates of a target, which nothing ranks."""
    rivals = np.count_nonzero(table, axis=1, keepdims=True)
    even = np.minimum(_USUAL_REGULATORS / np.maximum(rivals, 1), _LISTED)
    return np.where(table > 0, even, 0).astype(np.float32)


def _best(table: Floats, most: int) -> Floats:
    """Keep the ``most`` heaviest edges of each target."""
    np.put_along_axis(table, np.argsort(-table, axis=1, kind="stable")[:, most:], 0, axis=1)
    return table


def _by_rank(table: Floats) -> Floats:
    """Scores have no common scale, so only their rank counts. Ties share the last of theirs."""
    for row in table:
        scores = row[row > 0]
        ranks = np.searchsorted(np.sort(-scores), -scores, side="right")
        row[row > 0] = 1 / (1 + _ODDS_PER_SQUARED_RANK * ranks**2)
    return table


def _probabilities(edges: EdgeList) -> Floats | None:
    """Return the column ``probability``, if it holds nothing else."""
    column = (
        edges.weight if edges.weight_name == "probability" else edges.columns.get("probability")
    )
    if column is None or column.dtype.kind != "f" or not ((column >= 0) & (column <= 1)).all():
        return None
    return column
