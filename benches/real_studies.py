"""The real studies on which methods are judged. docs/benchmarks/README.md gives their sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import regulode as rg

ORGANISMS = {
    "bsubtilis": "B. subtilis",
    "bsubtilis_biofilm": "B. subtilis",
    "ecoli_dream5": "E. coli",
    "ecoli_precise": "E. coli",
    "yeast_stress": "yeast",
    "yeast_glucose": "yeast",
    "yeast_cycle": "yeast",
    "yeast_alpha": "yeast",
    "arabidopsis_nitrogen": "Arabidopsis",
    "human_dex": "human",
    "mouse_cells": "mouse",
}


@dataclass(frozen=True)
class RealStudy:
    """One study's folder. `gold.tsv` is split by target into `known.tsv` and `unseen.tsv.gz`."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def expression(self) -> Path:
        return self.folder / "expression.tsv.gz"

    @property
    def regulators(self) -> Path:
        return self.folder / "regulators.txt"

    @property
    def design(self) -> dict[str, Path]:
        """The option that says what the samples are."""
        cells = self.folder / "pseudotime.csv"
        return {"pseudotime": cells} if cells.exists() else {"samples": self.folder / "samples.tsv"}

    def arguments(self) -> list[object]:
        """The study and its regulators, for the command line."""
        [(option, path)] = self.design.items()
        return [self.expression, f"--{option}", path, "--regulators", self.regulators]

    def read(self) -> rg.Study:
        return rg.read(self.expression, **self.design)

    def infer(self, **options: Any) -> rg.Network:
        return rg.infer(self.read(), regulators=self.regulators, top="all", threads=1, **options)

    def aupr(self, edges: Any, gold: str = "gold.tsv") -> float:
        return rg.score(edges, gold=self.folder / gold).aupr

    def edges(self, name: str) -> pd.DataFrame:
        """One of the folder's lists of edges."""
        return pd.read_csv(self.folder / name, sep="\t", keep_default_na=False)


def real_studies(data: Path, names: list[str] | None = None) -> list[RealStudy]:
    return [RealStudy(data / "real" / name) for name in names or ORGANISMS]
