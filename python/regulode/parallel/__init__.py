"""The runner that all methods share: threads, progress, Ctrl-C, checkpoints and clusters."""

from regulode.parallel.blocks import Block, Result, Task
from regulode.parallel.jobs import Job
from regulode.parallel.limits import check_memory
from regulode.parallel.runner import Runner

__all__ = ["Block", "Job", "Result", "Runner", "Task", "check_memory"]
