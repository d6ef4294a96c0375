"""Regulators that the data cannot tell apart."""

import numpy as np

from regulode.methods.fused.rows import Rows
from regulode.types import Indices

# Limits on one minus the size of the correlation: always alike, and never alike.
ALIKE, DISTINCT = 0.002, 0.05


def look_alikes(rows: Rows, regulators: Indices) -> list[Indices]:
    """Groups of regulators, as places among them, whose profiles differ by no more than noise."""
    profiles = rows.means[:, regulators] / len(rows.means) ** 0.5
    noise = rows.row_noise(regulators)
    free = np.ones(len(regulators), dtype=bool)
    groups = []
    # The cleanest profile leads each group, so that likeness does not chain from one to the next.
    for leader in np.argsort(noise, kind="stable"):
        if free[leader]:
            # Noise alone puts two copies of one profile half the sum of its shares apart.
            distance = 1 - np.abs(profiles[:, leader] @ profiles)
            members = np.flatnonzero(
                free & (distance <= np.clip(0.6 * (noise + noise[leader]), ALIKE, DISTINCT))
            )
            free[members] = False
            if len(members) > 1:
                groups.append(members)
    return sorted(groups, key=len, reverse=True)
