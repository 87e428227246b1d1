from fastmove._base._points cimport Point
from fastmove.crowd._walls cimport Walls
from fastmove.paths.map._agent_map cimport AgentMap


cdef Point nearest_open_point(const Walls* walls, Point point) except *
cdef list other_sides(const Walls* walls, AgentMap fits, Point goal)
