"""Regulators' activities in a study's samples and in single cells."""

from regulode.api.activities.in_cells import annotate
from regulode.api.activities.in_samples import activity

__all__ = ["activity", "annotate"]
