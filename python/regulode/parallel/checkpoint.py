"""Keeps finished blocks in a folder, so that an interrupted run continues."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from regulode.errors import InputError
from regulode.io.atomic import DRAFTS, FilePath, atomic_write, named_errors
from regulode.parallel.blocks import Block, Result

FORMAT_VERSION = 1
"""Raise it whenever the files change, or what any method puts in a block."""
MANIFEST = "checkpoint.json"


class Checkpoint:
    """``job`` holds all that decides the result: the data under ``data``, and each option."""

    def __init__(self, folder: FilePath, job: Mapping[str, object]) -> None:
        self._folder = Path(folder)
        manifest = self._folder / MANIFEST
        described = dict(_describe(job))
        with named_errors(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            if manifest.exists():
                self._verify(manifest, described)
            elif any(self._folder.glob("round-*.npz")):
                raise self._refusal(f"holds blocks but no {MANIFEST} to say where they came from")
            else:
                with atomic_write(manifest) as file:
                    content = {"format_version": FORMAT_VERSION, "job": described}
                    file.write(json.dumps(content, indent=2).encode())
            for draft in self._folder.glob(DRAFTS):
                draft.unlink(missing_ok=True)

    def load(self, round_number: int, block: Block) -> Result | None:
        """The stored block, unless it is missing or fails its checksums."""
        try:
            with self._path(round_number, block).open("rb") as file, np.load(file) as stored:
                intact = stored.zip.testzip() is None
                return dict(stored) if intact and stored.files else None
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def store(self, round_number: int, block: Block, result: Result) -> None:
        with atomic_write(self._path(round_number, block)) as file:
            np.savez(file, **result)  # type: ignore[arg-type]

    def _path(self, round_number: int, block: Block) -> Path:
        return self._folder / f"round-{round_number}-targets-{block.start}-{block.stop}.npz"

    def _verify(self, manifest: Path, job: dict[str, str]) -> None:
        try:
            stored = json.loads(manifest.read_bytes())
            if (version := stored["format_version"]) == FORMAT_VERSION:
                earlier = dict(stored["job"])
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(f"has a {MANIFEST} that is damaged or not regulode's") from error
        if version != FORMAT_VERSION:
            raise self._refusal(f"has format version {version}, and this is {FORMAT_VERSION}")
        if earlier.get("data") != job.get("data"):
            raise self._refusal("comes from other data, regulators, targets or priors")
        for name in {**job, **earlier}:
            if earlier.get(name) != job.get(name):
                raise self._refusal(
                    f"was made with other options: {name} was {earlier.get(name)}, "
                    f"and is now {job.get(name)}"
                )

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"The checkpoint folder {self._folder} {reason}. "
            "Repeat the command that made it, or give a new folder."
        )


def _describe(job: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Plain options as they read, and anything larger by its digest."""
    for name, value in job.items():
        if name != "data" and is_dataclass(value):
            yield from _describe(_contents(value))
        elif isinstance(value, str | int | float | None):
            yield name, str(value)
        else:
            digest = blake2b(digest_size=16)
            for part in _parts(value):
                digest.update(part)
            yield name, digest.hexdigest()


def _contents(value: object) -> dict[str, object]:
    """A dataclass's fields, less the notes: they name files, which may move between runs."""
    assert is_dataclass(value)
    return {f.name: getattr(value, f.name) for f in fields(value) if f.name != "notes"}


def _parts(value: object) -> Iterator[bytes]:
    if is_dataclass(value):
        yield from _parts(_contents(value))
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, tuple | list | np.ndarray):
        yield f"[{len(value)}".encode()
        for item in value:
            yield from _parts(item)
    else:
        yield f"{value!r},".encode()
