"""What is believed of the network before the study is seen."""

from dataclasses import dataclass

import numpy as np

from regulode.types import Array, Floats, Indices


@dataclass(frozen=True, eq=False)
class Prior:
    """The edges of a prior network whose targets were measured, each listed once.

    Regulators are in the order of `name_key`, and edges in order of target and then regulator, so
    the order of the file leaves no trace. There are no self-edges.
    """

    regulators: tuple[str, ...]
    """Spelled as the study spells them, if it has them."""
    columns: Indices
    """For each regulator its position among the genes, or -1 if it was not measured."""
    regulator: Indices
    """For each edge, its regulator's position in `regulators`."""
    target: Indices
    """For each edge, its target's position among the genes."""
    weight: Floats
    """For each edge, a float32 above 0 on the file's own scale; 1 if the file has no weights."""
    sign: Array
    """For each edge, an int8: 1, -1, or 0 when the file does not say."""

    def __len__(self) -> int:
        return len(self.target)

    def among(self, genes: Indices) -> "Prior":
        """The prior of a study that is cut to ``genes``, which are increasing positions."""
        kept = np.isin(self.target, genes)
        return Prior(
            self.regulators,
            np.where(np.isin(self.columns, genes), np.searchsorted(genes, self.columns), -1),
            self.regulator[kept],
            np.searchsorted(genes, self.target[kept]),
            self.weight[kept],
            self.sign[kept],
        )

    def matrix(self, targets: Indices, regulators: Indices) -> Floats:
        """Targets x regulators, both as increasing positions among the genes: signed weights."""
        source = self.columns[self.regulator]
        used = np.isin(self.target, targets) & np.isin(source, regulators)
        row = np.searchsorted(targets, self.target[used])
        column = np.searchsorted(regulators, source[used])
        matrix = np.zeros((len(targets), len(regulators)), dtype=np.float32)
        matrix[row, column] = np.where(self.sign < 0, -self.weight, self.weight)[used]
        return matrix
