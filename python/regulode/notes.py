"""Notes to the user, on stderr.

They go through the ``regulode`` logger: raise its level to silence them and the progress bar.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class _Stderr(logging.Handler):
    """Looks up ``sys.stderr`` at each note, as notebooks and the progress bar replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


logger = logging.getLogger("regulode")
logger.addHandler(_Stderr())
logger.setLevel(logger.level or logging.INFO)
logger.propagate = False

_records: ContextVar[tuple[list[str], ...]] = ContextVar("records", default=())


def note(text: str) -> None:
    """Tell the user one thing about the run."""
    for record in _records.get():
        record.append(text)
    logger.info("%s", text)


@contextmanager
def recorded() -> Iterator[list[str]]:
    """Also keep the notes made in this block, for the record of a run."""
    record: list[str] = []
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def duration(seconds: float) -> str:
    """A rough length of time, such as ``3 min``."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
