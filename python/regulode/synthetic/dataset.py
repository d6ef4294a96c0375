"""A simulated study, in the tables that a user would have."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.io.atomic import FilePath, atomic_write

MAX_VALUES = 50_000_000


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
    prior: pd.DataFrame | None = None
    """What a database might list of `gold`: see `imperfect_prior`."""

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


def imperfect_prior(
    gold: pd.DataFrame,
    genes: Iterable[str],
    *,
    known: float = 0.6,
    false: float = 0.2,
    seed: int = 0,
) -> pd.DataFrame:
    """A share ``known`` of the true edges, mixed with wrong ones to a share ``false`` of all."""
    require(0 < known <= 1, "known", "above 0 and at most 1", known)
    require(0 <= false < 1, "false", "at least 0 and below 1", false)
    rng = np.random.default_rng([seed, len(gold)])
    true = gold[rng.random(len(gold)) < known]
    wrong = true.sample(round(len(true) * false / (1 - false)), replace=True, random_state=rng)
    wrong = wrong.assign(target=rng.choice(list(genes), len(wrong)))
    edges = pd.concat([true, wrong[wrong["regulator"] != wrong["target"]]])
    ends = ["regulator", "target"]
    return edges.drop_duplicates(ends).sort_values(ends, ignore_index=True)
