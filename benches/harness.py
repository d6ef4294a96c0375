"""What the benchmarks share: timing a whole command, and printing a table."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


# A process starts with its parent's peak memory, so a small launcher stands between them.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 2**20 if sys.platform == "darwin" else 2**10
print(used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / unit)
"""


def measure(*arguments: object, env: Mapping[str, str] | None = None) -> Usage:
    """Run Python with these arguments in a new process, start-up included."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    figures = subprocess.check_output(launch, env={**os.environ, **(env or {})})
    return Usage(*map(float, figures.split()))


def command(*arguments: object, env: Mapping[str, str] | None = None) -> Usage:
    """Run ``regulode`` with these arguments."""
    return measure("-m", "regulode", "--quiet", *arguments, env=env)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is ready."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
