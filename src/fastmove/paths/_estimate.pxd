# Lower bounds on the cost to a target. Both are consistent, so no cell is expanded twice.
#
# One is the cost with no walls and every cell at the least cost. The other is the triangle
# inequality over exact distances to a few landmarks: Goldberg and Harrelson, "Computing the
# Shortest Path: A* Search Meets Graph Theory".

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs

from fastmove.paths._cells cimport Cell


cdef extern from "portable.h" nogil:
    int32_t widest_gap "fastmove_widest_gap"(const int32_t*, const int32_t*, int32_t, int32_t)


cdef enum:
    LANDMARKS = 12  # as many as widest_gap compares


cdef struct Estimate:
    Cell target
    int64_t straight              # units in the cheapest straight step
    int64_t saving                # what a diagonal step saves over two of those
    const int32_t* distances      # [index][landmark]; NULL without landmarks
    int32_t at_target[LANDMARKS]
    int64_t scale                 # units in one unit of `distances`
    # All ones or zero: whether being farther from a landmark than the target is, or nearer,
    # proves a cost. With weights a way and its reverse differ in cost, so only one does.
    int32_t farther
    int32_t nearer


cdef inline int64_t open_estimate(const Estimate* estimate, Cell cell) noexcept nogil:
    cdef int32_t dx = abs(cell.x - estimate.target.x), dy = abs(cell.y - estimate.target.y)
    return estimate.straight * (dx + dy) - estimate.saving * min(dx, dy)


cdef inline int64_t estimate_from(
    const Estimate* estimate, Cell cell, int32_t index
) noexcept nogil:
    cdef int32_t gap
    if estimate.distances == NULL:
        return open_estimate(estimate, cell)
    gap = widest_gap(
        estimate.distances + <int64_t>index * LANDMARKS,
        estimate.at_target,
        estimate.farther,
        estimate.nearer,
    )
    return max(open_estimate(estimate, cell), gap * estimate.scale)
