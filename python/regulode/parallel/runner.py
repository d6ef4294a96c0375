"""Runs a method's rounds."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from regulode._core import Control
from regulode.parallel.blocks import Result, Task


class Runner:
    """Runs blocks of targets in parallel. Use it as a context manager."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or os.cpu_count() or 1

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        pass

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
        control = Control(self.threads)
        everything = range(len(targets))
        blocks = [everything[i : i + block_size] for i in everything[::block_size]]
        with ThreadPoolExecutor(self.threads) as pool:
            parts = list(pool.map(lambda block: task(data, state, block, control), blocks))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
