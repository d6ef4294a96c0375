"""What the benchmarks share: timing a whole command, and printing a table."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def measure(*arguments: object, env: Mapping[str, str] | None = None) -> Usage:
    """Run Python with these arguments in a new process, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.DEVNULL,
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Usage(
        used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / unit
    )


def command(*arguments: object, env: Mapping[str, str] | None = None) -> Usage:
    """Run ``regulode`` with these arguments."""
    return measure("-m", "regulode", "--quiet", *arguments, env=env)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is ready."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
