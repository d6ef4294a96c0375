"""The errors that users are meant to read."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the remedy."""


class RunError(RuntimeError):
    """Work on good input failed. The message names the targets."""


def require(holds: bool, name: str, expected: str, found: object) -> None:
    """Refuse an option's value, saying what was expected and what came."""
    if not holds:
        raise InputError(f"{name} must be {expected}, but is {found!r}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the package {module}. In regulode's folder, run: pip install '.[{extra}]'"
        ) from error
