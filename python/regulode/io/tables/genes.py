"""Lists of genes, mappings from ids to names, and names that repeat."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.tables.dialect import is_comment, is_number
from regulode.io.tables.headings import GENE_HEADINGS, heading_key
from regulode.io.tables.parsing import TableSource, parse_table, read_labels
from regulode.io.tables.table import Table, clean_name
from regulode.io.tables.text import read_text
from regulode.notes import note
from regulode.study.names import counted, match_names, repeated, some
from regulode.types import Floats

GeneList = TableSource | Iterable[str]

_LIST_HEADINGS = GENE_HEADINGS | {"tf", "tfs", "regulator", "regulators", "target", "targets", "x"}
_LIST_HEADINGS |= {"name", "names", "id", "transcriptionfactor", "transcriptionfactors", "v1"}
_REMARK = re.compile(r"(?<=\w) +# .*")
_QUOTED = re.compile("[\\[({]?['\"\u2018\u201c](.+)['\"\u2019\u201d][\\])}]?")


def read_gene_columns(source: GeneList, what: str) -> tuple[str, list[list[str]]]:
    """A name for messages, and each run of cells that may be the list: see `choose_column`.

    Text that is not the path of a file is itself the list, with commas between the names.
    """
    if isinstance(source, str) and not looks_like_path(source):
        return what, [[name for part in source.split(",") if (name := clean_name(part))]]
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        return what, [[name for name in map(clean_name, source) if name]]
    if isinstance(source, pd.DataFrame):
        table = read_labels(source, what, headed=False)
    else:
        # A first gene with no description beside it is no title.
        content = _REMARK.sub("", read_text(source))
        table = parse_table(content, os.fspath(source), lambda _: False, lambda _: False, False)
    columns = [list(map(_unquoted, table.text(column))) for column in range(len(table.header))]
    if len(table) == 1:
        columns = [[cells[0] for cells in columns]]
    headed = [[title, *cells] for title, cells in zip(table.header, columns, strict=False)]
    if isinstance(source, pd.DataFrame) and any(_is_heading(cells[0]) for cells in headed):
        columns = headed
    for verdicts in [cells for cells in columns if heading_key(cells[0]) == "istf"]:
        kept = [row for row, cell in enumerate(verdicts) if cell.lower() not in ("no", "false")]
        left = counted(len(verdicts) - len(kept), "gene")
        note(f"{table.name}: left out {left} with No under {verdicts[0]!r}.")
        columns = [[cells[row] for row in kept] for cells in columns]
    return table.name, [[name for name in cells if name] for cells in columns]


def _unquoted(cell: str) -> str:
    """A name from a list as Python prints it, or in a word processor's quotes."""
    found = _QUOTED.fullmatch(cell)
    return found[1] if found else cell


def looks_like_path(text: str) -> bool:
    """Whether an option that takes a file or names was given a file, which may be missing."""
    endings = (".txt", ".tsv", ".csv", ".gz", ".xlsx", ".list", ".tab")
    if "," in text and not os.path.exists(text):
        return text.lower().endswith(endings)
    return os.path.exists(text) or "/" in text or ".xlsx#" in text or text.lower().endswith(endings)


def _is_heading(cell: str) -> bool:
    return heading_key(cell) in _LIST_HEADINGS


def choose_column(columns: list[list[str]], genes: Sequence[str]) -> list[str]:
    """The first column that names most of ``genes``, without its title and heading.

    Columns that hold genes, with no heading and no gene twice, are one list, wrapped over lines.
    """
    positions = [match_names(cells, genes) for cells in columns]
    hits = [found >= 0 for found in positions]
    wrapped = [i for i, found in enumerate(hits) if 2 * found.sum() > len(found)]
    named = [gene for i in wrapped for gene in positions[i][hits[i]].tolist()]
    headed = any(_is_heading(columns[i][0]) and not hits[i][0] for i in wrapped)
    if len(wrapped) > 1 and len(set(named)) == len(named) and not headed:
        return list(dict.fromkeys(name for i in wrapped for name in columns[i]))
    about_regulators = [
        cells for cells in columns if cells and heading_key(cells[0]) in ("tf", "regulator")
    ]
    counts = [int(found.sum()) for found in hits]
    best = counts.index(max(counts))
    for cells in about_regulators[:1]:
        best = columns.index(cells) if counts[columns.index(cells)] else best
    if not max(counts):
        best = next((i for i, cells in enumerate(columns) if not all(map(is_number, cells))), 0)
    names = columns[best]
    above = names[: int(np.argmax([*hits[best], True]))]
    names = names[max((i + 1 for i, name in enumerate(above) if _is_heading(name)), default=0) :]
    return list(dict.fromkeys(name for name in names if not is_comment(name)))


