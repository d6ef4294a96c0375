"""`read` and `ask`: the one way in for data, from Python and from the command line."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any, Literal

import numpy as np
import pandas as pd

from regulode.errors import InputError
from regulode.io.atomic import FilePath
from regulode.io.expression.arrays import as_frame
from regulode.io.expression.bulk import read_expression
from regulode.io.expression.cells import is_anndata, read_anndata
from regulode.io.expression.knockouts import read_steady_states
from regulode.io.networks.edges import EdgeSource, read_edges
from regulode.io.networks.priors import find_genes, match_prior
from regulode.io.tables.genes import GeneList, read_gene_columns
from regulode.io.tables.parsing import TableSource
from regulode.io.tables.read_options import Axis, ReadOptions
from regulode.notes import note, recorded
from regulode.study.assemble import assemble, extend
from regulode.study.describe import describe
from regulode.study.design import Measurements
from regulode.study.model import KNOCKDOWN, KNOCKOUT, Study
from regulode.study.names import match_names, some
from regulode.study.order import frozen
from regulode.study.prior import Prior
from regulode.study.question import Question
from regulode.study.scale import Scale

_TABLES = {"knockouts": KNOCKOUT, "knockdowns": KNOCKDOWN, "wildtype": None}


def read(
    expression: Any,
    *,
    samples: TableSource | None = None,
    time_column: str | None = None,
    time_order: str | Sequence[str] | Mapping[str, float] | None = None,
    condition_column: str | Sequence[str] | None = None,
    value_column: str | None = None,
    pseudotime: TableSource | None = None,
    bins: int | None = None,
    layer: str | None = None,
    scale: Scale | None = None,
    knockouts: TableSource | None = None,
    knockdowns: TableSource | None = None,
    wildtype: TableSource | None = None,
    genes_in: Axis | None = None,
    gene_names: TableSource | None = None,
    duplicates: Literal["sum", "mean"] | None = None,
    genes: Sequence[str] | None = None,
    times: Any = None,
) -> Study:
    """Read expression data into a `Study`, and say what was understood.

    >>> study = read("counts.csv", samples="sheet.csv")  # doctest: +SKIP

    Args:
        expression: A path (CSV, TSV, ``.gz``, ``.xlsx``, ``.h5ad``), a DataFrame, an AnnData, an
            array (samples x genes, or series x times x genes), or a `Study` to add tables to.
        samples: The sample sheet, unless the table has a time column.
        time_column: The column of times, if its heading does not tell; ``"sample"`` for times
            within the samples' names; or ``"none"`` if the samples have no times.
        time_order: Named stages from first to last, which become the times 0, 1, 2; or their times.
        condition_column: The column or columns of conditions, or ``"none"``. No others count then.
        value_column: Which values to take, where a table has several kinds, such as ``"tpm"``.
        pseudotime: A table with a column for each branch, or such columns of ``obs`` or the sheet.
        bins: The number of bins along each branch; 25 unless given.
        layer: The layer of an AnnData, or ``"raw"``.
        scale: ``"counts"``, ``"linear"``, ``"log2"`` (or ``"log"``), ``"ln"`` or ``"log10"``.
            It is found from the values unless given.
        knockouts: Steady states, each row with its knocked-out gene in the first column.
        knockdowns: The same for knockdowns.
        wildtype: Unperturbed steady states.
        genes_in: ``"rows"`` or ``"columns"``, where neither times nor a sheet tell.
        gene_names: A table of ids and names, or the column of the expression table with names.
        duplicates: Merge genes of one name by their ``"sum"`` or ``"mean"``.
        genes: For an array, the names along its last axis.
        times: For an array, the time of each row.
    """
    return _read(expression, {name: value for name, value in locals().items() if name in _READING})


def ask(
    expression: Any,
    *,
    regulators: GeneList | None = None,
    targets: GeneList | None = None,
    prior: EdgeSource | None = None,
    prior_regulators_in: Axis | None = None,
    prior_columns: str | Sequence[str] | None = None,
    draft: FilePath | None = None,
    unmeasured: bool = False,
    **options: Any,
) -> Question:
    """Read a study with the ``options`` of `read`, and find the candidate edges in it.

    ``regulators`` and ``targets`` are files, lists of names, or names with commas between them.
    For ``prior`` and its options, see `read_prior`. The design is written to ``draft`` as a
    sample sheet, even if a question about it then stops the reading. With ``unmeasured``, the
    listed regulators may all be ones that only the prior has.
    """
    if unknown := sorted(options.keys() - _READING):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    lists = {
        role: None if source is None else read_gene_columns(source, f"the {role} list")
        for role, source in (("regulator", regulators), ("target", targets))
    }
    expected = [name for each in lists.values() if each for cells in each[1] for name in cells]
    study = _read(expression, options | {"draft": draft}, expected)
    required = prior is None or not unmeasured
    sources = find_genes(lists["regulator"], study, "regulator", required=required)
    sinks = find_genes(lists["target"], study, "target")
    if prior is None:
        return Question(study, sources, sinks)
    columns = lists["regulator"]
    listed = None if columns is None else tuple(name for cells in columns[1] for name in cells)
    known = read_prior(
        prior,
        study.genes,
        regulators=listed or (),
        prior_regulators_in=prior_regulators_in,
        prior_columns=prior_columns,
    )
    return Question(study, sources, sinks, known, listed)


def read_prior(
    prior: EdgeSource,
    genes: Sequence[str],
    *,
    regulators: Sequence[str] = (),
    prior_regulators_in: Axis | None = None,
    prior_columns: str | Sequence[str] | None = None,
) -> Prior:
    """Read known edges, and keep those whose target is among ``genes``.

    Args:
        prior: An edge list, a matrix, a GMT file, a DataFrame or a `Network`.
        genes: The study's genes. They decide between the prior's columns of ids and of names.
        regulators: The candidate regulators, if they were listed. They tell a matrix's axes apart.
        prior_regulators_in: ``"rows"`` or ``"columns"``, for a matrix.
        prior_columns: The headings of the regulator, the target and, optionally, the weight.
    """
    edges = read_edges(
        prior, prior_regulators_in, genes=genes, regulators=regulators, columns=prior_columns
    )
    known = match_prior(edges, genes)
    if regulators and (match_names(known.regulators, list(dict.fromkeys(regulators))) < 0).all():
        option = "--prior-columns" if edges.axes is None else "--prior-regulators-in"
        raise InputError(
            f"No edge of {edges.source} starts at a listed regulator. It has "
            f"{some(known.regulators)}, and the list has {some(regulators)}. If its regulators "
            f"and targets are the other way round, give {option}. Otherwise use the same names "
            "in both."
        )
    return known


def require_known_scale(study: Study) -> None:
    """Stop where a result would depend on a scale that the values do not decide."""
    if study.scale_in_doubt:
        low, high = np.nanmin(study.values), np.nanmax(study.values)
        raise InputError(
            f"The values run from {low:.3g} to {high:.3g}, which does not tell whether they are "
            "levels or logarithms, or to which base. The sizes of a model's effects depend on it. "
            "Give --scale linear, log2, ln or log10."
        )


_READING = frozenset(signature(read).parameters) - {"expression"}
_NOT_OPTIONS = {"expression", "options", "draft", "unmeasured"}
OPTIONS = _READING | frozenset(signature(ask).parameters) - _NOT_OPTIONS
"""Every keyword that `ask` takes."""


def _read(expression: Any, options: dict[str, Any], expected: Sequence[str] = ()) -> Study:
    given = {name: value for name, value in options.items() if value is not None}
    tables = {name: given.pop(name) for name in _TABLES if name in given}
    if isinstance(expression, Study) and given:
        raise InputError(f"This study is already read, so {min(given)} must be given to read().")
    genes, times = given.pop("genes", None), given.pop("times", None)
    reading = ReadOptions(**given, expected=expected)

    def extras(known: Sequence[str]) -> list[Measurements]:
        return [
            read_steady_states(table, name.removesuffix("s"), _TABLES[name], known, reading)
            for name, table in tables.items()
        ]

    with recorded(expression, *options.values()) as notes:
        if isinstance(expression, Study):
            study = extend(expression, extras(expression.genes))
            notes[:0] = [line for line in expression.notes if line not in describe(expression)]
        else:
            found = _measurements(expression, genes, times, reading)
            if reading.bins is not None and found.time_unit != "pseudotime":
                raise InputError(
                    "--bins divides pseudotime. Give --pseudotime too, or leave it out."
                )
            study = assemble(found, reading.scale, extras(found.genes))
        for line in describe(study):
            note(line)
    return study if study is expression else frozen(replace(study, notes=tuple(notes)))


def _measurements(
    expression: Any, genes: Sequence[str] | None, times: Any, options: ReadOptions
) -> Measurements:
    expression = pd.DataFrame(expression) if isinstance(expression, dict) else expression
    labelled = isinstance(expression, str | os.PathLike | pd.DataFrame) or is_anndata(expression)
    if labelled and (genes is not None or times is not None):
        raise InputError("genes and times label an array. A table has its own, or a sample sheet.")
    if is_anndata(expression):
        return read_anndata(expression, options)
    if options.layer is not None:
        raise InputError("--layer picks a matrix of an AnnData. Leave it out for a table.")
    if labelled:
        return read_expression(expression, options)
    return read_expression(as_frame(expression, genes, times), replace(options, genes_in="columns"))
