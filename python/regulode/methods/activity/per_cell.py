"""Activities of single cells, from a matrix that is never made dense or copied whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from regulode.methods.activity.projection import Projection
from regulode.types import Floats, Indices

_VALUES_AT_ONCE = 8_000_000
_CELLS_AT_ONCE = 4096
_DEPTH = 1e4
"""Each cell's levels are scaled to this total before their logarithm, as is usual."""
_HIGHEST_LOG = 50


class Cells:
    """A cells x genes matrix, sparse or dense, in memory or on disk, that is read in chunks.

    Unless ``logged`` says so, whole numbers are taken for counts and large numbers for levels.
    Both are scaled to one depth and logged on the way.
    """

    def __init__(self, matrix: Any, logged: bool | None = None) -> None:
        self._matrix = matrix
        self.logged = self._looks_logged() if logged is None else logged
        cells, genes = matrix.shape
        self._mean, squares = np.zeros(genes), np.zeros(genes)
        for chunk in self._logs():
            ones = np.ones(chunk.shape[0])
            self._mean += ones @ chunk / cells
            np.square(_stored(chunk), out=_stored(chunk))
            squares += ones @ chunk / cells
        self._variance = squares - self._mean**2
        self.varying = np.flatnonzero(self._variance > 1e-6 * squares)
        """The genes that differ between cells."""

    def scores(self, weights: sparse.csr_array, genes: Indices) -> Floats:
        """Cells x regulators, as float32 about the mean cell. ``weights`` has a row for each gene.

        A cell that was sequenced more deeply shows more of every gene, and most of all of the
        common ones. So the mean cell's profile is one more term of the regression.
        """
        projection, mean = Projection.of(weights), self._mean[genes]
        unit = np.sqrt(self._variance[genes].mean())
        # The slope on the profile comes from what the regulons leave of it, to take none of theirs.
        baseline, profile = projection(mean[None])[0], projection.residuals(mean[None])[0]
        flat = profile @ mean <= 1e-3 * len(genes) * unit**2
        others = np.zeros((self._matrix.shape[1], 2), np.float32)
        others[genes, 0], others[genes, 1] = 1, 0 if flat else profile / (profile @ mean)
        edges, shape = projection.weights.tocoo(), (len(others), weights.shape[1])
        places = genes[edges.row].astype(np.int32), edges.col.astype(np.int32)
        regulons = sparse.csr_array((edges.data.astype(np.float32), places), shape=shape)
        scores, start = np.empty((self._matrix.shape[0], weights.shape[1]), np.float32), 0
        for chunk in self._logs():
            sums, (totals, depths) = chunk @ regulons, (chunk @ others).T
            found = projection.unmix(sums if _dense(sums) else sums.toarray(), totals)
            scores[start : start + len(found)] = (found - np.outer(depths + flat, baseline)) / unit
            start += len(found)
        return scores

    def _looks_logged(self) -> bool:
        large, whole = False, True
        for stored in map(_stored, self._chunks()):
            if stored.min(initial=0) < 0:
                return True
            large = large or stored.max(initial=0) > _HIGHEST_LOG
            whole = whole and np.array_equal(stored, np.rint(stored))
        return not (large or whole)

    def _chunks(self) -> Iterator[Any]:
        """Runs of cells as float32 copies, sparse if the matrix is, with 0 for what is missing."""
        cells, genes = self._matrix.shape
        per_cell = max(getattr(self._matrix, "nnz", cells * genes) // cells, 1)
        step = min(max(_VALUES_AT_ONCE // per_cell, 1), _CELLS_AT_ONCE)
        for start in range(0, cells, step):
            chunk = _rows(self._matrix, start, min(start + step, cells))
            if not np.isfinite(_stored(chunk).sum()):
                np.nan_to_num(_stored(chunk), copy=False, posinf=0, neginf=0)
            yield chunk

    def _logs(self) -> Iterator[Any]:
        for chunk in self._chunks():
            if not self.logged:
                stored = np.maximum(_stored(chunk), 0, out=_stored(chunk))
                totals = chunk @ np.ones(chunk.shape[1], np.float32)
                factors = _DEPTH / np.where(totals > 0, totals, 1)
                if not _dense(chunk):
                    stored *= np.repeat(factors, np.diff(chunk.indptr))
                else:
                    stored *= factors[:, None]
                np.log1p(stored, out=stored)
            yield chunk


def _rows(matrix: Any, start: int, stop: int) -> Any:
    """A float32 copy of some rows' values."""
    if isinstance(matrix, sparse.csr_array | sparse.csr_matrix):
        # Slicing would test the column of every value.
        ends = matrix.indptr[start : stop + 1]
        span = slice(ends[0], ends[-1])
        parts = matrix.data[span].astype(np.float32), matrix.indices[span], ends - ends[0]
        return sparse.csr_array(parts, shape=(stop - start, matrix.shape[1]))
    part = matrix[start:stop]
    return np.array(part, np.float32) if _dense(part) else sparse.csr_array(part.astype(np.float32))


def _dense(matrix: Any) -> bool:
    return not sparse.issparse(matrix)


def _stored(chunk: Any) -> Floats:
    values: Floats = chunk if _dense(chunk) else chunk.data
    return values
