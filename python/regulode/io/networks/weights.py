"""The weights and signs among the columns of an edge list."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import heading_key, vocabulary, words_of
from regulode.io.tables.table import Table, clean_name
from regulode.notes import note
from regulode.types import Array, Floats, Indices

WEIGHT_HEADINGS = vocabulary(
    "score weight edgeweight importance combinedconfidences probability confidence value edge label"
)
_WEIGHT_WORDS = vocabulary(
    "score weight importance probability prob posterior confidence likelihood strength "
    "correlation corr cor rho r pearson spearman coef coefficient beta mi z zscore nes log logp "
    "affinity true truth gold"
)
_UNRELATED_WORDS = vocabulary(
    "id ids suid index pmid pubmed reference references refs n number count year date distance "
    "dist length start end position chr chromosome gc effort taxon tax version size selected "
    "directed degree betweenness expression tpm"
)
_UNNAMED = re.compile(r"|(v|x|col|column|unnamed)?\d+")
_SMALL_IS_GOOD = re.compile(r"rank(ing)?|fdr|(adj(usted)?)?[pq](val(ues?)?)?(adj(ust(ed)?)?)?")
SIGN_HEADINGS = vocabulary("sign type mor effect mode regulation interaction direction function")
_GRADES = {"a": 1, "b": 1 / 2, "c": 1 / 3, "d": 1 / 4, "e": 1 / 5}
_STEMS = {
    1: re.compile("activat|stimul|induc|^up|positiv"),
    -1: re.compile("repress|inhib|down|negativ"),
}
SIGNS = {
    **dict.fromkeys(["+", "activates", "activation", "activator", "positive", "up", "->"], 1),
    **dict.fromkeys(["-", "\N{MINUS SIGN}", "\N{EN DASH}", "represses", "repression", "-|"], -1),
    **dict.fromkeys(["repressor", "inhibits", "inhibition", "inhibitor", "negative", "down"], -1),
    **dict.fromkeys(["+-", "-+", "+/-", "?", "regulates", "unknown", "dual", "pd", "pp"], 0),
}
_TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}


def column_key(heading: str) -> str:
    """`heading_key`, without the number that RegulonDB puts before a heading."""
    return heading_key(re.sub(r"^\(?\d+\)", "", normalize("NFKC", heading)))


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a percentage, a sign or a truth value, and so no gene."""
    return is_number(cell.rstrip("% ")) or cell.lower() in SIGNS or cell.lower() in _TRUTHS


def first_headed(table: Table, names: Iterable[str]) -> int | None:
    """The column with the earliest of these headings."""
    keys = list(map(column_key, table.header))
    return next((keys.index(name) for name in names if name in keys), None)


def signs_of(weight: Floats) -> Array:
    """Weights that are never negative say nothing of signs."""
    return (np.sign(weight) * (weight < 0).any()).astype(np.int8)


def distinct_cells(table: Table, column: int) -> tuple[Indices, list[str]]:
    """A code for each row, and the text that each code stands for."""
    codes, cells = pd.factorize(table.cells(column), use_na_sentinel=False)
    return codes, list(map(clean_name, cells))


