from fastmove._base._points cimport Point
from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.motion._sweep cimport Sweep
from fastmove.collision.scene._collector cimport Mover


cdef Point sweep_among_agents(
    BodyStore store, Py_ssize_t row, Mover* mover, Sweep* move, double dt
) except *
