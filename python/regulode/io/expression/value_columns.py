"""Which columns of a genes x samples table are samples, and not statistics or other values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.io.design.matching import best_match
from regulode.io.expression.matrices import Matrix
from regulode.io.tables.headings import heading_key, vocabulary
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.names import VALUE_WORD, some
from regulode.types import Flags, Floats

_SUMMARIES = vocabulary(
    "mean average avg median sum total min max sd se sem std stdev var variance cv stat statistic "
    "teststat score zscore rank cluster module gc gccontent dispersion period phase amplitude"
)
_LETTERS_OF_TESTS = frozenset(["t", "b", "f", "z", "p", "q", "lr"])
"""These are statistics only beside others, as in limma's and edgeR's results."""
_TEST = re.compile(
    r"(?<![a-z])(log2?[\s_.(]*(fc|fold|cpm|ratio)|fold[\s_.]?change|lfc|(adj[\s_.]?)?[pq][\s_.-]?val"
    r"|padj|p[_.]adj|fdr|aveexpr|base_?mean|(conf|ci)[_.]?(lo|hi|up)|coverage|bead_stderr|avg_nbeads"
    r"|(eff(ective)?[_.]?)?length)|^cov[_.]|[\s_.]vs[\s_.].*[\s_.](fc|stat)$",
    re.IGNORECASE,
)
_SPREAD = re.compile(r"(.+)[\s_.(](sd|se|sem|std|stdev|stderr|var|cv|fc|lower|upper)\)?", re.I)
_BOUND = re.compile(r"(.+)[\s_.](lo|hi|low|high)", re.IGNORECASE)
_RAW_COUNTS = re.compile("(raw|read|expected|est)?counts?|numreads|reads|raw")


def is_statistic(heading: str) -> bool:
    """Whether a heading names a summary of values, or the result of a test."""
    return heading_key(heading) in _SUMMARIES or _TEST.search(heading) is not None


def choose_kind(source: str, kinds: Sequence[str], options: ReadOptions) -> str:
    """The kind of value that the user names, or the only one, or else the raw counts."""
    if options.value_column is not None:
        named = [kind for kind in kinds if heading_key(kind) == heading_key(options.value_column)]
        if not named:
            raise InputError(
                f"{source} has no values called {options.value_column!r}, which --value-column "
                f"names. It has: {some(filter(None, kinds), 8) or 'one kind, with no such name'}."
            )
        return named[0]
    raw = [kind for kind in kinds if _RAW_COUNTS.fullmatch(heading_key(kind))]
    for found in (kinds, raw, [kind for kind in kinds if not kind]):
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"{source} has several kinds of value: {some(kinds, 8)}. Name one with --value-column."
    )


def only_samples(matrix: Matrix, options: ReadOptions, sheet: Table | None = None) -> Matrix:
    """Keep one kind of value for each sample. A sheet that names columns exactly has decided."""
    names = matrix.sample_names
    listed = sheet is not None and set(sheet.text(best_match(sheet, names)[1])) <= set(names)
    if matrix.sample_labels.header != ["sample"] or (listed and options.value_column is None):
        if options.value_column is not None:
            choose_kind(matrix.source, [""], options)
        return matrix
    statistics = _statistics(names) | (_unlike_the_rest(names, matrix.values) & (sheet is None))
    kinds = [_kind(name) for name in names]
    sizes = Counter(kind for kind, other in zip(kinds, statistics, strict=True) if not other)
    if not sizes:
        raise InputError(
            f"{matrix.source} has statistics ({some(names)}), and no samples. Give the table of "
            "values. If these columns are the samples, list them with --samples."
        )
    common = [kind for kind, size in sizes.items() if 2 * size >= max(sizes.values())]
    kind = choose_kind(
        matrix.source, common if options.value_column is None else list(sizes), options
    )
    if (kept := ~statistics & (np.array(kinds) == kind)).all():
        return matrix
    others = some((names[column] for column in np.flatnonzero(~kept).tolist()), 8)
    note(f"{matrix.source}: left out, as statistics or other kinds of value: {others}.")
    rows = np.flatnonzero(kept)
    return replace(
        matrix, values=matrix.values[rows], sample_labels=matrix.sample_labels.rows(rows)
    )


def _kind(name: str) -> str:
    found = VALUE_WORD.search(name)
    return (found[1] or found[2]).lower() if found else ""


def _statistics(names: list[str]) -> Flags:
    stems = {VALUE_WORD.sub("", name) for name in names}
    # SD may be short days, so a spread needs its mean beside it, or small letters.
    spreads = [bool(m and (m[1] in stems or m[2].islower())) for m in map(_SPREAD.fullmatch, names)]
    # Low and high may be doses, unless they stand beside the FPKM or the mean of the same sample.
    valued = {VALUE_WORD.sub("", name) for name in names if _kind(name)}
    bounds = [bool(m and m[1] in valued) for m in map(_BOUND.fullmatch, names)]
    found = np.array(list(map(is_statistic, names))) | spreads | bounds
    tested = any(map(_TEST.search, names))
    return np.asarray(found | [tested and name.lower() in _LETTERS_OF_TESTS for name in names])


def _unlike_the_rest(names: list[str], values: Floats) -> Flags:
    """Columns named otherwise that are empty, decimal among counts, or tiny or signed."""
    part = values[:, :2000]
    odd = np.isnan(values).all(axis=1) & np.array([not re.search(r"\d", x) for x in names])
    decimals, large = (np.floor(part) < part).any(axis=1), (part > 10).mean(axis=1) > 0.1
    negative, tiny = (part < 0).mean(axis=1), ~(np.abs(part) > 1).any(axis=1) & decimals
    for sign, usual in (decimals, ~decimals), (negative > 0.2, negative == 0), (tiny, large):
        if values.shape[1] >= 10 and 3 * (usual & large).sum() >= len(names):
            odd |= sign
    patterns = np.array([re.sub(r"\d+", "", name) for name in names])
    return np.asarray(odd & ~np.isin(patterns, patterns[~odd]))