def read_weights(
    table: Table, free: list[int], stated: Sequence[int] | None = None, prior: bool = False
) -> tuple[Floats | None, Array, list[int | None]]:
    """The weights, the signs, and the columns that they came from.

    ``stated`` holds the column of weights, or nothing, if the user has said which it is. The
    weights of a ``prior`` are never taken from under an unknown heading.
    """
    text, keys = table.text_columns(), list(map(column_key, table.header))
    words = {
        c: _from_words(table, c)
        for c in free
        if c in text or c == free[0] or keys[c] in SIGN_HEADINGS
    }

    def values(column: int) -> Floats:
        found = words.get(column)
        return table.numbers([column])[:, 0] if found is None else found[1]

    signs = [c for c, found in words.items() if found is not None and found[0] is SIGNS]
    numeric = [c for c in free if (c not in text or words[c]) and c not in signs]
    headed = [c for name in SIGN_HEADINGS for c in signs + numeric if keys[c] == name]
    sign_column = next((c for c in headed + signs if c in signs or c not in text), None)
    flags = _sign_flags({c: keys[c] for c in numeric}, values)
    others = [c for c in numeric if c != sign_column and not any(c in pair for pair in flags)]
    if stated is None:
        # With no heading, a number after the sign is a reference, as in TRRUST.
        others = [c for c in others if keys[c] or sign_column is None or c < sign_column]
        weight_column = _weight_column(table, others, values, prior)
    else:
        weight_column = next(iter(stated), None)

    weight = None
    if weight_column is not None:
        graded = stated and weight_column in text and not words[weight_column]
        grades = [_GRADES.get(x.lower()[:1]) for x in table.text(weight_column)] if graded else []
        weight = np.array(grades, float) if any(grades) else values(weight_column)
        if not np.isfinite(weight).all():
            raise InputError(
                f"{table.place(int(np.argmin(np.isfinite(weight))))}: the edge's score is missing "
                "or infinite. Give it a number, or remove the line."
            )
        if _is_turned(keys[weight_column]):
            weight = _turned(weight, keys[weight_column], table.name)
    sign = np.zeros(len(table), np.int8) if weight is None else signs_of(weight)
    if flags:
        for up, down in flags:
            said = np.nan_to_num(values(up) - values(down)).astype(np.int8)
            sign = np.where(said, said, sign)
    elif sign_column is not None:
        written = np.nan_to_num(values(sign_column))
        sign = np.sign(written).astype(np.int8)
        # A word such as "regulates" marks an edge of unknown sign, and gives no weight.
        if weight is None and stated is None and (sign_column in numeric or sign.all()):
            weight = written
    return weight, sign, [weight_column, sign_column]


def _sign_flags(keys: Mapping[int, str], values: Callable[[int], Floats]) -> list[tuple[int, int]]:
    """Pairs such as ``is_stimulation`` and ``is_inhibition``, with any consensus last."""
    ups, downs = (
        sorted(
            (c for c in keys if stem.search(keys[c]) and set(np.nan_to_num(values(c))) <= {0, 1}),
            key=lambda column: "consensus" in keys[column],
        )
        for stem in _STEMS.values()
    )
    return list(zip(ups, downs, strict=False))


def _weight_column(
    table: Table, columns: list[int], values: Callable[[int], Floats], prior: bool
) -> int | None:
    """The one of these columns of numbers whose heading says that it weighs the edges."""
    keys = {column: column_key(table.header[column]) for column in columns}
    words = {column: {key, *words_of(table.header[column])} for column, key in keys.items()}
    related = [column for column in columns if not words[column] & _UNRELATED_WORDS]
    known = [column for name in WEIGHT_HEADINGS for column in columns if keys[column] == name]
    known += [c for c in related if words[c] & _WEIGHT_WORDS or _UNNAMED.fullmatch(keys[c])]
    known += [column for column in columns if _is_turned(keys[column])]
    if known:
        return known[0]
    for column in related:
        found = values(column)
        if set(np.unique(found)) <= {0, 1} and len(table.header) > 3 + (not table.header[0]):
            continue  # A flag among other columns marks a kind of edge, and not its absence.
        fractions = bool((np.abs(found) <= 1).all() and len(np.unique(found)) > 1)
        if prior and fractions:
            raise InputError(
                f"{table.name}: {table.header[column]!r} may be the weight of each edge, or "
                "something else. Give --prior-columns REGULATOR,TARGET with their headings, and "
                "add this one as a third if it is the weight."
            )
        if not prior and (fractions or (found % 1).any() or (np.diff(found) <= 0).all()):
            note(f"{table.name}: took the scores from {table.header[column]!r}.")
            return column
    return None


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
    """A column of signs, truth values or percentages as numbers, with its vocabulary."""
    if column not in table.unparsed:
        return None
    codes, cells = distinct_cells(table, column)
    words = [cell.lower() for cell in cells]
    for known in (SIGNS, _TRUTHS):
        if any(words) and all(word in known or not word for word in words):
            return known, np.array([known.get(word, 0.0) for word in words], float)[codes]
    if any("%" in word for word in words) and all(
        is_number(w.rstrip("% ")) or not w for w in words
    ):
        shares = [
            float(w.rstrip("% ").replace(",", ".") or "nan") / (100 if "%" in w else 1)
            for w in words
        ]
        return {}, np.array(shares)[codes]
    if column_key(table.header[column]) in SIGN_HEADINGS and not any(map(is_number, words)):
        stems = [
            SIGNS.get(w, sum(sign for sign, stem in _STEMS.items() if stem.search(w)))
            for w in words
        ]
        return (SIGNS, np.array(stems, float)[codes]) if any(stems) else None
    return None
