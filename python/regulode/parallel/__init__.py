"""The runner that all methods share: threads, progress, Ctrl-C, checkpoints and clusters."""

from regulode.parallel.blocks import Block, Result, Task
from regulode.parallel.jobs import Job
from regulode.parallel.limits import check_memory, thread_count
from regulode.parallel.runner import Runner
from regulode.parallel.threads import in_threads

__all__ = [
    "Block",
    "Job",
    "Result",
    "Runner",
    "Task",
    "check_memory",
    "in_threads",
    "thread_count",
]
