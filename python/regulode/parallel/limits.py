"""How much of the machine this process may use."""

import psutil

from regulode.errors import InputError

GIB = 2**30


def check_memory(needed: float, remedy: str) -> None:
    """Refuse a job that needs more bytes of memory than are free."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This job needs about {needed / GIB:,.1f} GiB of memory, "
            f"and {free / GIB:,.1f} GiB are free. {remedy}"
        )
