"""Time and memory of reading a study, beside pandas alone.

python benches/reading.py tables
python benches/reading.py cells
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg
from harness import command, print_table

GIB = 2**30
TABLES = [
    ("counts, genes in rows", 60_000, 200),
    ("decimals, genes in rows", 60_000, 200),
    ("counts, genes in rows", 20_000, 24),
    ("decimals, time column", 20_000, 24),
    ("decimals, time column", 100, 200),
]


def least_cpu(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """The calls take turns, so that each meets the same state of the machine."""
    seconds = np.empty((repeats, len(calls)))
    for repeat in range(repeats):
        for index, call in enumerate(calls):
            start = time.process_time()
            call()
            seconds[repeat, index] = time.process_time() - start
    return seconds.min(axis=0).tolist()


def write_table(folder: Path, kind: str, genes: int, samples: int) -> tuple[Path, Path | None]:
    rng = np.random.default_rng(0)
    levels = rng.lognormal(3, 2.5, (genes, 1)) * rng.lognormal(0, 0.3, (genes, samples))
    values = rng.poisson(levels) if kind.startswith("counts") else levels.round(3)
    names = [f"s{i}" for i in range(samples)]
    table = pd.DataFrame(values, [f"ENSG{i:011}" for i in range(genes)], names)
    position = np.arange(samples)
    sheet = pd.DataFrame({"time": position // 4 % 10, "condition": position // 40}, names)
    if kind.endswith("time column"):
        pd.concat([sheet, table.T], axis=1).to_csv(folder / "table.csv", index=False)
        return folder / "table.csv", None
    table.to_csv(folder / "table.csv", index_label="gene")
    sheet.to_csv(folder / "sheet.csv", index_label="sample")
    return folder / "table.csv", folder / "sheet.csv"


def tables(folder: Path, repeats: int) -> Iterator[list[str]]:
    for kind, genes, samples in TABLES:
        table, sheet = write_table(folder, kind, genes, samples)
        calls = [partial(pd.read_csv, table), partial(rg.read, table, samples=sheet)]
        alone, ours = least_cpu(calls, repeats)
        times = [f"{seconds * 1000:,.0f} ms" for seconds in (alone, ours)]
        yield [kind, f"{genes:,} x {samples}", *times, f"{ours / alone:.2f}"]


def write_cells(path: Path, cells: int, genes: int, filled: int, layout: str) -> int:
    """Sparse counts on two branches. Returns the matrix's size in memory, in bytes."""
    import anndata
    from scipy import sparse

    rng = np.random.default_rng(0)
    stride = genes // filled
    columns = rng.integers(0, stride, (cells, filled), dtype=np.int32)
    columns += np.arange(filled, dtype=np.int32) * stride
    counts = rng.integers(1, 9, cells * filled, dtype=np.uint8).astype(np.float32)
    starts = np.arange(cells + 1, dtype=np.int32) * filled
    matrix = sparse.csr_matrix((counts, columns.ravel(), starts), (cells, genes))
    order, side = rng.random(cells), rng.random(cells) < 0.5
    branches = {
        "left": np.where((order < 0.4) | side, order, np.nan),
        "right": np.where((order < 0.4) | ~side, order, np.nan),
    }
    obs = pd.DataFrame(branches, [f"cell{i}" for i in range(cells)])
    anndata.settings.allow_write_nullable_strings = True
    anndata.AnnData(matrix.asformat(layout), obs).write_h5ad(path)
    return counts.nbytes + columns.nbytes + starts.nbytes


def cells(folder: Path) -> Iterator[list[str]]:
    path = folder / "cells.h5ad"
    for filled, layout in [(2000, "csr"), (2000, "csc"), (5000, "csr")]:
        # A child's peak starts from its parent's, so another process writes the file.
        with ProcessPoolExecutor(1) as pool:
            size = pool.submit(write_cells, path, 50_000, 20_000, filled, layout).result() / GIB
        used = command("inspect", path, "--pseudotime", "left,right")
        peak = used.peak_mib / 1024
        sizes = [f"{value:.2f} GiB" for value in (size, peak, peak - size)]
        yield [f"{filled:,}", layout.upper(), *sizes, f"{used.cpu_seconds:.1f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tables", "cells"])
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "tables":
            header = ["Table", "Genes x samples", "`pandas.read_csv`", "`rg.read`", "Ratio"]
            print_table(header, tables(Path(folder), arguments.repeats))
        else:
            header = ["Values a cell", "Layout", "Matrix", "Peak", "Beyond the matrix", "CPU"]
            print_table(header, cells(Path(folder)))


if __name__ == "__main__":
    main()
