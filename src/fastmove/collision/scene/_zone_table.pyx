"""The shapes of some zones, which never change, and an R-tree that finds those near a place.

Rects and polygons are rounded to fixed point, as walls are. So a body that is stopped by a wall
only touches a zone that has the same edge.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from fastmove._base._points cimport append_point, points_of
from fastmove._base.checks cimport read_point
from fastmove._base.open_list cimport INDEX_BITS, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, push, reserve
from fastmove.collision.scene._fixed_point cimport to_fixed, to_units
from fastmove.collision.scene._shape cimport SOLID, Shape, init_box_shape, shapes_of

from fastmove._base import checks


cdef enum:
    ZONE_LAYER = 1  # the tree finds only shapes that are on some layer


@cython.final
cdef class ZoneTable:
    def __cinit__(self, tuple zones not None):
        """The numbers are checked again, since those of a loaded zone may be damaged."""
        cdef double x, y, width, height
        cdef list polygons = [corners_of(zone) for zone in zones]
        reserve(&self.corners, sum(map(len, polygons)) + len(zones), sizeof(Point))
        self.tree = RTree()
        for zone, corners in zip(zones, polygons):
            if corners:
                self.add_polygon(corners)
            elif zone.rect is not None:
                x, y, width, height = checks.rect("rect", zone.rect)
                self.add_rect(x, y, width, height)
            else:
                self.add_circle(
                    read_point("center", zone.center), checks.positive("radius", zone.radius)
                )

    def __dealloc__(self):
        free_vector(&self.shapes)
        free_vector(&self.corners)
        free_vector(&self.found)
        free_vector(&self.heap)

    cdef int add(self, const ZoneShape* zone) except -1:
        cdef Shape shape
        init_box_shape(&shape, box_round(&zone.extent), SOLID)
        shape.source, shape.layers = self.shapes.count, ZONE_LAYER
        (<ZoneShape*>push(&self.shapes, sizeof(ZoneShape)))[0] = zone[0]
        return self.tree.add(shape)

    cdef int add_circle(self, Point center, double radius) except -1:
        cdef Point low = Point(center.x - radius, center.y - radius)
        cdef Point high = Point(center.x + radius, center.y + radius)
        cdef ZoneShape zone = ZoneShape(Extent(low, high), center, Point(0, 0), radius, NULL, 0)
        return self.add(&zone)

    cdef int add_rect(self, double x, double y, double width, double height) except -1:
        cdef Point low = rounded(x, y), high = rounded(x + width, y + height)
        cdef Point center = Point((low.x + high.x) / 2, (low.y + high.y) / 2)
        cdef Point half = Point(center.x - low.x, center.y - low.y)
        cdef ZoneShape zone = ZoneShape(Extent(low, high), center, half, 0, NULL, 0)
        return self.add(&zone)

    cdef int add_polygon(self, list corners) except -1:
        cdef const Point* first = points_of(&self.corners) + self.corners.count
        cdef Point low = Point(INFINITY, INFINITY), high = Point(-INFINITY, -INFINITY), corner
        for x, y in corners + corners[:1]:
            corner = rounded(x, y)
            append_point(&self.corners, corner)
            low = Point(min(low.x, corner.x), min(low.y, corner.y))
            high = Point(max(high.x, corner.x), max(high.y, corner.y))
        cdef ZoneShape zone = ZoneShape(
            Extent(low, high), Point(0, 0), Point(0, 0), 0, first, len(corners)
        )
        return self.add(&zone)

    cdef int collect(self, const Extent* region, Vector* numbers) except -1:
        """Fill some int32_t with the zones that may meet a region, in increasing order."""
        cdef Py_ssize_t index
        self.found.count = self.heap.count = numbers.count = 0
        self.tree.collect(box_round(region), ZONE_LAYER, &self.found)
        reserve(numbers, self.found.count, sizeof(int32_t))
        for index in range(self.found.count):
            heap_push(&self.heap, shapes_of(&self.found)[index].source, 0)
        for index in range(self.found.count):
            (<int32_t*>numbers.items)[index] = heap_pop(&self.heap) >> INDEX_BITS
        numbers.count = self.found.count
        return 0


cdef list corners_of(zone):
    if zone.polygon is None:
        return []
    return checks.rows("polygon", zone.polygon, 2, "(x, y)").tolist()


cdef inline Point rounded(double x, double y) noexcept:
    return Point(to_units(to_fixed(x)), to_units(to_fixed(y)))
