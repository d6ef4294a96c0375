"""The methods of inference. They know nothing of files or of the terminal.

A method is a module with a frozen dataclass ``Options``, ``cost(question, options) -> Cost`` and
``infer(question, options, runner, seed) -> EdgeTables``.
"""

DEFAULT_METHOD = "fused"
DEFAULT_SEED = 0

METHODS = {
    "fused": ("fused", "Options"),
    "pfbnet": ("pfbnet", "Options"),
    "iregard": ("iregard", "Options"),
    "regard": ("iregard", "RegardOptions"),
}
"""For each method its module here, and the class of its options in that module."""

DEFAULT_FIT_METHOD = "stepwise"
FIT_METHODS = {
    "stepwise": ("stepwise", "Options"),
    "iregard": ("iregard", "Options"),
    "regard": ("iregard", "RegardOptions"),
}
"""Likewise. Each has ``fit(study, candidates, options, runner, seed) -> regulode.model.Fit``."""
