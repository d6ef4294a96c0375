"""The edges that the report's table can search, as compact JSON values."""

import json
from typing import Any

import numpy as np
import pandas as pd

from regulode.network import Network
from regulode.types import Array, Indices

BEST_EDGES = 10_000
PER_TARGET = 2
"""Beyond the best edges, so that a search finds every gene of a genome."""
MOST_BYTES = 3_000_000
MOST_COLUMNS = 14
LONGEST_TEXT = 200


def edge_table(network: Network) -> dict[str, Any]:
    """``genes``, and ``columns`` of ``name``, ``kind`` and ``values``; and a ``note`` on cuts."""
    place = pd.Series(network.target).groupby(network.target).cumcount().to_numpy()
    rows = np.flatnonzero((np.arange(len(network)) < BEST_EDGES) | (place < PER_TARGET))
    extent = f"the best {BEST_EDGES:,} and the best {PER_TARGET} of each target"
    while (size := _page_bytes(table := _encode(network, rows))) > MOST_BYTES:
        rows = rows[: int(0.95 * len(rows) * MOST_BYTES / size)]
        extent = "the best, as far as there was room"
    note = f"This table holds {len(rows):,} of the {len(network):,} edges: {extent}."
    return {**table, "note": note if len(rows) < len(network) else ""}


def _encode(network: Network, rows: Indices) -> dict[str, Any]:
    shown = network.select(rows)
    used = shown.connected
    columns = [
        ("rank", "number", (rows + 1).tolist()),
        ("regulator", "gene", np.searchsorted(used, shown.regulator).tolist()),
        ("target", "gene", np.searchsorted(used, shown.target).tolist()),
    ]
    for name, values in list(shown.columns.items())[:MOST_COLUMNS]:
        if name == "score" and np.array_equal(values, shown.columns.get("probability", ())):
            continue
        kind = "sign" if name == "sign" else "number" if values.dtype.kind in "iuf" else "text"
        if name == "known" and kind == "number":
            kind = name
        columns.append((name, kind, _plain(values)))
    return {
        "genes": [network.genes[gene] for gene in used],
        "columns": [dict(zip(("name", "kind", "values"), c, strict=True)) for c in columns],
    }


def _plain(values: Array) -> list[Any]:
    if values.dtype.kind == "f":
        return [float(f"{v:.3g}") if v - v == 0 else None for v in values.tolist()]
    if values.dtype.kind in "iu":
        return list(values.tolist())
    texts = ("" if value is None else str(value) for value in values.tolist())
    return [t if len(t) <= LONGEST_TEXT else f"{t[:LONGEST_TEXT]}..." for t in texts]


def _page_bytes(table: dict[str, Any]) -> int:
    """In a page, each character that means something in HTML takes six bytes."""
    text = json.dumps(table, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))
