"""How much of the machine this process may use, and whether a job fits in it.

A container, a SLURM job or ``ulimit`` may allow far less than the machine has.
"""

import math
import os
import sys
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path, PurePosixPath

import psutil

from regulode.errors import InputError, require
from regulode.notes import duration, logger

GIB, MIB = 2**30, 2**20
MOST_THREADS = 1024
LONG_SECONDS = 20
"""A run that is expected to take longer says so before it starts."""
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def check_memory(needed: float, remedy: str) -> None:
    """Refuse a job that needs more bytes of memory than this process can still get."""
    free, limit = min(_memory_allowances())
    if needed > free:
        raise InputError(
            f"This job needs about {_size(needed)} of memory, "
            f"and {_size(max(free, 0))} are free {limit}. {remedy}"
        )


def forecast(cpu_seconds: float, threads: int | None) -> None:
    """Say how long a long run will take on these threads, or on a cluster if they are None.

    This depends on the machine, so it is not among the notes that a run's record keeps.
    """
    if threads is None:
        if cpu_seconds > LONG_SECONDS:
            logger.info("This will take roughly %s of CPU time.", duration(cpu_seconds))
        return
    cores = min(threads, usable_cores())
    if cpu_seconds / cores > LONG_SECONDS:
        used = "1 core" if cores == 1 else f"{cores} cores"
        logger.info("This will take roughly %s on %s.", duration(cpu_seconds / cores), used)
    if cpu_seconds > (allowed := _ulimit("RLIMIT_CPU")):
        logger.info(
            "ulimit -t allows %s of CPU time, and this may need %s. With a checkpoint, a run that "
            "is stopped can be continued.",
            duration(allowed),
            duration(cpu_seconds),
        )


def thread_count(threads: int | None) -> int:
    """The number that the user gave, once it is checked, or else all the `usable_cores`."""
    if threads is None:
        return min(usable_cores(), MOST_THREADS)
    whole = isinstance(threads, Integral) and not isinstance(threads, bool)
    require(whole, "threads", "a whole number", threads)
    require(1 <= threads <= MOST_THREADS, "threads", f"1 to {MOST_THREADS}", threads)
    return threads


def usable_cores() -> int:
    """The cores that this process may run on, within any quota of a container or of SLURM."""
    pinned = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = [pinned or 1, _slurm("CPUS_PER_TASK"), _slurm("CPUS_ON_NODE")]
    for folder in _cgroup_folders("cpu"):
        quota = _numbers(folder / "cpu.max")
        quota += _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        if len(quota) == 2:
            cores.append(quota[0] / quota[1])
    return max(math.ceil(min(cores)), 1)


def _memory_allowances() -> Iterator[tuple[float, str]]:
    """The bytes that each limit still allows, and that limit in words."""
    yield psutil.virtual_memory().available, "on this machine"
    own = psutil.Process().memory_info()
    yield _ulimit("RLIMIT_AS") - own.vms, "under ulimit -v"
    yield _ulimit("RLIMIT_DATA") - getattr(own, "data", own.rss), "under ulimit -d"
    granted = min(_slurm("MEM_PER_NODE"), _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE"))
    yield granted * MIB - own.rss, "of what SLURM granted"
    for folder in _cgroup_folders("memory"):
        for limit, usage, prefix in (
            ("memory.max", "memory.current", ""),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
        ):
            if allowed := _numbers(folder / limit):
                # The usage includes cached files, which the kernel gives up when memory is needed.
                words = _text(folder / "memory.stat").split()
                stat = dict(zip(words[::2], words[1::2], strict=False))
                cached = sum(int(stat.get(f"{prefix}{s}active_file", 0)) for s in ("", "in"))
                used = sum(_numbers(folder / usage)) - cached
                yield allowed[0] - used, "within the limit of this container or job"


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """The process's control group and those above it, whose limits all apply, in version 1 or 2."""
    for line in _text(OWN_CGROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(group.lstrip("/"))
            yield from (CGROUPS / controllers / each for each in (own, *own.parents))


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def _numbers(path: Path) -> list[int]:
    """The kernel writes ``max`` or ``-1`` for no limit, and those are left out."""
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _slurm(name: str) -> float:
    """A number that SLURM gives to its jobs. It writes 0 for all of a node's memory."""
    text = os.environ.get(f"SLURM_{name}", "")
    return int(text) if text.isdecimal() and int(text) else math.inf


def _ulimit(name: str) -> float:
    if sys.platform == "win32":
        return math.inf
    import resource

    soft, _ = resource.getrlimit(getattr(resource, name))
    return math.inf if soft == resource.RLIM_INFINITY else soft


def _size(count: float) -> str:
    return f"{count / GIB:,.1f} GiB" if count >= GIB else f"{count / MIB:,.0f} MiB"
