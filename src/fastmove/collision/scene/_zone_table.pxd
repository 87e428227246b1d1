from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._fixed_point cimport Box, grown, to_fixed
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._rtree cimport RTree
from fastmove.collision.scene._zone_shape cimport ZoneShape


cdef class ZoneTable:
    cdef Vector shapes   # of ZoneShape, by the zone's number
    cdef Vector corners  # of Point: those of every polygon. They never move
    cdef RTree tree      # a box round each zone, whose source is the zone's number
    cdef Vector found    # of Shape: scratch
    cdef Vector heap     # of int64_t: scratch

    cdef int add(self, const ZoneShape* zone) except -1
    cdef int add_circle(self, Point center, double radius) except -1
    cdef int add_rect(self, double x, double y, double width, double height) except -1
    cdef int add_polygon(self, list corners) except -1
    cdef int collect(self, const Extent* region, Vector* numbers) except -1


cdef inline Box box_round(const Extent* extent) noexcept:
    """A step larger all round, so that rounding loses no overlap."""
    cdef Point low = extent.low, high = extent.high
    return grown(Box(to_fixed(low.x), to_fixed(low.y), to_fixed(high.x), to_fixed(high.y)), 1, 1)
