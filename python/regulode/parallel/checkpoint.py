"""Keeps finished blocks in a folder, so that an interrupted run continues."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np

from regulode.errors import InputError
from regulode.io.atomic import DRAFTS, FilePath, atomic_write, named_errors
from regulode.notes import logger
from regulode.parallel.blocks import Block, Result
from regulode.parallel.jobs import ROUNDED, Job

FORMAT_VERSION = 1
"""The layout of the files. What a method puts in them is the concern of its revision."""
MANIFEST = "checkpoint.json"
_BLOCK_NAME = re.compile(r"round-[0-9]+-targets-[0-9]+-[0-9]+\.npz")


class Checkpoint:
    """The blocks of one job. The folder may hold other files too, which are left alone."""

    def __init__(self, folder: FilePath, job: Job) -> None:
        self._folder = Path(folder)
        manifest = self._folder / MANIFEST
        digests = job.digests()
        with named_errors(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            blocks = [path for path in self._folder.iterdir() if _BLOCK_NAME.fullmatch(path.name)]
            if blocks and not manifest.exists():
                raise self._refusal(f"holds blocks but no {MANIFEST} to say where they came from")
            if not (manifest.exists() and self._resumes(manifest, job, digests)):
                # The blocks go first, so that a run killed here never takes them for its own.
                for path in blocks:
                    path.unlink()
                content = {
                    "format_version": FORMAT_VERSION,
                    "job": {"data": digests["data"], **job.settings(), "revision": job.revision},
                    "digests": digests,
                }
                with atomic_write(manifest) as file:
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

    def _resumes(self, manifest: Path, job: Job, digests: dict[str, str]) -> bool:
        """False if the method has changed since. The folder of any other job is refused."""
        try:
            stored = json.loads(manifest.read_bytes())
            if (version := stored["format_version"]) == FORMAT_VERSION:
                earlier = dict(stored["job"])
                revision = int(earlier.pop("revision", 1))
                known = {**stored.get("digests", {}), "data": earlier.pop("data")}
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(f"has a {MANIFEST} that is damaged or not regulode's") from error
        if version != FORMAT_VERSION:
            raise self._refusal(f"has format version {version}, and this is {FORMAT_VERSION}")
        if earlier.get("method") == job.method and revision != job.revision:
            if revision > job.revision:
                raise self._refusal("was made by a later release of regulode")
            logger.info(
                "The method has changed since the checkpoint in %s was made, so the run starts "
                "afresh.",
                self._folder,
            )
            return False
        if ROUNDED in known:
            del known["data"]
        if any(known.get(name, digest) != digest for name, digest in digests.items()):
            raise self._refusal("comes from other data, regulators, targets or priors")
        settings = job.settings()
        for name in {**settings, **earlier}:
            if earlier.get(name) != settings.get(name):
                raise self._refusal(
                    f"was made with other options: {name} was {earlier.get(name)}, "
                    f"and is now {settings.get(name)}"
                )
        return True

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"The checkpoint folder {self._folder} {reason}. "
            "Repeat the command that made it, or give a new folder."
        )
