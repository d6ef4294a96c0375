"""The unit of work: a block of targets."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, Protocol

from regulode._core import Control
from regulode.errors import InputError
from regulode.types import Array

Block = range
"""Consecutive positions in a round's list of targets."""

Result = dict[str, Array]
"""Numeric arrays by name, each with one row for each target."""

Task = Callable[[Any, Any, Block, Control], Result]
"""``task(data, state, block, control)``: a module-level function whose result for a target does
not depend on the rest of the block. It reports to ``control.advance`` at least every 100 ms."""


class TargetError(Exception):
    """A task failed. The arguments are the block, as narrow as could be found, and the cause."""


def run_block(task: Task, data: object, state: object, block: Block, control: Control) -> Result:
    """Run a task. If it fails, halve the block until the target at fault is found."""
    try:
        return task(data, state, block, control)
    except (CancelledError, InputError, MemoryError):
        raise
    except Exception as error:
        middle = len(block) // 2
        for half in (block[:middle], block[middle:]) if middle else ():
            run_block(task, data, state, half, control)
        raise TargetError(block, f"{type(error).__name__}: {error}") from error


class Workers(Protocol):
    """Where the blocks of one round run."""

    @property
    def capacity(self) -> int:
        """The most blocks to have in flight."""

    @property
    def done(self) -> float:
        """The targets that tasks have reported as done, if they can report."""

    def submit(self, block: Block) -> None: ...

    def collect(self, timeout: float) -> list[tuple[Block, Result]]:
        """The blocks that have finished, after waiting up to ``timeout`` seconds for one."""

    def close(self) -> None:
        """Stop whatever still runs."""
