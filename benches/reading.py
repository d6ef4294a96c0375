"""Time and memory of reading a study, beside pandas and anndata alone.

python benches/reading.py tables
python benches/reading.py cells
"""

import argparse
import logging
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import regulode as rg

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


def tables(folder: Path, repeats: int) -> None:
    print(
        "| Table | Genes x samples | `pandas.read_csv` | `rg.read` | Ratio |\n|---|---|---|---|---|"
    )
    for kind, genes, samples in TABLES:
        table, sheet = write_table(folder, kind, genes, samples)
        calls = [partial(pd.read_csv, table), partial(rg.read, table, samples=sheet)]
        alone, ours = least_cpu(calls, repeats)
        times = f"{alone * 1000:,.0f} ms | {ours * 1000:,.0f} ms | {ours / alone:.2f}"
        print(f"| {kind} | {genes:,} x {samples} | {times} |", flush=True)


def write_cells(path: Path, cells: int, genes: int, filled: int) -> int:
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
    anndata.AnnData(matrix, obs).write_h5ad(path)
    return counts.nbytes + columns.nbytes + starts.nbytes


def cells(folder: Path, filled: int) -> None:
    path = folder / "cells.h5ad"
    # A child's peak starts from its parent's, so this process must stay small.
    written = subprocess.check_output(
        [sys.executable, __file__, "write", "--to", path, "--filled", str(filled)]
    )
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    code = (
        "import resource, sys, regulode; regulode.read(sys.argv[1], pseudotime='left,right');"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", code, path]))
    peak *= 1 if sys.platform == "darwin" else 1024
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    size = int(written)
    print(
        f"50,000 cells x 20,000 genes, {filled:,} values a cell: matrix {size / GIB:.2f} GiB, "
        f"peak {peak / GIB:.2f} GiB, beyond it {(peak - size) / GIB:.2f} GiB, {seconds:.1f} s of CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tables", "cells", "write"])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--filled", type=int, default=2000, help="values in each cell")
    parser.add_argument("--to", type=Path, help="where `write` puts the cells")
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "tables":
            tables(Path(folder), arguments.repeats)
        elif arguments.what == "cells":
            cells(Path(folder), arguments.filled)
        else:
            print(write_cells(arguments.to, 50_000, 20_000, arguments.filled))


if __name__ == "__main__":
    main()
