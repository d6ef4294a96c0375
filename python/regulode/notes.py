"""Notes to the user, on stderr.

They go through the ``regulode`` logger: raise its level to silence them and the progress bar.
"""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path


class _Stderr(logging.Handler):
    """Looks up ``sys.stderr`` at each note, as notebooks and the progress bar replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


logger = logging.getLogger("regulode")
logger.addHandler(_Stderr())
logger.setLevel(logger.level or logging.INFO)
logger.propagate = False

_records: ContextVar[tuple[list[str], ...]] = ContextVar("records", default=())
_paths: ContextVar[tuple[str, ...]] = ContextVar("paths", default=())
_silent: ContextVar[bool] = ContextVar("silent", default=False)
_ALIGNMENT_FOLDER = re.compile(r"\S*[/\\](?=[^\s/\\]+\.(bam|sam|cram)\b)")
"""featureCounts names each sample by the path of its alignments."""


def note(text: str) -> None:
    """Tell the user one thing about the run."""
    if _silent.get():
        return
    kept = text
    for path in sorted(_paths.get(), key=len, reverse=True):
        kept = kept.replace(path, Path(path).name)
    for record in _records.get():
        record.append(_ALIGNMENT_FOLDER.sub("", kept))
    logger.info("%s", text)


@contextmanager
def recorded(*inputs: object) -> Iterator[list[str]]:
    """Also keep the notes made in this block, for the record of a run.

    Records are passed on to others, so any files among ``inputs`` are named without their folders.
    """
    typed = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    typed = [re.sub(r"(?<=\.xlsx)#.*", "", path) for path in typed]
    files = [path for path in typed if os.path.exists(os.path.expanduser(path))]
    record: list[str] = []
    records, paths = _records.set((*_records.get(), record)), _paths.set((*_paths.get(), *files))
    try:
        yield record
    finally:
        _records.reset(records)
        _paths.reset(paths)


@contextmanager
def silenced() -> Iterator[None]:
    """Neither show nor keep the notes made in this block, whose work the user did not ask for."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def duration(seconds: float) -> str:
    """A rough length of time, such as ``3 min``."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
