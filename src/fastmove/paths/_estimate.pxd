# Lower bounds on the cost to a target. Both are consistent, so no cell is expanded twice.
#
# One is the cost with no walls and every cell at the least cost. The other is the triangle
# inequality over exact distances to a few landmarks: Goldberg and Harrelson, "Computing the
# Shortest Path: A* Search Meets Graph Theory".

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs

from fastmove.paths._cells cimport Cell


cdef enum:
    LANDMARKS = 8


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
    cdef const int32_t* row
    cdef int32_t landmark, gap, widest = 0
    if estimate.distances == NULL:
        return open_estimate(estimate, cell)
    row = estimate.distances + <int64_t>index * LANDMARKS
    for landmark in range(LANDMARKS):
        gap = row[landmark] - estimate.at_target[landmark]
        widest = max(widest, max(gap & estimate.farther, -gap & estimate.nearer))
    return max(open_estimate(estimate, cell), widest * estimate.scale)
