"""Shows how far a round has come: a bar on a terminal, and a line now and then elsewhere."""

import logging
import sys
import time
from typing import Any

from regulode.notes import duration, logger

BAR_AFTER_SECONDS = 0.5
SECONDS_PER_LINE = 20.0


class Progress:
    """Says nothing of a round that is over quickly."""

    def __init__(self, label: str, total: int, restored: int) -> None:
        self._label, self._total, self._restored = label, total, restored
        self._started = time.monotonic()
        self._next_line = SECONDS_PER_LINE / 4
        self._bar: Any = None

    def show(self, done: float) -> None:
        """``done`` counts the targets of this round, without those restored from a checkpoint."""
        elapsed = time.monotonic() - self._started
        if elapsed < BAR_AFTER_SECONDS or not logger.isEnabledFor(logging.INFO):
            return
        completed = min(self._restored + done, self._total)
        left = f"{duration(elapsed * (self._total - completed) / done)} left" if done else ""
        if sys.stderr.isatty():
            self._bar = self._bar or self._start_bar()
            self._bar.update(self._bar.task_ids[0], completed=completed, left=left, refresh=True)
        elif done and elapsed >= self._next_line:
            self._next_line = elapsed + max(SECONDS_PER_LINE, elapsed / 4)
            logger.info("%s: %d%%, %s", self._label, 100 * completed / self._total, left)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _start_bar(self) -> Any:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
        )
        bar.add_task(self._label, total=self._total, left="")
        bar.start()
        return bar
