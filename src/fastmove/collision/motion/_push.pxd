from libc.stdint cimport int64_t

from fastmove.collision.motion._axes cimport AxisMove
from fastmove.collision.motion._slopes cimport RAISED, MoveResult
from fastmove.collision.scene._body_grid cimport BodyGrid
from fastmove.collision.scene._collector cimport Collector, Mover, RankedVector

cdef MoveResult move_x(Collector collector, Mover* mover, AxisMove* axis) except RAISED
cdef MoveResult move_y(Collector collector, Mover* mover, AxisMove* axis) except RAISED
cdef int append_ranked(
    RankedVector* vector, int64_t first_key, int64_t second_key, BodyGrid grid, int64_t entry
) except -1
cdef void sort_ranked(RankedVector* vector, Py_ssize_t first) noexcept
