# The whole work of a search, for choosing between ways to answer. It is in cells of a block.

from libc.stdint cimport int64_t

from fastmove.paths.map._cells cimport Cells, steps_between
from fastmove.paths.search._query cimport Answer


cdef enum:  # an Answer leaves out the scans over open ground, which grow with a path's span
    DIRECT_STEPS_PER_WORK = 3
    WORK_PER_SEARCHED_STEP = 2


cdef inline int64_t work_with_scans(const Answer* answer) noexcept:
    """For a path that was found. The work of failing depends on what is cached."""
    cdef Cells corners = answer.corners
    cdef int64_t steps = steps_between(corners.items[0], corners.items[corners.count - 1])
    if answer.work:
        return answer.work + steps * WORK_PER_SEARCHED_STEP
    return steps // DIRECT_STEPS_PER_WORK
