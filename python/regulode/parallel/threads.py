"""Runs work on this machine's threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from regulode._core import Control
from regulode.parallel.blocks import Block, Result, Task, run_block

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_threads(
    threads: int, function: Callable[[Item], Outcome], items: Iterable[Item]
) -> list[Outcome]:
    """`map`, for the short steps between rounds, which are not worth a checkpoint or a cluster.

    ``function`` should spend its time in NumPy or Rust, where threads do not wait for each other.
    It makes no notes, since their order would vary. Ctrl-C waits for the calls that have begun, so
    each must be brief.
    """
    if threads == 1:
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Threads:
    """One Python thread per block. Rust kernels hand their work to one pool of as many threads,
    so a round's last block still uses them all."""

    def __init__(self, threads: int, task: Task, data: object, state: object) -> None:
        self.capacity = 2 * threads  # No thread waits while a finished block is stored.
        self._work = (task, data, state)
        self._control = Control(threads)
        self._pool = ThreadPoolExecutor(threads)
        self._running: dict[Future[Result], Block] = {}

    @property
    def done(self) -> float:
        return self._control.done

    def submit(self, block: Block) -> None:
        self._running[self._pool.submit(run_block, *self._work, block, self._control)] = block

    def collect(self, timeout: float) -> list[tuple[Block, Result]]:
        finished, _ = wait(self._running, timeout, FIRST_COMPLETED)
        return [(self._running.pop(future), future.result()) for future in finished]

    def close(self) -> None:
        self._control.cancel()
        self._pool.shutdown(cancel_futures=True)
