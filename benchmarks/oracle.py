"""Right answers that owe nothing to fastmove: scipy's Dijkstra, and a check of every step.

The movement rule is Moving AI's: eight directions, sqrt(2) for a diagonal, and no cut corners.
Maps are boolean arrays indexed [y, x]; cells are (x, y); a node is y * width + x.
"""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

COST_TOLERANCE = 0.01  # some scenario files round their costs to two decimals
STEPS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


def step_origins(walkable, dx, dy, *, cut_corners=False):
    """The cells from which the step (dx, dy) is legal."""
    height, width = walkable.shape
    padded = np.pad(walkable, 1)

    def open_at(dx, dy):
        return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    legal = walkable & open_at(dx, dy)
    return legal if cut_corners else legal & open_at(dx, 0) & open_at(0, dy)


def step_graph(walkable, *, cut_corners=False):
    """A sparse matrix of the cost of every legal step, from node to node."""
    width = walkable.shape[1]
    legal = [step_origins(walkable, *step, cut_corners=cut_corners).ravel() for step in STEPS]
    nodes, steps = np.nonzero(np.column_stack(legal))
    offsets = np.array([dy * width + dx for dx, dy in STEPS])
    lengths = np.array([math.hypot(*step) for step in STEPS])
    ends = nodes.astype(np.int32), (nodes + offsets[steps]).astype(np.int32)
    return sparse.csr_array((lengths[steps], ends), shape=(walkable.size, walkable.size))


def hex_graph(walkable):
    """As `step_graph`, for hexes whose odd rows are shifted right."""
    steps, width = step_graph(walkable, cut_corners=True).tocoo(), walkable.shape[1]
    (y, x), (next_y, next_x) = np.divmod(steps.row, width), np.divmod(steps.col, width)
    shares_a_side = (y == next_y) | (x == next_x) | ((next_x > x) == (y % 2 == 1))
    graph = sparse.csr_array((shares_a_side * 1.0, (steps.row, steps.col)), shape=steps.shape)
    graph.eliminate_zeros()
    return graph


def close_steps(graph, width, fences):
    """Remove the steps between these pairs of nodes, and the diagonals that pass between them."""
    for a, b in fences.tolist():
        along = width if abs(a - b) == 1 else 1
        for start, end in (a, b), (b, a):
            for shift in -along, 0, along:
                for origin, target in (start, end + shift), (start + shift, end):
                    if 0 <= origin < graph.shape[0]:
                        row = slice(*graph.indptr[origin : origin + 2])
                        graph.data[row][graph.indices[row] == target] = 0
    graph.eliminate_zeros()


def with_links(graph, links, cost):
    """The graph with a link each way between these pairs of nodes, which are not neighbours."""
    ends = np.vstack([links, links[:, ::-1]]).T.astype(np.int32)
    return graph + sparse.csr_array((np.full(ends.shape[1], cost), ends), shape=graph.shape)


def distances_from(walkable, cell, *, cut_corners=False):
    """The cost from `cell` to every cell, indexed [y, x]; infinite where there is no path."""
    graph = step_graph(walkable, cut_corners=cut_corners)
    node = cell[1] * walkable.shape[1] + cell[0]
    return csgraph.dijkstra(graph, indices=node).reshape(walkable.shape)


def regions(walkable):
    """Yield a mask of each connected region, the largest first."""
    # Where corners cannot be cut, diagonal steps join nothing that straight ones do not.
    labels, _ = ndimage.label(walkable)
    sizes = np.bincount(labels.ravel())[1:]
    for index in np.argsort(-sizes, kind="stable"):
        yield labels == index + 1


def is_legal(walkable, query, cells):
    """Whether `cells` goes from the query's start to its goal by legal steps."""
    cells = np.asarray(cells)
    if len(cells) == 0 or (tuple(cells[0]), tuple(cells[-1])) != (query.start, query.goal):
        return False
    if (cells < 0).any() or (cells >= walkable.shape[::-1]).any():
        return False
    x, y = cells.T
    return bool(
        (np.abs(np.diff(cells, axis=0)).max(axis=1) == 1).all()
        and walkable[y, x].all()
        and walkable[y[:-1], x[1:]].all()  # the two cells beside each diagonal step
        and walkable[y[1:], x[:-1]].all()
    )


def length_of(points):
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def is_right(walkable, query, cells):
    """Whether `cells` is a legal and optimal path, or empty where there is no path."""
    if math.isinf(query.cost):
        return len(cells) == 0
    return is_legal(walkable, query, cells) and abs(length_of(cells) - query.cost) <= COST_TOLERANCE


def check_paths(walkable, queries, paths):
    for query, cells in zip(queries, paths, strict=True):
        if not is_right(walkable, query, cells):
            raise AssertionError(f"wrong answer to {query}: {np.asarray(cells).tolist()}")
