"""Any tool's list of edges as a `Network`: ranked, without self-edges or repeats."""

import os
from collections.abc import Collection

import numpy as np
import pandas as pd

from regulode.io.networks.edges import Axis, EdgeList, EdgeSource, read_edges
from regulode.io.records import read_record
from regulode.io.tables.headings import heading_key
from regulode.io.writers import THREE_COLUMNS
from regulode.network import Network
from regulode.notes import note
from regulode.study.names import counted
from regulode.types import Floats, Indices

_OWN_HEADINGS = {"", "regulator", "target", "score", "sign"}.union(*THREE_COLUMNS.values())


def read_network(
    source: EdgeSource,
    regulators_in: Axis | None = None,
    *,
    line_order: bool = False,
    extras: Collection[str] | None = None,
) -> Network:
    """Read an edge list or a matrix, and the record of its run if that lies beside it.

    Edges are ranked by their scores; with ``line_order``, or without scores, by their lines.
    If ``extras`` names the further columns that you need, a long file may be read without the rest.

    >>> read_network("edges.tsv").top(100).write("best.graphml")  # doctest: +SKIP
    """
    if isinstance(source, Network) and not line_order:
        return source
    record = read_record(source) if isinstance(source, str | os.PathLike) else {}
    if record.get("edges") == 0:
        # Only its record tells a list that was cut to nothing from a file that was cut short.
        none = np.zeros(0, np.int8)
        return Network((), none, none, {"score": np.zeros(0), "sign": none}, record)
    # What each column means is certain only in a table that regulode wrote.
    needed = (*_OWN_HEADINGS, *extras) if record and extras is not None else None
    edges = read_edges(source, regulators_in, needed=needed)
    score = np.linspace(1, 0, len(edges), endpoint=False) if line_order else _scores(edges)
    kept = _best_of_each(edges, score)
    columns = {"score": score, "sign": edges.sign}
    if heading_key(edges.weight_name) == "probability" and edges.weight is not None:
        columns["probability"] = edges.weight
    taken = {"regulator", "target", *columns}
    columns |= {name: values for name, values in edges.columns.items() if name not in taken}
    network = Network(edges.genes, edges.regulator, edges.target, columns, record)
    return network.select(kept)


def _best_of_each(edges: EdgeList, score: Floats) -> Indices | slice:
    """The edges to keep, best first. A list that is in order already is not copied."""
    pairs = edges.regulator * np.int64(len(edges.genes)) + edges.target
    loop = edges.regulator == edges.target
    ordered = np.sort(pairs)
    if not (loop.any() or (ordered[1:] == ordered[:-1]).any()):
        return slice(None) if _falls(score) else np.argsort(-score, kind="stable")
    order = np.argsort(-score, kind="stable")
    repeat, loop = pd.Series(pairs[order]).duplicated().to_numpy(), loop[order]
    left_out = counted(loop.sum(), "self-edge"), counted((repeat & ~loop).sum(), "repeat")
    note(f"{edges.source}: left out {' and '.join(left_out)}.")
    kept: Indices = order[~(repeat | loop)]
    return kept


def _scores(edges: EdgeList) -> Floats:
    """Higher is better, whatever the file's own convention."""
    weight, heading = edges.weight, heading_key(edges.weight_name)
    if weight is None:
        note(f"{edges.source} has no scores, so its edges are ranked in the order of its lines.")
        return np.linspace(1, 0, len(edges), endpoint=False)
    if not ((weight < 0).any() and (weight > 0).any()):
        return weight
    # Negative weights mean repression, unless the list's own order or heading says otherwise.
    signed = heading not in ("", "score") or edges.axes is not None or _falls(np.abs(weight))
    if np.array_equal(weight, edges.sign) or (signed and not _falls(weight)):
        note(f"{edges.source} has weights of both signs. They are ranked by their size.")
        return np.abs(weight)
    note(f"{edges.source} has negative scores. They are ranked last.")
    return weight


def _falls(values: Floats) -> bool:
    return bool((values[:-1] >= values[1:]).all())
