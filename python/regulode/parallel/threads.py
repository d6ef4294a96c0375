"""Runs blocks on this machine."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from regulode._core import Control
from regulode.parallel.blocks import Block, Result, Task, run_block


class Threads:
    """One Python thread per block. Rust kernels hand their work to one pool of as many threads,
    so a round's last block still uses them all."""

    def __init__(self, threads: int, task: Task, data: object, state: object) -> None:
        self.capacity = threads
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