def names_from_mapping(ids: Sequence[str], source: TableSource) -> list[str]:
    """Each id's name in a table of ids and names, or empty text."""
    if isinstance(source, str) and not looks_like_path(source):
        raise InputError(f"--gene-names {source!r} is neither a column of the table nor a file.")
    table = read_labels(source, "the gene names", headed=False)
    columns = [table.text(column) for column in range(len(table.header))]
    if len(columns) < 2:
        raise InputError(f"{table.name} has one column. It needs the ids, and their names.")
    distinct = [list(dict.fromkeys(cells)) for cells in columns]
    hits = [np.count_nonzero(match_names(ids, cells) >= 0) for cells in distinct]
    if not max(hits):
        raise InputError(
            f"{table.name} has none of the ids of the expression table. It has "
            f"{some(columns[0])}, and the expression table has {some(ids)}."
        )
    key = hits.index(max(hits))
    names = columns[_name_column(table, key)]
    first = dict(zip(reversed(columns[key]), reversed(names), strict=True))
    return [first[distinct[key][i]] if i >= 0 else "" for i in match_names(ids, distinct[key])]


def _name_column(table: Table, key: int) -> int:
    others = [column for column in range(len(table.header)) if column != key]
    titles = {c: heading_key(table.header[c] + table.text(c)[0]) for c in others}
    named = [c for c in others if "symbol" in titles[c] or "name" in titles[c]]
    return (named or [c for c in others if c in table.text_columns()] or others)[0]


def renamed(ids: Sequence[str], names: Sequence[str], merging: bool) -> list[str]:
    """The new names. A gene keeps its id if it has no name, or one that others have too."""
    new = [name if name not in ("", "NA") else id_ for id_, name in zip(ids, names, strict=True)]
    changed = sum(old != name for old, name in zip(ids, new, strict=True))
    note(f"Found names for {changed:,} of {counted(len(ids), 'gene')}.")
    shared = set() if merging else set(repeated(new))
    if shared:
        note(
            f"Genes that would share a name keep their ids: {some(shared)}. "
            "--duplicates sum merges them."
        )
    return [id_ if name in shared else name for id_, name in zip(ids, new, strict=True)]


def merge_duplicates(
    genes: Sequence[str], values: Floats, how: str | None, source: str
) -> tuple[Sequence[str], Floats]:
    """Sum or average the columns of one name, or refuse them."""
    if not (twice := repeated(genes)):
        return genes, values
    if how is None:
        dates = any(name[:1].isdigit() and "-" in name for name in twice)
        raise InputError(
            f"{source} has {counted(len(twice), 'gene name')} more than once: {some(twice, 10)}. "
            + "A spreadsheet may have turned names such as MARCH1 into dates. " * dates
            + "Rename them, or merge them with --duplicates sum or --duplicates mean."
        )
    counts = Counter(genes)
    codes, names = pd.factorize(np.array(genes, dtype=object))
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], np.arange(len(names)))
    merged = values[:, order[starts]]
    for code in np.flatnonzero(np.bincount(codes) > 1):
        # Sorted, so that rounding does not depend on the order of the file.
        part = np.sort(values[:, order[starts[code] :][: counts[names[code]]]], axis=1)
        present = np.count_nonzero(~np.isnan(part), axis=1)
        total = np.nansum(part, axis=1) / (np.maximum(present, 1) if how == "mean" else 1)
        merged[:, code] = np.where(present, total, np.nan)
    note(f"Took the {how} of each gene that is listed more than once: {some(twice)}.")
    return names.tolist(), merged
