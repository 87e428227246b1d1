from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._walls cimport Walls
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.search._query cimport Answer


cdef bint is_on_floor(const Walls* walls, Point point) noexcept
cdef Point inside_cell(const Walls* walls, Point point) noexcept
cdef int closest_places(
    const Walls* walls, AgentMap agent_map, Point goal, double radius, const Cell* start,
    Vector* places,
) except -1
cdef int search_windows(
    Kind kind, AgentMap agent_map, Cell start, Cells goals, Answer* answer
) except -1
cdef Point search_places(
    Kind kind, AgentMap agent_map, Cell start, const Vector* places, Answer* answer
) except *
