"""The methods, by name. They know nothing of files or of the terminal.

Each package describes itself in a record from `interface`. A package is imported only when its
method is asked for, so that ``regulode --help`` can list the names without loading NumPy.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regulode.methods.interface import FitMethod, InferenceMethod

DEFAULT_METHOD = "fused"
DEFAULT_FIT_METHOD = "stepwise"
DEFAULT_SEED = 0


def _fused() -> "InferenceMethod[Any]":
    from regulode.methods.fused import FUSED

    return FUSED


def _pfbnet() -> "InferenceMethod[Any]":
    from regulode.methods.pfbnet import PFBNET

    return PFBNET


def _iregard() -> "InferenceMethod[Any]":
    from regulode.methods.iregard import IREGARD

    return IREGARD


def _regard() -> "InferenceMethod[Any]":
    from regulode.methods.iregard import REGARD

    return REGARD


def _stepwise() -> "FitMethod[Any]":
    from regulode.methods.stepwise import STEPWISE

    return STEPWISE


def _iregard_fit() -> "FitMethod[Any]":
    from regulode.methods.iregard import IREGARD_FIT

    return IREGARD_FIT


def _regard_fit() -> "FitMethod[Any]":
    from regulode.methods.iregard import REGARD_FIT

    return REGARD_FIT


METHODS: Mapping[str, Callable[[], "InferenceMethod[Any]"]] = {
    "fused": _fused,
    "pfbnet": _pfbnet,
    "iregard": _iregard,
    "regard": _regard,
}
"""For each method of `infer`, a function that loads its record."""

FIT_METHODS: Mapping[str, Callable[[], "FitMethod[Any]"]] = {
    "stepwise": _stepwise,
    "iregard": _iregard_fit,
    "regard": _regard_fit,
}
"""For each method of `fit`, a function that loads its record."""
