from fastmove.crowd.planning._map_tracker cimport MapTracker

cdef int check_walls(MapTracker tracker, dict old_floors, Py_ssize_t id, bint is_placed) except -1
