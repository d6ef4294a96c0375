"""A copy of an ``.h5ad`` file, with activities added to it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from regulode.errors import InputError, import_extra
from regulode.io.atomic import FilePath, atomic_write, is_stream


def write_annotated(source: FilePath, path: FilePath, slots: Mapping[str, object]) -> None:
    """Copy ``source`` byte for byte, and add ``slots``, whose keys are like ``obsm/name``."""
    if is_stream(Path(path)):
        raise InputError(
            f"{path} is not a regular file, which an .h5ad must be. Give another name."
        )
    write = import_extra("anndata", "anndata").io.write_elem
    with atomic_write(path) as file, open(os.path.expanduser(source), "rb") as original:
        shutil.copyfileobj(original, file)
        file.flush()
        with import_extra("h5py", "anndata").File(file.name, "r+") as copy:
            for key, value in slots.items():
                group, name = key.split("/")
                if group not in copy:
                    write(copy, group, {})
                write(copy[group], name, value)
