"""Finds agents by where they are.

One query of a circle or a rect tests every agent, which is less work than indexing them. Each of
some agents' closest other agent comes from a k-d tree of the candidates. The tree is implicit: the
middle of a range of nodes splits the rest along its `axis`.
"""

from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove.crowd._agents cimport AgentStore, is_on_map
from fastmove.crowd._walls cimport squared_distance

import numpy as np


cdef enum:
    LEAF_NODES = 8  # a range of no more is not split
    FEW_AGENTS = 32  # asking or to choose from: trying all is then quicker than sorting them
    NOBODY = -1


cdef struct Node:
    double place[2]
    int64_t id
    int64_t axis


cdef struct Query:
    double place[2]
    int64_t id
    double least  # the squared distance to `closest`, or else the limit
    int64_t closest


def find_near(AgentStore store not None, double x, double y, double radius):
    """The agents within a distance of a point, closest first and then by id."""
    found, squares = np.empty(store.end, np.int64), np.empty(store.end)
    cdef int64_t* ids = <int64_t*>address(found)
    cdef double* squared = <double*>address(squares)
    cdef Py_ssize_t id, count = 0
    cdef double square
    for id in range(store.end):
        square = squared_distance(store.positions[id], Point(x, y))
        if square <= radius * radius and is_on_map(store, id):
            ids[count], squared[count] = id, square
            count += 1
    return found[squares[:count].argsort(kind="stable")]


def find_inside(AgentStore store not None, double left, double top, double width, double height):
    """The agents in a rect, less its right and bottom edges, by id."""
    found = np.empty(store.end, np.int64)
    cdef int64_t* ids = <int64_t*>address(found)
    cdef Py_ssize_t id, count = 0
    cdef Point center
    for id in range(store.end):
        center = store.positions[id]
        if left <= center.x < left + width and top <= center.y < top + height:
            ids[count] = id
            count += is_on_map(store, id)
    return found[:count].copy()


def find_nearest(positions, const int64_t[:] ids not None, among, double within):
    """The closest of `among`, which is sorted and distinct, to each of `ids`; or NOBODY."""
    cdef const double[:, :] places = positions
    cdef const int64_t[:] candidates = (
        among if min(len(ids), len(among)) <= FEW_AGENTS else without_repeats(positions, among)
    )
    storage = np.empty((len(candidates) + 1, sizeof(Node)), dtype=np.uint8)
    result = np.empty(len(ids), dtype=np.int64)
    cdef Node* nodes = <Node*>address(storage)
    cdef int64_t[:] closest = result
    cdef Py_ssize_t number
    cdef int64_t id
    cdef Query query
    for number in range(len(candidates)):
        id = candidates[number]
        nodes[number] = Node([places[id, 0], places[id, 1]], id, 0)
    build(nodes, len(candidates))
    for number in range(len(ids)):
        id = ids[number]
        query = Query([places[id, 0], places[id, 1]], id, within * within, NOBODY)
        search(nodes, len(candidates), &query)
        closest[number] = query.closest
    return result


cdef object without_repeats(positions, among):
    """Keep two agents of each spot: no others can be an answer, yet a query would try all."""
    ordered = among[np.lexsort(positions[among].T)]
    points = positions[ordered]
    is_early = (points[2:] != points[:max(len(points) - 2, 0)]).any(axis=1)
    return np.concatenate([ordered[:2], ordered[2:][is_early]])


cdef void build(Node* nodes, Py_ssize_t count) noexcept nogil:
    cdef double[2] low, high
    cdef Py_ssize_t number, middle = count // 2
    cdef int axis
    if count <= LEAF_NODES:
        return
    for axis in range(2):
        low[axis] = high[axis] = nodes.place[axis]
        for number in range(count):
            low[axis] = min(low[axis], nodes[number].place[axis])
            high[axis] = max(high[axis], nodes[number].place[axis])
    axis = high[1] - low[1] > high[0] - low[0]
    select(nodes, count, middle, axis)
    nodes[middle].axis = axis
    build(nodes, middle)
    build(nodes + middle + 1, count - middle - 1)


cdef void select(Node* nodes, Py_ssize_t count, Py_ssize_t rank, int axis) noexcept nogil:
    """Hoare's selection: no node before the one at `rank` is greater, and none after it less."""
    cdef Py_ssize_t first = 0, last = count - 1, left, right
    cdef double pivot
    while first < last:
        left, right, pivot = first, last, nodes[rank].place[axis]
        while left <= right:
            while nodes[left].place[axis] < pivot:
                left += 1
            while nodes[right].place[axis] > pivot:
                right -= 1
            if left <= right:
                nodes[left], nodes[right] = nodes[right], nodes[left]
                left, right = left + 1, right - 1
        first, last = left if right < rank else first, right if rank < left else last


cdef void search(const Node* nodes, Py_ssize_t count, Query* query) noexcept nogil:
    cdef Py_ssize_t number, middle = count // 2
    if count <= LEAF_NODES:
        for number in range(count):
            consider(&nodes[number], query)
        return
    cdef double gap = query.place[nodes[middle].axis] - nodes[middle].place[nodes[middle].axis]
    cdef bint is_after = gap > 0
    consider(&nodes[middle], query)
    for _ in range(2):  # the query's own side, then the other if that could be as close
        if is_after:
            search(nodes + middle + 1, count - middle - 1, query)
        else:
            search(nodes, middle, query)
        if gap * gap > query.least:
            return
        is_after = not is_after


cdef inline void consider(const Node* node, Query* query) noexcept nogil:
    cdef double dx = node.place[0] - query.place[0], dy = node.place[1] - query.place[1]
    cdef double squared = dx * dx + dy * dy
    if node.id != query.id and squared <= query.least:
        if squared < query.least or query.closest == NOBODY or node.id < query.closest:
            query.least, query.closest = squared, node.id
