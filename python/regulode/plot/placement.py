"""Places the labelled boxes of a small network so that none overlap. Lengths are in points."""

import numpy as np

from regulode.types import Floats, Indices

ARROW = 30.0
"""The room that an edge wants between its boxes."""
MARGIN = 7.0
ONE_SIDED = 5
STARTS, ROUNDS = 8, 100


def arrange(edges: Indices, boxes: Floats, room: Floats) -> tuple[Floats, float]:
    """The centres of ``boxes`` (nodes x 2) in ``room``, and the factor that makes them fit.

    ``edges`` is edges x 2. Each connected part is laid out alone, and the parts go on shelves.
    """
    distance = _distances(edges, len(boxes))
    first_reached = np.isfinite(distance).argmax(axis=1)
    parts = [np.flatnonzero(first_reached == node) for node in np.unique(first_reached)]
    centres = np.zeros_like(boxes)
    sizes = np.zeros((len(parts), 2))
    for i, part in enumerate(parts):
        inside = np.searchsorted(part, edges[np.isin(edges[:, 0], part)])
        hub = next((end for end in inside[0] if (inside == end).any(axis=1).all()), None)
        if hub is None:
            places = _spread(inside, distance[np.ix_(part, part)], boxes[part])
        else:
            places = _fan(hub, boxes[part])
        half = boxes[part] / 2 + [MARGIN, MARGIN / 2 + 1]
        centres[part] = places - (places - half).min(axis=0)
        sizes[i] = (centres[part] + half).max(axis=0)
    widths = np.geomspace(sizes[:, 0].max(), sizes[:, 0].sum(), 40)
    packings = (_shelve(sizes, width) for width in widths)
    corners, extent = max(packings, key=lambda packing: (room / packing[1]).min())
    for part, corner in zip(parts, corners, strict=True):
        centres[part] += corner
    scale = float((room / extent).min())
    stretch = np.minimum(room / extent, min(1.35 * scale, 2.5))
    return (centres - extent / 2) * stretch + room / 2, min(scale, 1.25)


def _fan(hub: int, boxes: Floats) -> Floats:
    """A hub with its neighbours in an arc on one side or both, where long names take least room."""
    places = np.zeros_like(boxes)
    others = np.delete(np.arange(len(boxes)), hub)
    sides = np.array_split(others, 1 if len(others) <= ONE_SIDED else 2)
    for direction, side in zip((1, -1), sides, strict=False):
        y = (np.arange(len(side)) - (len(side) - 1) / 2) * (boxes[hub, 1] + MARGIN / 2)
        gap = ARROW + 0.55 * np.sqrt(1.1 * y[0] ** 2 - y**2)
        x = gap + (boxes[hub, 0] + boxes[side, 0]) / 2
        places[side] = np.column_stack([direction * x, y])
    return places


def _distances(edges: Indices, nodes: int) -> Floats:
    """The lengths of the shortest paths, in which a hub's edges are longer to give it room."""
    degree = np.bincount(edges.ravel())[edges]
    distance = np.where(np.eye(nodes), 0, np.inf)
    distance[*edges.T] = distance[*edges.T[::-1]] = (
        np.sqrt(degree / 6 * (degree > 2)).sum(1).clip(1)
    )
    for via in range(nodes):
        distance = np.minimum(distance, distance[:, via, None] + distance[via])
    return distance


def _least_stress(distance: Floats) -> Floats:
    """Kamada and Kawai's energy, lowered by majorisation from a few starts at once.

    NetworkX has this layout, but importing it and its optimiser takes longer than a whole report.
    """
    weight = np.where(distance > 0, distance, np.inf) ** -2
    solve = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight, rcond=1e-10)
    places = np.random.default_rng(0).normal(size=(STARTS, len(distance), 2)) @ [1, 1j]
    for _ in range(ROUNDS):
        offset = places[:, :, None] - places[:, None]
        places = (weight * distance / (np.abs(offset) + 1e-9) * offset).sum(axis=2) @ solve
    best = places[(weight * (np.abs(offset) - distance) ** 2).sum(axis=(1, 2)).argmin()]
    return np.column_stack([best.real, best.imag])


def _spread(edges: Indices, distance: Floats, boxes: Floats) -> Floats:
    """The layout of least stress, with its long side across, then pushed apart."""
    places = _least_stress(distance)
    places = places @ np.linalg.svd(places, full_matrices=False)[2].T
    places *= 0.6 * boxes.mean(axis=0) + ARROW
    wanted = (boxes[:, None] + boxes) / 2 + MARGIN
    wanted[edges[:, 0], edges[:, 1]] += ARROW / 2
    wanted = np.maximum(wanted, wanted.transpose(1, 0, 2))
    places += np.random.default_rng(0).normal(0, 0.01, places.shape)
    for _ in range(ROUNDS):
        places += _off_boxes(places, wanted) + _off_edges(places, boxes, edges)
    apart = (np.abs(places[:, None] - places) / (wanted - MARGIN / 2)).max(axis=2)
    np.fill_diagonal(apart, 1)
    return np.asarray(places / apart.min())


def _off_boxes(places: Floats, wanted: Floats) -> Floats:
    """Moves boxes that are nearer than ``wanted`` apart, in the direction that is shorter."""
    offset = places[:, None] - places
    overlap = np.maximum(wanted - np.abs(offset), 0)
    shorter = overlap == overlap.min(axis=2, keepdims=True)
    return np.asarray((np.sign(offset) * overlap * shorter).sum(axis=1) / 2)


def _off_edges(places: Floats, boxes: Floats, edges: Indices) -> Floats:
    """Moves boxes off the edges that pass under them, which would look like their own."""
    start, span = places[edges[:, 0]], places[edges[:, 1]] - places[edges[:, 0]]
    length = np.hypot(*span.T)
    normal = span[:, ::-1] * [1, -1] / length[:, None]
    offset = places[:, None] - start
    along, across = (offset * span).sum(axis=2) / length**2, (offset * normal).sum(axis=2)
    reach = boxes / 2 @ np.abs(normal).T + 3
    push = np.maximum(reach - np.abs(across), 0) * np.sign(across) * (np.abs(along - 0.5) < 0.49)
    return np.asarray(np.clip(push, -4, 4) @ normal / 4)


def _shelve(sizes: Floats, width: float) -> tuple[Floats, Floats]:
    """The corners of rectangles in rows of at most ``width``, and the size of it all.

    Short rectangles stack up beside a tall one.
    """
    corners = np.zeros_like(sizes)
    top = bottom = left = right = filled = 0.0
    for i in np.argsort(-sizes[:, 1].round(), kind="stable"):
        wide, high = sizes[i]
        if filled + high > bottom + 1 or left + wide > width + 1:
            left, filled = right, top
        if left + wide > width + 1:
            top = filled = bottom
            left = right = 0.0
        corners[i] = left, filled
        filled += high
        right, bottom = max(right, left + wide), max(bottom, filled)
    return corners, (corners + sizes).max(axis=0)
