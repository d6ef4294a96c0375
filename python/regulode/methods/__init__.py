"""The methods of inference. They know nothing of files or of the terminal.

A method is a module with a frozen dataclass ``Options``, ``cost(question, options) -> Cost`` and
``infer(question, options, runner, seed) -> EdgeTables``.
"""

DEFAULT_METHOD = "fused"
DEFAULT_SEED = 0

METHODS = {
    "fused": "regulode.methods.fused",
    "pfbnet": "regulode.methods.pfbnet",
}
