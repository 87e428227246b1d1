from fastmove.paths._navmap cimport NavMap


cdef bint needs_heights(NavMap nav_map) noexcept
cdef object heights_of(NavMap nav_map, distance, direction)
