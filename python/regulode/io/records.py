"""The record of a run, kept beside its output as ``<output>.run.json``.

The record holds the output's size and checksum, so it is never taken for that of another file.
"""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from regulode.io.atomic import FilePath, atomic_write, is_stream
from regulode.notes import note

FORMAT_VERSION = 1


class Fingerprint:
    """Measures the bytes written to it, on their way to ``file`` if there is one."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self._file = file
        self.value = {"bytes": 0, "crc32": 0}

    def write(self, data: bytes) -> None:
        self.value["bytes"] += len(data)
        self.value["crc32"] = zlib.crc32(data, self.value["crc32"])
        if self._file:
            self._file.write(data)

    def flush(self) -> None:
        """Nothing is held back."""


def record_path(output: FilePath) -> Path:
    """Beside the file itself, if ``output`` is a link."""
    output = Path(output)
    return Path(f"{output.resolve() if output.is_symlink() else output}.run.json")


def write_record(output: FilePath, run: Mapping[str, Any], fingerprint: Mapping[str, int]) -> None:
    """Keep ``run`` beside ``output``, unless that is a pipe or a device."""
    if not is_stream(Path(output)):
        content = {"format_version": FORMAT_VERSION, "output": fingerprint, "run": dict(run)}
        with atomic_write(record_path(output)) as file:
            file.write(json.dumps(content).encode() + b"\n")


def read_record(output: FilePath) -> dict[str, Any]:
    """The record of the run that wrote ``output``; empty if there is none."""
    path = record_path(output)
    if not (path.is_file() and Path(output).is_file()):
        return {}
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] != FORMAT_VERSION:
            problem = f"has format version {content['format_version']}, and needs a later regulode"
        elif content["output"] != fingerprint_of(output):
            problem = f"does not describe {output} as it is now"
        else:
            return dict(content["run"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        problem = "cannot be read as the record of a run"
    note(f"{path} {problem}, so it is not used.")
    return {}


def fingerprint_of(path: FilePath) -> dict[str, int]:
    fingerprint = Fingerprint()
    with open(path, "rb") as file:
        while piece := file.read(1 << 20):
            fingerprint.write(piece)
    return fingerprint.value
