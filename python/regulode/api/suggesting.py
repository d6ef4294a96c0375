"""`suggest`: from a network's probabilities to the knockouts to do next."""

from itertools import islice, takewhile

import numpy as np
import pandas as pd
from scipy import sparse

from regulode.api.planning import typed
from regulode.errors import InputError, require
from regulode.highlights import LIKELY, has_probabilities
from regulode.io.networks import read_network
from regulode.io.networks.edges import EdgeSource
from regulode.io.tables.genes import GeneList, choose_column, read_gene_columns
from regulode.methods.information import Knockout, choose_knockouts
from regulode.network import Network
from regulode.notes import note
from regulode.study.names import counted, match_names, some
from regulode.types import Array, Flags, Floats

DEFAULT_TOP = 10
UNCERTAIN = (0.1, 0.9)
"""An edge with a probability in this range counts as uncertain."""
EDGES_NAMED = 5
LEAST_BITS = 1e-6
COLUMNS = ["gene", "gain", "expected_targets", "uncertain_edges", "settles"]


def suggest(
    network: EdgeSource, *, top: int | None = None, exclude: GeneList | None = None
) -> pd.DataFrame:
    """Choose the genes to knock out next, so as to learn the most about the network.

    >>> suggest(network, top=5)  # doctest: +SKIP

    Args:
        network: A `Network`, a DataFrame or a file of edges, with the column ``probability``.
        top: How many genes to choose; 10 unless given.
        exclude: Genes not to choose, such as essential ones, as a file or a list of names. Those
            that were knocked out in the study behind the network are left out in any case.

    Returns:
        A row for each gene, best first. ``gain`` is the information expected from its knockout, in
        bits, beyond that from the genes above it. ``settles`` names the edges that it tests best.
    """
    top = DEFAULT_TOP if top is None else typed("top", int, top)
    require(top >= 1, "top", "at least 1", top)
    edges = read_network(network, extras=("probability", "perturbation"))
    _check(edges)
    allowed = ~_done(edges) & ~_excluded(edges, exclude)

    # In the order of the names, so that neither ties nor rounding depend on the order of the list.
    order = np.argsort(edges.genes)
    names, place = np.array(edges.genes, dtype=object)[order], np.argsort(order).astype(np.int32)
    probability = edges.columns["probability"].astype(np.float32)
    ends = place[edges.regulator], place[edges.target]
    matrix = sparse.csr_array((probability, ends), shape=(len(names), len(names)))
    choices = takewhile(
        lambda c: c.bits.sum() > LEAST_BITS, choose_knockouts(matrix, allowed[order])
    )
    by_target = matrix.tocsc()
    rows = [
        (
            names[choice.gene],
            round(float(choice.bits.sum()), 4),
            round(float(choice.probabilities.sum()), 1),
            int(_is_uncertain(choice.probabilities).sum()),
            _settled_edges(choice, by_target, names),
        )
        for choice in islice(choices, min(top, len(names)))
    ]
    if len(rows) < top:
        note(f"{counted(len(rows), 'regulator')} left whose knockout would tell anything new.")
    return pd.DataFrame(rows, columns=COLUMNS)


def _check(network: Network) -> None:
    if not len(network):
        raise InputError("The list has no edges. Infer it again, without --fdr.")
    if not has_probabilities(network):
        raise InputError(
            "The edges have no column 'probability', so nothing says which of them are uncertain. "
            "Infer them with the method fused, and write them as tsv or csv."
        )
    probability = network.columns["probability"]
    if not (valid := (probability >= 0) & (probability <= 1)).all():
        edge = int(valid.argmin())
        regulator, target = (
            network.genes[end[edge]] for end in (network.regulator, network.target)
        )
        raise InputError(
            f"The edge from {regulator} to {target} has the probability {probability[edge]:g}. "
            "Give each edge a probability from 0 to 1."
        )
    if network.record.get("options", {}).get("fdr"):
        note("This list was cut by --fdr, so it lacks the uncertain edges. Use the whole list.")
    if probability.max() < LIKELY:
        note("No edge is more likely than not, so these choices rest on weak leads.")


def _done(network: Network) -> Flags:
    """The genes that the study has knocked out already, as the network's record or columns tell."""
    done = np.zeros(len(network.genes), bool)
    evidence = network.columns.get("perturbation")
    if "knocked_out" in network.record:
        found = match_names(network.record["knocked_out"], network.genes)
        done[found[found >= 0]] = True
    elif evidence is not None and evidence.dtype.kind == "f":
        done[network.regulator[np.abs(evidence) > 0]] = True
    if done.any():
        genes = [network.genes[gene] for gene in np.flatnonzero(done)]
        note(f"Left out, as the study has perturbed them already: {some(genes)}.")
    return done


def _excluded(network: Network, exclude: GeneList | None) -> Flags:
    excluded = np.zeros(len(network.genes), bool)
    if exclude is None:
        return excluded
    source, columns = read_gene_columns(exclude, "the list of genes to exclude")
    listed = choose_column(columns, network.genes)
    found = match_names(listed, network.genes)
    if len(found) and found.max() < 0:
        raise InputError(
            f"No gene of {source} is in the network. It has {some(listed)}, and the network "
            f"has {some(network.genes)}. Use the same kind of name in both."
        )
    excluded[found[found >= 0]] = True
    note(f"Excluded {counted(int(excluded.sum()), 'gene')} of the {len(found):,} in {source}.")
    return excluded


def _is_uncertain(probability: Floats) -> Flags:
    return (probability >= UNCERTAIN[0]) & (probability <= UNCERTAIN[1])


def _settled_edges(choice: Knockout, by_target: sparse.csc_array, names: Array) -> str:
    """Such as ``G4 (0.52, or G7); G9 (0.40)``: a target, the probability, and the main rival."""
    parts = []
    for edge in np.argsort(-choice.bits, kind="stable")[:EDGES_NAMED]:
        if choice.bits[edge] <= LEAST_BITS:
            break
        target = choice.targets[edge]
        column = slice(by_target.indptr[target], by_target.indptr[target + 1])
        regulators, chances = by_target.indices[column], by_target.data[column]
        rivals = np.where(_is_uncertain(chances) & (regulators != choice.gene), chances, 0)
        rival = f", or {names[regulators[rivals.argmax()]]}" if rivals.any() else ""
        parts.append(f"{names[target]} ({choice.probabilities[edge]:.2f}{rival})")
    return "; ".join(parts)
