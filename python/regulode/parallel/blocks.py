"""The unit of work: a block of targets."""

from collections.abc import Callable
from typing import Any

from regulode._core import Control
from regulode.arrays import Array

Block = range
"""Consecutive positions in a round's list of targets."""

Result = dict[str, Array]
"""Numeric arrays by name, each with one row for each target."""

Task = Callable[[Any, Any, Block, Control], Result]
"""``task(data, state, block, control)``: a module-level function whose result for a target does
not depend on the rest of the block. It reports to ``control.advance`` at least every 100 ms."""
