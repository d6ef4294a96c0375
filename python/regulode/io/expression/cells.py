"""AnnData, in memory or as ``.h5ad``, sparse or dense."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regulode.errors import InputError, import_extra
from regulode.io.atomic import FilePath
from regulode.io.design.columns import Sheet
from regulode.io.design.matching import match_sheet
from regulode.io.design.sheets import read_design
from regulode.io.expression.bulk import read_sheet
from regulode.io.expression.matrices import gene_names
from regulode.io.expression.pseudotime import bin_cells, pool, read_pseudotime
from regulode.io.tables.genes import merge_duplicates
from regulode.io.tables.parsing import read_table
from regulode.io.tables.read_options import ReadOptions
from regulode.io.tables.table import Table
from regulode.notes import note
from regulode.study.design import Entry, Measurements
from regulode.study.libraries import is_whole
from regulode.study.names import counted, some
from regulode.study.scale import BASES, ScaleFinding, undone_exactly

MOST_VALUES = 100_000_000
"""The most cells x genes that are taken one by one. As a dense matrix they need 0.8 GB."""
_POOLS = 10
_LARGEST_LOG1P = 20
"""The natural logarithm of more reads than any library has."""


@dataclass(frozen=True, eq=False)
class _Annotated:
    source: str
    values: Any
    obs: pd.DataFrame
    var: pd.DataFrame
    log1p: Any
    """What scanpy recorded when it took logarithms, or None."""


def is_anndata(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith(".h5ad")
    return all(hasattr(source, name) for name in ("obs", "var", "layers"))


def read_cells(source: Any, options: ReadOptions) -> tuple[Any, pd.DataFrame, list[str]]:
    """The cells x genes matrix as it is stored, ``obs``, and the names of the genes."""
    data = _opened(source, options.layer)
    var = _labels(data.var, data.source)
    return data.values, data.obs, gene_names(var, var.text(0), options)


def _opened(source: Any, layer: str | None) -> _Annotated:
    is_path = isinstance(source, str | os.PathLike)
    data = _from_file(source, layer) if is_path else _from_memory(source, layer)
    if 0 in data.values.shape:
        raise InputError(f"{data.source} is empty. Check that it was saved in full.")
    return data


def read_anndata(source: Any, options: ReadOptions) -> Measurements:
    """Cells along pseudotime, or samples that ``obs`` or a sheet describes."""
    data = _opened(source, options.layer)
    obs, var = (_labels(frame, data.source) for frame in (data.obs, data.var))
    cells, sheet = obs.text(0), read_sheet(options.samples)
    genes = gene_names(var, var.text(0), options)
    if branches := read_pseudotime(sheet or obs, options):
        rows: Sequence[int] = range(len(cells))
        if branches.cells is not obs:
            rows = match_sheet(branches.cells, data.source, cells).samples
        found = bin_cells(data.source, data.values, cells, genes, branches, rows, options)
    else:
        own = Sheet(obs, range(len(cells)), 0, of_cells=True)
        matched = own if sheet is None else match_sheet(sheet, data.source, cells)
        entries, unit = read_design(matched, cells, genes, data.values, options)
        found = Measurements(data.source, genes, cells, data.values, entries, unit)
        found = _one_by_one(found, options)
        if unused := [heading for heading in obs.header if "pseudotime" in heading.lower()]:
            note(f"{data.source}: not used: {some(unused)}. --pseudotime orders the cells by one.")
    merged, values = merge_duplicates(genes, found.values, options.duplicates, data.source)
    return replace(found, genes=merged, values=values, scale=_recorded_scale(data, options.layer))


def _recorded_scale(data: _Annotated, layer: str | None) -> ScaleFinding | None:
    """scanpy records that it took logarithms, but not of which matrix, so the values must agree."""
    if (exact := undone_exactly(data.values)) or data.log1p is None:
        return exact
    stored = data.values if isinstance(data.values, np.ndarray) else data.values.tocsr().data
    low, high = np.fmin.reduce(stored, axis=None), np.fmax.reduce(stored, axis=None)
    base = data.log1p.get("base") or math.e
    scale = next((name for name in BASES if math.isclose(BASES[name], base)), None)
    if (
        scale is None
        or high > _LARGEST_LOG1P / math.log(base)
        or is_whole(stored.flat[:100_000][None])
    ):
        return None
    if low < 0:
        return ScaleFinding(scale, "scanpy's log1p, scaled or corrected since", in_doubt=True)
    # Another layer with small values may hold the normalised counts of a shallow experiment.
    in_doubt = layer not in (None, "X", "raw") and "log" not in str(layer).lower()
    return ScaleFinding(scale, "scanpy recorded log1p", in_doubt, offset=1.0)


def _labels(frame: pd.DataFrame, source: str) -> Table:
    frame = frame.set_axis(pd.Index(frame.index.astype(str), name="sample"))
    return read_table(frame, source)


def _from_memory(data: Any, layer: str | None) -> _Annotated:
    source = "the AnnData"
    layers = [name for name in data.layers if name is not None]  # Since anndata 0.13, X is None.
    _check_layer(source, layer, layers + ["raw"] * (data.raw is not None), data.X is not None)
    holder = data.raw if layer == "raw" and layer not in data.layers else data
    values = data.layers.get(layer)
    values = holder.X if values is None else values
    values = values.to_memory() if hasattr(values, "to_memory") else values
    values = values if hasattr(values, "tocsr") else np.asarray(values)
    return _Annotated(source, values, data.obs, holder.var, data.uns.get("log1p"))


def _from_file(path: FilePath, layer: str | None) -> _Annotated:
    """Load the one matrix that is needed, and none of the other layers or graphs."""
    read = import_extra("anndata", "anndata").io.read_elem
    source = os.fspath(path)
    try:
        with import_extra("h5py", "anndata").File(os.path.expanduser(source), "r") as file:
            layers = list(file.get("layers", ()))
            _check_layer(source, layer, [*layers, *["raw"] * ("raw/X" in file)], "X" in file)
            prefix = "raw/" if layer == "raw" and layer not in layers else ""
            values = read(file[f"layers/{layer}" if layer in layers else f"{prefix}X"])
            obs, var = read(file["obs"]), read(file[f"{prefix}var"])
            log1p = read(file["uns/log1p"]) if "uns/log1p" in file else None
    except (OSError, KeyError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError(f"Cannot read {source} as AnnData: {cause}. Check the file.") from error
    if not isinstance(obs, pd.DataFrame):
        raise InputError(f"{source} is from anndata before 0.7. Open and save it with a newer one.")
    return _Annotated(source, values, obs, var, log1p)


def _check_layer(source: str, layer: str | None, layers: list[str], has_x: bool) -> None:
    if layer not in layers and (layer not in (None, "X") or not has_x):
        raise InputError(
            f"{source} has no layer {layer or 'X'!r}. "
            f"Give --layer one of: {', '.join(['X'] * has_x + layers)}."
        )


def _one_by_one(found: Measurements, options: ReadOptions) -> Measurements:
    """Make the matrix dense. If it is too large, pool the cells of each time and condition."""
    cells, genes = found.values.shape
    if cells * genes <= MOST_VALUES:
        dense = found.values.toarray() if hasattr(found.values, "toarray") else found.values
        return replace(found, values=np.array(dense, dtype=np.float64))
    alike: dict[str, list[Entry]] = {}
    for entry in sorted(found.entries, key=lambda entry: found.samples[entry.sample]):
        alike.setdefault(repr(replace(entry, sample=0)), []).append(entry)
    groups = [group[i::_POOLS] for group in alike.values() for i in range(min(_POOLS, len(group)))]
    if len(alike) == 1 or len(groups) * genes > MOST_VALUES:
        raise InputError(
            f"{found.source} has {cells:,} cells x {genes:,} genes, which one by one need "
            f"{cells * genes * 8 / 1e9:.1f} GB; the limit is {MOST_VALUES * 8 / 1e9:.1f} GB. "
            "Give --pseudotime or --time-column, so that cells are pooled, or keep fewer genes."
        )
    note(f"Pooled {counted(cells, 'cell')}, into up to {_POOLS} for each time and condition.")
    members = [np.array([entry.sample for entry in group]) for group in groups]
    values = pool(found.values, members, options.scale)
    entries = [replace(group[0], sample=row) for row, group in enumerate(groups)]
    return replace(found, samples=[""] * len(groups), values=values, entries=entries)
