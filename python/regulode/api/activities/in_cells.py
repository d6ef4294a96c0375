"""`annotate`: each cell's activities, in AnnData's own slots."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from regulode import __version__
from regulode.api.activities.in_samples import activity
from regulode.api.activities.regulon_inputs import PRIOR_OPTIONS, listed, read_regulons, required
from regulode.api.reading import OPTIONS
from regulode.errors import InputError, import_extra
from regulode.io.expression.cells import is_anndata, read_cells
from regulode.io.networks.edges import EdgeSource
from regulode.io.tables.genes import GeneList
from regulode.io.tables.read_options import ReadOptions
from regulode.methods.activity.analysis import FEWEST_TARGETS
from regulode.methods.activity.per_cell import Cells
from regulode.methods.activity.result import Activity
from regulode.notes import note, silenced
from regulode.study.model import name_keys
from regulode.study.names import counted
from regulode.types import Indices

SCORES_KEY, RECORD_KEY = "regulode_activity", "regulode"
_DESIGN = ("pseudotime", "samples", "time_column", "time_order", "condition_column", "between")


class Annotation(NamedTuple):
    scores: pd.DataFrame
    """Cells x regulators."""
    record: dict[str, Any]
    """For ``uns``."""
    pooled: Activity | None
    """The activities of the cells' times and conditions, if they have any."""


def annotate(adata: Any, prior: EdgeSource, **options: Any) -> Any:
    """Put each cell's activities in ``adata.obsm["regulode_activity"]``, as a DataFrame.

    ``adata.uns["regulode"]`` gets each regulator's number of targets and, if the cells have a
    pseudotime, times or conditions, the ``summary`` and ``courses`` of `activity`.

    >>> scanpy.pl.umap(annotate(adata, "collectri.tsv"), color="GATA1")  # doctest: +SKIP

    Args:
        adata: An AnnData of counts or of logarithms, sparse or dense. Its matrix is not changed.
        prior: Known edges, in any form that `infer` takes, or an inferred `Network`.
        options: Those of `activity`, such as ``layer``, ``pseudotime`` and ``min_targets``.

    Returns:
        An AnnData of cells x regulators with the same ``obs`` and embeddings, in which scanpy
        plots and ranks regulators as it would genes.
    """
    if not (is_anndata(adata) and hasattr(adata, "obsm")):
        raise InputError(
            "annotate fills an AnnData in memory. Open a file with anndata.read_h5ad first, or "
            "use activity for a table."
        )
    scores, record, _ = annotation(adata, prior, **options)
    adata.obsm[SCORES_KEY], adata.uns[RECORD_KEY] = scores.set_axis(adata.obs_names), record
    return import_extra("anndata", "anndata").AnnData(
        scores.to_numpy(copy=True),
        obs=adata.obs.copy(),
        var=pd.DataFrame({"targets": record["targets"]}, scores.columns),
        obsm={key: adata.obsm[key] for key in adata.obsm if key.startswith(("X_", "spatial"))},
        uns={key: value for key, value in adata.uns.items() if key.endswith("_colors")},
    )


def annotation(
    source: Any,
    prior: EdgeSource | None,
    *,
    regulators: GeneList | None = None,
    targets: GeneList | None = None,
    min_targets: int = FEWEST_TARGETS,
    **options: Any,
) -> Annotation:
    """What `annotate` adds, for an AnnData or the path of one."""
    if unknown := sorted(options.keys() - OPTIONS - {"between"}):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    prior = required(prior)
    reading: dict[str, Any] = {name: options.get(name) for name in ("layer", "scale", "gene_names")}
    matrix, obs, genes = read_cells(source, ReadOptions(**reading))
    scale = reading["scale"]
    cells = Cells(matrix, None if scale is None else scale not in ("counts", "linear"))
    note(
        f"{counted(len(obs), 'cell')}, taken as "
        + ("logarithms." if cells.logged else "counts or levels, and logged at one depth.")
    )
    used = _used_genes(genes, cells.varying, targets)
    about_prior = {name: options.get(name) for name in PRIOR_OPTIONS}
    # A name that several columns share is a target in each of them.
    place, names = pd.factorize(np.array(genes, dtype=object)[used])
    ordered = sum("pseudotime" in str(heading).lower() for heading in obs.columns) == 1
    designed = ordered or any(options.get(name) is not None for name in _DESIGN)
    with silenced() if designed else nullcontext():  # `activity` says the same below.
        regulons = read_regulons(prior, list(names), place, min_targets, **about_prior)
    shown = listed(regulators, regulons.regulators, "regulator", "those with enough targets")
    with threadpool_limits(1):
        values = cells.scores(regulons.weights, used)
    scores = pd.DataFrame(values, obs.index, regulons.regulators).iloc[:, shown]
    record: dict[str, Any] = {
        "version": __version__,
        "signed": regulons.signed,
        "regulators": list(scores.columns),
        "targets": np.bincount(regulons.weights.indices)[shown],
    }
    pooled = None
    if designed:
        del cells, matrix
        chosen: dict[str, Any] = {"regulators": regulators, "targets": targets}
        pooled = activity(source, prior, min_targets=min_targets, **chosen, **options)
        tables = {"summary": pooled.summary, "courses": pooled.courses}
        record |= {name: table for name, table in tables.items() if len(table)}
    return Annotation(scores, record, pooled)


def _used_genes(genes: Sequence[str], varying: Indices, targets: GeneList | None) -> Indices:
    """The columns that vary and are wanted, in the order of their names' keys."""
    used = np.intersect1d(varying, listed(targets, genes, "target", "the cells' genes"))
    if not len(used):
        raise InputError("No gene differs between the cells. Check that the matrix holds values.")
    return used[np.argsort(name_keys(genes[column] for column in used), kind="stable")]
