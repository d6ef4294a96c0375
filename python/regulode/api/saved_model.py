"""`SSystem`: a model together with the files that it is kept in."""

from typing import Self

from regulode.io.atomic import FilePath
from regulode.io.models.model_json import read_model, write_model
from regulode.io.models.sbml import write_sbml
from regulode.model import Model


class SSystem(Model):
    """The model that `fit` gives: one differential equation per gene, on a linear scale.

    `simulate`, `screen` and `bands` predict, and `save`, `load` and `export` keep it in files.
    """

    def save(self, path: FilePath) -> None:
        """Write the model as ``model.json``."""
        write_model(self, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a ``model.json`` of this release or an earlier one."""
        return cls(**vars(read_model(path)))

    def export(self, path: FilePath) -> None:
        """Write the model as SBML Level 3."""
        write_sbml(self, path)
