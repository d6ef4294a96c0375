"""Regulons from a prior or from an inferred network, and whether they can be tested."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from regulode.api.planning import typed
from regulode.api.reading import read_prior
from regulode.errors import InputError, require
from regulode.highlights import regulon_edges, sample_keys
from regulode.io.formats import extension
from regulode.io.networks.edges import EdgeSource
from regulode.io.networks.ranked import read_network
from regulode.io.records import read_record
from regulode.io.tables.genes import GeneList, choose_column, read_gene_columns
from regulode.io.tables.text import read_text
from regulode.methods.activity.analysis import usable_regulons
from regulode.network import Network
from regulode.notes import note
from regulode.study import Study
from regulode.study.names import counted, match_names, some
from regulode.types import Indices

PRIOR_OPTIONS = ("prior_regulators_in", "prior_columns")
_INFERRED_HEADINGS = ({"score", "probability"}, {"TF", "importance"}, {"Gene1", "EdgeWeight"})
"""The columns of a list that regulode or another method of inference wrote."""


@dataclass(frozen=True, eq=False)
class Regulons:
    regulators: list[str]
    weights: sparse.csr_array
    """The genes that count x regulators."""
    signed: bool
    inferred: Network | None
    """The network that they came from, if they were inferred from expression."""

    def independent_of(self, study: Study) -> bool:
        """Whether they are known not to have been inferred from any of the study's samples."""
        if self.inferred is None:
            return True
        theirs = self.inferred.record.get("samples")
        return isinstance(theirs, list) and set(sample_keys(study)).isdisjoint(map(str, theirs))


def required(prior: EdgeSource | None) -> EdgeSource:
    """The prior, whose lack is told before any study is read."""
    if prior is None:
        raise InputError(
            "Activities are read from regulators' known targets. Give --prior with a list of "
            "edges: a database such as CollecTRI, or the output of regulode infer."
        )
    return prior


def leading_of(inferred: Network) -> Network:
    """The edges of an inferred list that stand for its regulons."""
    edges = regulon_edges(inferred)
    note(f"The prior was inferred, so only its {len(edges):,} leading edges make regulons.")
    return edges


def read_regulons(
    source: EdgeSource,
    genes: Sequence[str],
    among: Indices,
    min_targets: int,
    **options: Any,
) -> Regulons:
    """The regulons of ``source`` within the genes ``among``. ``options`` are `PRIOR_OPTIONS`."""
    require(typed("min_targets", int, min_targets) >= 1, "min_targets", "at least 1", min_targets)
    inferred = None
    if was_inferred(source):
        if any(options.values()):
            none = np.zeros(0, np.intp)
            inferred = Network((), none, none, {}, record_of(source))
        else:
            inferred = read_network(source)
            source = leading_of(inferred)
    prior = read_prior(source, genes, **options)
    regulators, weights = usable_regulons(prior, len(genes), min_targets, among)
    signed = bool((prior.sign < 0).any())
    note(
        f"Regulons: {len(regulators):,} of {counted(len(prior.regulators), 'regulator')} have "
        f"{counted(min_targets, 'target')} or more."
    )
    if not signed:
        note(
            "The prior marks no edge as repressing, so 'up' means that a regulator's targets go "
            "up: an activator is then more active, and a repressor less."
        )
    return Regulons(regulators, weights, signed, inferred)


def listed(source: GeneList | None, names: Sequence[str], role: str, holder: str) -> Indices:
    """The increasing positions in ``names`` of the listed genes; all of them without a list."""
    if source is None:
        return np.arange(len(names))
    label, columns = read_gene_columns(source, f"the {role} list")
    wanted = choose_column(columns, names)
    found = match_names(wanted, names)
    if not (found >= 0).any():
        raise InputError(
            f"None of the {role}s in {label} is among {holder}. The list has "
            f"{some(wanted) or 'no names'}, and they are {some(names)}. Use the same names in both."
        )
    return np.unique(found[found >= 0])


def record_of(source: EdgeSource) -> dict[str, Any]:
    """The record of the run that made these edges; empty if there is none."""
    if isinstance(source, Network):
        return dict(source.record)
    return read_record(source) if isinstance(source, str | os.PathLike) else {}


def was_inferred(source: EdgeSource) -> bool:
    if record_of(source):
        return True
    headings: set[object] = set()
    if isinstance(source, Network | pd.DataFrame):
        headings = set(source.columns)
    elif isinstance(source, str | os.PathLike) and extension(source) in ("tsv", "csv", "txt"):
        first = read_text(source)[:1000].partition("\n")[0]
        headings = set(first.replace(",", " ").replace('"', " ").split())
    return any(marks <= headings for marks in _INFERRED_HEADINGS)
