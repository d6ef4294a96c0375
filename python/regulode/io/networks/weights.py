"""The weights and signs among the columns of an edge list."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import heading_key
from regulode.io.tables.table import Table, clean_name
from regulode.notes import note
from regulode.types import Array, Floats, Indices

WEIGHT_HEADINGS = [
    "score",
    "weight",
    "edgeweight",
    "importance",
    "combinedconfidences",
    "probability",
]
WEIGHT_HEADINGS += ["confidence", "value", "edge", "label"]
_SMALL_IS_GOOD = re.compile(r"rank(ing)?|fdr|(adj(usted)?)?[pq](val(ues?)?)?(adj(ust(ed)?)?)?")
_REFERENCES = ["pmid", "pubmed", "reference", "references", "id", "index"]
_SIGN = ["sign", "type", "mor", "effect", "mode", "regulation", "interaction", "direction"]
SIGNS = {
    **dict.fromkeys(["+", "activates", "activation", "activator", "positive", "up", "->"], 1),
    **dict.fromkeys(["-", "\N{MINUS SIGN}", "\N{EN DASH}", "represses", "repression", "-|"], -1),
    **dict.fromkeys(["repressor", "inhibits", "inhibition", "inhibitor", "negative", "down"], -1),
    **dict.fromkeys(["+-", "-+", "+/-", "?", "regulates", "unknown", "dual", "pd", "pp"], 0),
}
_TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}


def is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in SIGNS or cell.lower() in _TRUTHS


def first_headed(table: Table, names: list[str]) -> int | None:
    keys = list(map(heading_key, table.header))
    return next((keys.index(name) for name in names if name in keys), None)


def signs_of(weight: Floats) -> Array:
    """Weights that are never negative say nothing of signs."""
    return (np.sign(weight) * (weight < 0).any()).astype(np.int8)


def distinct_cells(table: Table, column: int) -> tuple[Indices, list[str]]:
    codes, cells = pd.factorize(table.cells(column), use_na_sentinel=False)
    return codes, list(map(clean_name, cells))


def read_weights(table: Table, free: list[int]) -> tuple[Floats | None, Array, list[int | None]]:
    """The weights, the signs, and the columns that they came from."""
    text = table.text_columns()
    words = {c: _from_words(table, c) for c in free if c in text or c == free[0]}
    signs = [c for c, found in words.items() if found is not None and found[0] is SIGNS]
    truths = [c for c, found in words.items() if found is not None and found[0] is _TRUTHS]
    numeric = [c for c in free if c not in text and c not in signs]
    keys = list(map(heading_key, table.header))
    named_weight, named_sign = first_headed(table, WEIGHT_HEADINGS), first_headed(table, _SIGN)
    sign_column = named_sign if named_sign in numeric + signs else next(iter(signs), None)
    weight_column = named_weight if named_weight in numeric + truths else None
    if weight_column is None:
        # With no heading, a number after the sign is a reference, as in TRRUST.
        others = [c for c in numeric + truths if c != sign_column and keys[c] not in _REFERENCES]
        others = [c for c in others if keys[c] or sign_column is None or c < sign_column]
        weight_column = min(others, key=lambda c: _is_turned(keys[c]), default=None)

    def values(column: int) -> Floats:
        found = words.get(column)
        return table.numbers([column])[:, 0] if found is None else found[1]

    weight = None if weight_column is None else values(weight_column)
    if weight is not None and not np.isfinite(weight).all():
        raise InputError(
            f"{table.place(int(np.argmin(np.isfinite(weight))))}: the edge's score is missing or "
            "infinite. Give it a number, or remove the line."
        )
    if weight is not None and weight_column is not None and _is_turned(key := keys[weight_column]):
        weight = _turned(weight, key, table.name)
    if sign_column is None:
        sign = np.zeros(len(table), np.int8) if weight is None else signs_of(weight)
    else:
        stated = np.nan_to_num(values(sign_column))
        sign = np.sign(stated).astype(np.int8)
        # A word such as "regulates" marks an edge of unknown sign, and gives no weight.
        if weight is None and (sign_column in numeric or sign.all()):
            weight = stated
    return weight, sign, [weight_column, sign_column]


def _is_turned(key: str) -> bool:
    return _SMALL_IS_GOOD.fullmatch(key) is not None


def _turned(weight: Floats, key: str, source: str) -> Floats:
    """Ranks or p-values as weights. These stay above 0, since a weight of 0 means no edge."""
    ranks = key.startswith("rank")
    if weight.min() < 0 or (weight.max() > 1 and not ranks):
        return weight  # Not what the heading suggests, as where -log10(p) is headed -p.
    note(f"{source}: the edges with the lowest {'rank' if ranks else 'p-value'} come first.")
    tiny = np.finfo(np.float32).tiny
    return 1 / (1 + weight) if ranks else tiny - np.log10(weight + np.finfo(float).tiny)


def _from_words(table: Table, column: int) -> tuple[Mapping[str, float], Floats] | None:
    """A column of signs or of truth values as numbers, with the vocabulary that it uses."""
    if column not in table.unparsed:
        return None
    codes, cells = distinct_cells(table, column)
    words = [cell.lower() for cell in cells]
    for vocabulary in (SIGNS, _TRUTHS):
        if any(words) and all(word in vocabulary or not word for word in words):
            return vocabulary, np.array([vocabulary.get(word, 0.0) for word in words], float)[codes]
    return None
