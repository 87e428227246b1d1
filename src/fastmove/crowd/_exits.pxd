from fastmove.crowd._terrain cimport Terrain

cdef int check_walls(Terrain terrain, dict burials, Py_ssize_t id, bint is_placed) except -1
