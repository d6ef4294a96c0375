"""The methods of inference. They know nothing of files or of the terminal.

A method is a module with a frozen dataclass of options and a function
``infer(question, options, runner, seed) -> EdgeTables``.
"""
