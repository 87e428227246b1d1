from fastmove.collision.motion._axes cimport AxisMove
from fastmove.collision.motion._slopes cimport RAISED, MoveResult
from fastmove.collision.scene._collector cimport Collector, Mover

cdef MoveResult move_x(Collector collector, Mover* mover, AxisMove* axis) except RAISED
cdef MoveResult move_y(Collector collector, Mover* mover, AxisMove* axis) except RAISED
cdef bint has_riders(Collector collector, Mover* mover) except -1
