"""The true shortest routes for a point, by a visibility graph over the walls' convex corners.

A point may touch a wall, but not pass between two walls that meet at a corner.

Coordinates here are in half cells, so that all tests are exact in integers: cell corners are
even and cell centres odd. The same numbers index the map's *elements*: (odd, odd) is the inside
of a cell, (even, even) is a corner, and the rest are edges.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

PROBE_DENOMINATORS = (2, 3, 5, 7)  # probes at these fractions rule out most segments cheaply
BATCH = 256  # nodes whose segments are tested together, which bounds memory


def walls_around_corners(walkable):
    """For every cell corner, whether there is a wall to its NW, NE, SW and SE."""
    walls = ~np.pad(walkable, 1)
    return walls[:-1, :-1], walls[:-1, 1:], walls[1:, :-1], walls[1:, 1:]


def closed_elements(walkable):
    """The elements that a route may not meet, indexed [y, x]."""
    north_west, north_east, south_west, south_east = walls_around_corners(walkable)
    height, width = walkable.shape
    closed = np.empty((2 * height + 1, 2 * width + 1), bool)
    closed[1::2, 1::2] = ~walkable
    closed[::2, 1::2] = (north_east & south_east)[:, :-1]
    closed[1::2, ::2] = (south_west & south_east)[:-1]
    # A corner is closed only as a diagonal gap. Passing any other meets a wall next.
    closed[::2, ::2] = (
        (north_west == south_east) & (north_east == south_west) & (north_west != north_east)
    )
    return closed


def convex_corners(walkable):
    """The corners that touch one wall, and the sign of the slope that points into that wall."""
    around = walls_around_corners(walkable)
    north_west, _, _, south_east = around
    y, x = np.nonzero(sum(around) == 1)
    return 2 * np.column_stack([x, y]), np.where((north_west | south_east)[y, x], 1, -1)


def element_at(numerator, denominator):
    """The index of the element that holds the coordinate numerator / denominator."""
    cell, remainder = np.divmod(numerator, 2 * denominator)
    return 2 * cell + (remainder != 0)


def element_after(element, delta):
    """The element that a point is in just after leaving `element` in the direction of `delta`."""
    return element + np.sign(delta) * (element % 2 == 0)


def blocked_at_columns(closed, starts, deltas):
    """Which segments meet a closed element on, or just after, a vertical line that they cross."""
    (x, y), (dx, dy) = starts.T, deltas.T
    first = 2 - x % 2  # the distance to the first line
    counts = (np.abs(dx) - first + 1).clip(0) // 2
    segment = np.repeat(np.arange(len(starts)), counts)
    ordinal = np.arange(len(segment)) - (counts.cumsum() - counts)[segment]
    x, y, dx, dy, distance = x[segment], y[segment], dx[segment], dy[segment], first[segment]
    distance += 2 * ordinal
    column = x + np.sign(dx) * distance
    row = element_at(y * np.abs(dx) + dy * distance, np.abs(dx))
    hit = closed[row, column] | closed[element_after(row, dy), element_after(column, dx)]
    return np.bincount(segment[hit], minlength=len(starts)) > 0


def are_clear(closed, starts, ends):
    """Which of the segments a point can follow."""
    deltas = ends - starts
    x, y = starts.T
    next_x, next_y = element_after(starts, deltas).T
    return ~(
        closed[y, x]
        | closed[next_y, next_x]
        | blocked_at_columns(closed, starts, deltas)
        | blocked_at_columns(closed.T, starts[:, ::-1], deltas[:, ::-1])
    )


def visible_pairs(closed, nodes, wall_slopes):
    """Yield arrays of the node pairs that a taut route could join."""
    x, y = nodes.T
    for batch in range(0, len(nodes), BATCH):
        first, second = np.nonzero(np.arange(len(nodes))[batch:][:BATCH, None] < range(len(nodes)))
        first += batch
        # A taut route only grazes a corner: its line never points into the wall there.
        slope = np.sign(x[second] - x[first]) * np.sign(y[second] - y[first])
        keep = (slope * wall_slopes[first] <= 0) & (slope * wall_slopes[second] <= 0)
        first, second = first[keep], second[keep]
        for parts in PROBE_DENOMINATORS:
            for part in range(1, parts):
                column = element_at(x[first] * part + x[second] * (parts - part), parts)
                row = element_at(y[first] * part + y[second] * (parts - part), parts)
                keep = ~closed[row, column]
                first, second = first[keep], second[keep]
        keep = are_clear(closed, nodes[first], nodes[second])
        yield np.column_stack([first[keep], second[keep]])


def shortest_lengths(walkable, queries):
    """The length in cells of the shortest route between the cell centres of each query."""
    centers = 2 * np.array([cell for query in queries for cell in (query.start, query.goal)]) + 1
    corners, wall_slopes = convex_corners(walkable)
    nodes = np.vstack([centers, corners])
    wall_slopes = np.concatenate([np.zeros(len(centers), int), wall_slopes])
    pairs = np.vstack([*visible_pairs(closed_elements(walkable), nodes, wall_slopes)])
    first, second = pairs.T.astype(np.int32)
    lengths = np.linalg.norm(nodes[first] - nodes[second], axis=1) / 2
    graph = sparse.csr_array((lengths, (first, second)), shape=(len(nodes), len(nodes)))
    starts = np.arange(0, len(centers), 2)
    return csgraph.dijkstra(graph, directed=False, indices=starts)[:, starts + 1].diagonal()
