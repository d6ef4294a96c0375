"""Runs a method's rounds."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from regulode.errors import InputError, RunError
from regulode.io.atomic import FilePath
from regulode.notes import logger
from regulode.parallel.blocks import Block, Result, TargetError, Task, Workers
from regulode.parallel.checkpoint import Checkpoint
from regulode.parallel.cluster import Cluster, Remote
from regulode.parallel.jobs import Job
from regulode.parallel.limits import forecast, thread_count
from regulode.parallel.progress import Progress
from regulode.parallel.threads import Threads

WAKE_SECONDS = 0.1
"""How often the calling thread wakes, to show progress and to notice Ctrl-C."""


class Runner:
    """Runs blocks of targets on threads or on a Dask cluster. Use it as a context manager.

    With a ``checkpoint`` folder, ``job`` says what the run is; see `Checkpoint`.
    """

    def __init__(
        self,
        threads: int | None = None,
        *,
        scheduler: str | None = None,
        client: Any = None,
        checkpoint: FilePath | None = None,
        job: Job | None = None,
    ) -> None:
        self.threads = thread_count(threads)
        if scheduler is not None and client is not None:
            raise InputError("Give a scheduler's address or a client, not both.")
        self._rounds = 0
        self._resources = ExitStack()
        self._checkpoint = self._cluster = None
        if checkpoint is not None:
            assert job, "a checkpoint must know its job"
            self._checkpoint = Checkpoint(checkpoint, job)
        if scheduler is not None or client is not None:
            self._cluster = self._resources.enter_context(closing(Cluster(scheduler, client)))

    def __enter__(self) -> Self:
        # BLAS threads would compete with ours, and round their sums by the number of cores.
        self._resources.enter_context(threadpool_limits(1, user_api="blas"))
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def forecast(self, cpu_seconds: float) -> None:
        """Tell the user how long the work will take here, if that is long."""
        forecast(cpu_seconds, None if self._cluster else self.threads)

    def round(
        self,
        label: str,
        task: Task,
        data: object,
        targets: Sequence[str],
        block_size: int,
        state: object = None,
    ) -> Result:
        """Run ``task`` on every block of ``targets``, and join the results in their order.

        ``data`` is the large input, the same object in every round that uses it, so that a cluster
        receives it once. ``state`` is the small part that changes between rounds. Both can be
        pickled. ``block_size`` must not depend on the number of threads.
        """
        self._rounds += 1
        joined: Result = {}

        def join(block: Block, result: Result) -> None:
            for name, rows in result.items():
                if name not in joined:
                    joined[name] = np.empty((len(targets), *rows.shape[1:]), rows.dtype)
                joined[name][block.start : block.stop] = rows

        everything = range(len(targets))
        waiting: deque[Block] = deque()
        for block in (everything[i : i + block_size] for i in everything[::block_size]):
            if self._checkpoint and (stored := self._checkpoint.load(self._rounds, block)):
                join(block, stored)
            else:
                waiting.append(block)
        restored = len(targets) - sum(map(len, waiting))
        if restored:
            logger.info("%s: %d of %d targets are in the checkpoint", label, restored, len(targets))

        try:
            with (
                closing(self._workers(task, data, state)) as workers,
                closing(Progress(label, len(targets), restored)) as progress,
            ):
                for block, result in _finished(workers, waiting, progress):
                    if self._checkpoint:
                        self._checkpoint.store(self._rounds, block, result)
                    join(block, result)
        except TargetError as error:
            block, cause = error.args
            names = ", ".join(targets[position] for position in block)
            raise RunError(f"{label} failed for {names} ({cause}).") from error
        return joined

    def _workers(self, task: Task, data: object, state: object) -> Workers:
        if self._cluster:
            return Remote(self._cluster, task, data, state)
        return Threads(self.threads, task, data, state)


def _finished(
    workers: Workers, waiting: deque[Block], progress: Progress
) -> Iterator[tuple[Block, Result]]:
    in_flight = done = 0
    while waiting or in_flight:
        while waiting and in_flight < workers.capacity:
            workers.submit(waiting.popleft())
            in_flight += 1
        for block, result in workers.collect(WAKE_SECONDS):
            in_flight -= 1
            done += len(block)
            yield block, result
        progress.show(max(done, workers.done))
