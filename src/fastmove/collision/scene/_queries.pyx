"""Rays: a segment is clipped to each shape near it, nearest stretch first."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, grown, nearest, swept, to_lattice, to_units
)
from fastmove.collision.scene._scene cimport Found, Scene, shapes_near, tile_of
from fastmove.collision.scene._shape cimport (
    EDGE, ONE_WAY, SOLID, Shape, crest_of, cut_normal, overlaps
)
from fastmove.collision.scene._tiles cimport TileAxis, edge_of, new_ruler

import numpy as np


cdef enum:
    STRETCH_TILES = 4


cdef struct Ray:  # in steps of the lattice
    Point start
    Point delta
    uint32_t mask


cdef struct Hit:
    double time  # from 0 to 1; infinite for none
    Point normal
    int64_t source
    int64_t cell


cdef struct Clip:  # the times at which a ray is inside some half-planes
    double enters
    double leaves
    Point normal  # of the one that it enters last


def cast(Scene scene not None, start, end, uint32_t mask):
    """(point, normal, source, cell index, tile) of the first hit, or None."""
    cdef Point first = Point(to_lattice(start[0]), to_lattice(start[1]))
    cdef Point delta = Point(to_lattice(end[0]) - first.x, to_lattice(end[1]) - first.y)
    cdef Point aside = Point(0.25 * (delta.x == 0), 0.25 * (delta.y == 0))
    cdef Ray ray = Ray(Point(first.x + aside.x, first.y + aside.y), delta, mask)
    cdef Hit hit = Hit(INFINITY, Point(0, 0), 0, 0), other = hit
    trace(scene, &ray, 0, 1, &hit)
    if aside.x or aside.y:
        # A ray along a tile's edge is stopped once both of its sides are: by a seam, not a surface.
        ray.start = Point(first.x - aside.x, first.y - aside.y)
        trace(scene, &ray, 0, 1, &other)
        if other.time > hit.time + 1e-7:
            hit = other
    if hit.time == INFINITY:
        return None
    ray.start = first
    tile = tile_of(scene, hit.source, hit.cell)
    cdef FixedVec spot = spot_at(&ray, hit.time)
    point = to_units(spot.x), to_units(spot.y)
    return point, (hit.normal.x, hit.normal.y), hit.source, hit.cell, tile


cdef int trace(Scene scene, const Ray* ray, double early, double late, Hit* best) except -1:
    cdef FixedVec first = spot_at(ray, early), last = spot_at(ray, late)
    cdef Box region = grown(swept(first, last.x - first.x, last.y - first.y), 2, 2)
    cdef const Shape* shape
    cdef Hit hit
    if best.time < early:
        return 0
    if scene.meets_layer(region, ray.mask) and (
        region.right - region.left > STRETCH_TILES * scene.tile.x
        or region.bottom - region.top > STRETCH_TILES * scene.tile.y
    ):
        trace(scene, ray, early, (early + late) / 2, best)
        return trace(scene, ray, (early + late) / 2, late, best)
    cdef Found found = shapes_near(scene, region, ray.mask)
    for shape in found.shapes[:found.count]:
        hit = strike(ray, shape)
        if hit.time < best.time or (hit.time == best.time and hit.source < best.source):
            best[0] = hit
    return 0


cdef inline FixedVec spot_at(const Ray* ray, double time) noexcept:
    return FixedVec(
        nearest(ray.start.x + time * ray.delta.x), nearest(ray.start.y + time * ray.delta.y)
    )


cdef Hit strike(const Ray* ray, const Shape* shape) noexcept:
    cdef Clip clip = Clip(-INFINITY, INFINITY, Point(0, 0))
    cdef Hit hit = Hit(INFINITY, Point(0, 0), shape.source, shape.cell)
    cdef Point corner = Point(shape.box.left, shape.box.top)
    cdef Point opposite = Point(shape.box.right, shape.box.bottom)
    keep_behind(&clip, ray, corner, Point(0, -1))
    keep_behind(&clip, ray, opposite, Point(0, 1))
    keep_behind(&clip, ray, corner, Point(-1, 0))
    keep_behind(&clip, ray, opposite, Point(1, 0))
    if shape.run:
        corner = Point(crest_of(shape), shape.box.top if shape.cut_top else shape.box.bottom)
        keep_behind(&clip, ray, corner, cut_normal(shape))
    if clip.enters > min(clip.leaves, 1.0) or clip.leaves <= 0:
        return hit
    if shape.kind == SOLID and clip.enters < 0:
        hit.time = 0
    elif shape.kind == SOLID or (shape.kind == ONE_WAY and clip.enters >= 0 and clip.normal.y < 0):
        hit.time, hit.normal = clip.enters + 0.0, clip.normal
    return hit


cdef inline void keep_behind(Clip* clip, const Ray* ray, Point on_plane, Point normal) noexcept:
    cdef double outwards = ray.delta.x * normal.x + ray.delta.y * normal.y
    cdef Point towards = Point(on_plane.x - ray.start.x, on_plane.y - ray.start.y)
    cdef double depth = towards.x * normal.x + towards.y * normal.y
    if outwards > 0:
        clip.leaves = min(clip.leaves, depth / outwards)
    elif outwards < 0:
        if depth / outwards > clip.enters:
            clip.enters, clip.normal = depth / outwards, normal
    elif depth <= 0:
        clip.leaves = -INFINITY


# Which cells of a grid no solid tile or static overlaps.


def open_cells(Scene scene not None, uint32_t mask, origin, cell_size, columns, rows):
    """Booleans, indexed [y, x], for a range of `rows` and one of `columns`."""
    cdef TileAxis across = new_ruler(origin[0], cell_size[0], 0)
    cdef TileAxis down = new_ruler(origin[1], cell_size[1], 0)
    cdef int left = columns.start, top = rows.start, x, y
    cdef Box cell
    walkable = np.empty((len(rows), len(columns)), dtype=np.bool_)
    cdef uint8_t[:, ::1] cells = walkable.view(np.uint8)
    for y in range(top, rows.stop):
        for x in range(left, columns.stop):
            cell.left, cell.right = edge_of(&across, x), edge_of(&across, x + 1)
            cell.top, cell.bottom = edge_of(&down, y), edge_of(&down, y + 1)
            cells[y - top, x - left] = is_open(scene, mask, cell)
    return walkable


cdef bint is_open(Scene scene, uint32_t mask, Box cell) except -1:
    cdef Found found = shapes_near(scene, grown(cell, 1, 1), mask)
    cdef Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and not shape.moving and shape.source != EDGE:
            # A line along the border of two cells overlaps neither, yet parts them: close one.
            shape.box.right = max(shape.box.right, shape.box.left + 1)
            shape.box.bottom = max(shape.box.bottom, shape.box.top + 1)
            if overlaps(shape, cell):
                return False
    return True
