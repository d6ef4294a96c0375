"""The runner that all methods share: threads, progress, Ctrl-C, checkpoints and clusters."""

from regulode.parallel.blocks import Block, Result, Task
from regulode.parallel.runner import Runner

__all__ = ["Block", "Result", "Runner", "Task"]
