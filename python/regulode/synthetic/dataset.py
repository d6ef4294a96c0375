"""A simulated study, in the tables that a user would have."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from regulode.errors import InputError
from regulode.io.atomic import FilePath, atomic_write


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The tables of a simulated study, and the network that made them."""

    expression: pd.DataFrame
    """Samples in rows after ``series`` and ``time``; or, if there is a sheet, genes x samples."""
    gold: pd.DataFrame
    """The true edges: ``regulator``, ``target`` and ``sign`` (``+`` or ``-``)."""
    regulators: tuple[str, ...]
    samples: pd.DataFrame | None = None
    """The sample sheet: ``sample``, ``condition``, ``time`` and ``replicate``."""
    knockouts: pd.DataFrame | None = None
    """Steady states, with the gene that was knocked out in the first column."""
    knockdowns: pd.DataFrame | None = None
    wildtype: pd.DataFrame | None = None
    """Unperturbed steady states, measured beside any knockouts or knockdowns."""

    def write(self, folder: FilePath) -> dict[str, Path]:
        """Write each table as ``<name>.tsv``, and ``regulators.txt``. Gives the paths by name."""
        folder = Path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {folder}: {error.strerror}. Choose another."
            ) from error
        paths = {"regulators": folder / "regulators.txt"}
        with atomic_write(paths["regulators"]) as file:
            file.write("".join(f"{name}\n" for name in self.regulators).encode())
        for name, table in vars(self).items():
            if isinstance(table, pd.DataFrame):
                paths[name] = folder / f"{name}.tsv"
                named = table.index.name is not None
                with atomic_write(paths[name]) as file:
                    table.to_csv(file, sep="\t", index=named, float_format="%.6g")
        return paths
