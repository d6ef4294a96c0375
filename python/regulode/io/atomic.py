"""Output that appears whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from regulode.errors import InputError

FilePath = str | os.PathLike[str]

WORKSHEET = re.compile(r"(?<=\.xls[xm])#(.*)", re.IGNORECASE)
DRAFTS = ".regulode-*.partial"
"""The names of files being written. Only a killed process leaves one behind."""


def file_of(source: FilePath) -> str:
    """The file that an input names: ``~`` is the home folder, and a worksheet is in its book."""
    return os.path.expanduser(WORKSHEET.sub("", os.fspath(source)))


def check_output(path: FilePath, *inputs: object) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of ``inputs``."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    for source in inputs if path.is_file() else ():
        file = file_of(source) if isinstance(source, str | os.PathLike) else ""
        if os.path.exists(file) and path.samefile(file):
            raise InputError(f"{path} is an input of this run. Give another name for the output.")
    if not is_stream(path):
        with named_errors(path):
            draft = _draft_of(path)
            draft.touch()
            draft.unlink()


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of ``path`` only if the block ends without error."""
    path = Path(path)
    with named_errors(path):
        if is_stream(path):
            with path.open("ab") as stream:
                yield stream
            return
        draft = _draft_of(path)
        try:
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    descriptor = path == Path("/dev/stdout") or path.parent.name == "fd"
    return path.exists() and (not path.is_file() or (descriptor and path.is_symlink()))


def _draft_of(path: Path) -> Path:
    # Renaming a draft needs no right to the file that it replaces, so that right is checked here.
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path} is write-protected. Give another name, or allow writing to it.")
    return path.resolve().with_name(DRAFTS.replace("*", secrets.token_hex(8)))


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. "
            "Choose a folder that exists, that you may write to and that has room."
        ) from error
