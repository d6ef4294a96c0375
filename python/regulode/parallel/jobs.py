"""All that decides a run's result, and how a checkpoint recognises it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from regulode.study import Course, Perturbation, Question, Study

_DATA_FIELDS: dict[type, str] = {
    Question: "study regulators targets prior",
    Study: "genes samples values scale times conditions batches perturbations courses time_unit",
    Course: "name condition times samples",
    Perturbation: "gene strength",
}
"""What the digest ``data`` covers. Stored checkpoints hold that digest, so this never changes."""
ROUNDED = "rounded data"


@dataclass(frozen=True, eq=False)
class Job:
    """Two runs with the same job have the same blocks."""

    method: str
    """The command and the method, such as ``infer fused``."""
    revision: int
    data: object
    seed: int
    options: Any
    """The method's dataclass of options."""

    def settings(self) -> dict[str, str]:
        """The method, the seed and each option, as they read."""
        values = {"method": self.method, "seed": self.seed, **asdict(self.options)}
        return {name: str(value) for name, value in values.items()}

    def digests(self) -> dict[str, str]:
        """The digest ``data``, and one for each field that it does not cover.

        A checkpoint compares those that it has too, so a release may add fields to a `Study`.
        `ROUNDED` is ``data`` again with levels in single precision, since normalised counts differ
        in their last bits between kinds of CPU and between versions of NumPy.
        """
        hashes: dict[str, blake2b] = defaultdict(lambda: blake2b(digest_size=16))
        _feed(hashes, "data", self.data)
        _feed(hashes, ROUNDED, self.data)
        return {name: state.hexdigest() for name, state in hashes.items()}


def _feed(hashes: dict[str, blake2b], into: str, value: object) -> None:
    state = hashes[into]
    if is_dataclass(value):
        covered = {name: getattr(value, name) for name in _DATA_FIELDS.get(type(value), "").split()}
        if isinstance(value, Study) and into == ROUNDED:
            covered["values"] = value.values.astype(np.float32)
        if isinstance(value, Question):
            covered["prior"] = value.prior_matrix()
            _feed(hashes, "Question.prior", value.prior)
        _feed(hashes, into, covered)
        for field in fields(value):
            # Notes name files, which may move between runs.
            if field.name not in covered and field.name != "notes":
                _feed(hashes, f"{type(value).__name__}.{field.name}", getattr(value, field.name))
    elif isinstance(value, Mapping):
        _feed(hashes, into, list(value.items()))
    elif isinstance(value, np.ndarray) and value.dtype != object:
        state.update(f"{value.dtype}{value.shape}".encode())
        state.update(np.ascontiguousarray(value).data)
    elif isinstance(value, tuple | list | np.ndarray):
        state.update(f"[{len(value)}".encode())
        for item in value:
            _feed(hashes, into, item)
    else:
        state.update(f"{value!r},".encode())
