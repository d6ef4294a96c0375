"""Gene regulatory networks and ODE models from expression time courses.

Public names load on first use, so that ``regulode --help`` imports neither NumPy nor pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regulode._core import __version__ as __version__
from regulode.errors import InputError as InputError

if TYPE_CHECKING:
    from regulode import plot as plot
    from regulode import synthetic as synthetic
    from regulode.api.activities import activity as activity
    from regulode.api.activities import annotate as annotate
    from regulode.api.fitting import fit as fit
    from regulode.api.inferring import infer as infer
    from regulode.api.reading import read as read
    from regulode.api.saved_model import SSystem as SSystem
    from regulode.api.suggesting import suggest as suggest
    from regulode.network import Network as Network
    from regulode.reporting import report as report
    from regulode.scoring import score as score
    from regulode.study import Study as Study

_HOMES = {
    "Network": "network",
    "SSystem": "api.saved_model",
    "fit": "api.fitting",
    "Study": "study",
    "read": "api.reading",
    "infer": "api.inferring",
    "suggest": "api.suggesting",
    "activity": "api.activities",
    "annotate": "api.activities",
    "score": "scoring",
    "report": "reporting",
}


def __getattr__(name: str) -> Any:
    if name in ("plot", "synthetic"):
        return import_module(f"regulode.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'regulode' has no attribute {name!r}")
    return getattr(import_module(f"regulode.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
