# Finds how far a box can go along a slanting line, where x and then y might meet other shapes.

from libc.math cimport INFINITY

from fastmove._base._points cimport Point
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, meets
from fastmove.collision.scene._intersection cimport Clip, Ray, clip_to_shape, face_towards
from fastmove.collision.scene._shape cimport NO_CELL, WORLD_EDGE, Shape, ShapeSlice, contains


cdef inline bint has_off_grid_shape(ShapeSlice found, Box bounds) noexcept:
    """Whether a static, a platform or a body is in the bounds of a move."""
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if (shape.moving or shape.cell == NO_CELL) and shape.source != WORLD_EDGE:
            if meets(shape.box, bounds):
                return True
    return False


cdef inline double impact_time(ShapeSlice found, FixedVec at, FixedVec offset) noexcept:
    """The share of a move after which it first enters a shape by a face that blocks, or infinity.

    A line that only touches a shape does not enter it.
    """
    cdef Ray ray = Ray(Point(at.x, at.y), Point(offset.x, offset.y))
    cdef FixedVec end = FixedVec(at.x + offset.x, at.y + offset.y)
    cdef const Shape* shape
    cdef double time = INFINITY
    cdef Clip clip
    for shape in found.shapes[:found.count]:
        clip_to_shape(&clip, &ray, shape)
        # The ends are tested exactly, since the time at which it meets a slope is rounded.
        if (
            (max(clip.enters, 0.0) < min(clip.leaves, 1.0) or contains(shape, end))
            and not contains(shape, at) and shape.faces & face_towards(clip.normal)
        ):
            time = min(time, max(clip.enters, 0.0), 1.0)
    return time
