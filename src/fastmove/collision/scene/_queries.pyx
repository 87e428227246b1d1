"""Questions about a scene: ray casts, the walls of a grid, and outlines for drawing.

A ray is halved until each part spans a few tiles, and clipped to the shapes near each part in turn.
"""

from libc.math cimport INFINITY
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._body_grid cimport BodyEntry, box_around
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._collector cimport Collector, shapes_near
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, box_of, grown, magnitude, round_to_int, swept, to_fixed, to_units
)
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport (
    BOTTOM_FACE, LEFT_FACE, NO_SOURCE, ONE_WAY, RIGHT_FACE, SOLID, TOP_FACE, WORLD_EDGE, Shape,
    ShapeSlice, bottom_at, crest_of, cut_normal, init_box_shape, overlaps, top_at
)
from fastmove.collision.scene._tiles cimport TileAxis, edge_of, new_tile_axis

import numpy as np


cdef enum:
    MAX_PART_TILES = 4  # the longest part of a ray that is searched at once
    BORDER_SLACK = 1  # fixed-point steps: rounding may put a line this far from its cell border

# A ray along an axis is cast twice, this many fixed-point steps to either side of its line.
cdef double SIDE_OFFSET = 0.25
cdef double SAME_TIME = 1e-7  # those two hit at once if their fractions of the ray are this close


cdef struct Ray:  # in fixed-point steps
    Point start
    Point delta
    uint32_t mask
    BodyName ignored


cdef struct Intersection:
    double time  # from 0 to 1; infinite for none
    Point normal
    int64_t source
    int64_t cell


cdef struct CellWalls:
    bint is_open
    bint line_left  # whether a solid line runs along some of its left side
    bint line_above


cdef struct Clip:  # the times at which a ray is inside some half-planes
    double enters
    double leaves
    Point normal  # of the one that it enters last


def cast(Collector collector not None, start, end, uint32_t mask, ignored):
    """(point, normal, source, cell index, tile) of the first hit, or None.

    `ignored` is a body's (serial, row), or None.
    """
    serial, row = ignored or (NO_SOURCE, 0)
    cdef Point first = Point(to_fixed(start[0]), to_fixed(start[1]))
    cdef Point delta = Point(to_fixed(end[0]) - first.x, to_fixed(end[1]) - first.y)
    cdef Point side = Point(SIDE_OFFSET * (delta.x == 0), SIDE_OFFSET * (delta.y == 0))
    cdef Ray ray = Ray(
        Point(first.x + side.x, first.y + side.y), delta, mask, BodyName(serial, row)
    )
    cdef Intersection hit = Intersection(INFINITY, Point(0, 0), 0, 0), other = hit
    trace(collector, &ray, 0, 1, &hit)
    if side.x or side.y:
        # The later hit counts, so a ray runs along a surface but not between two solid tiles.
        ray.start = Point(first.x - side.x, first.y - side.y)
        trace(collector, &ray, 0, 1, &other)
        if other.time > hit.time + SAME_TIME:
            hit = other
    if hit.time == INFINITY:
        return None
    ray.start = first
    tile = collector.scene.tile_id(hit.source, hit.cell)
    cdef FixedVec at = point_at(&ray, hit.time)
    point = to_units(at.x), to_units(at.y)
    return point, (hit.normal.x, hit.normal.y), hit.source, hit.cell, tile


cdef int trace(
    Collector collector, const Ray* ray, double early, double late, Intersection* best
) except -1:
    cdef FixedVec first = point_at(ray, early), last = point_at(ray, late)
    cdef Box region = grown(swept(first, last.x - first.x, last.y - first.y), 2, 2)
    cdef const Shape* shape
    if best.time < early:
        return 0
    if is_too_long(collector.scene, region, ray.mask):
        trace(collector, ray, early, (early + late) / 2, best)
        return trace(collector, ray, (early + late) / 2, late, best)
    cdef ShapeSlice found = shapes_near(collector, region, ray.mask)
    for shape in found.shapes[:found.count]:
        keep_first(best, intersect(ray, shape))
    return trace_bodies(collector, ray, &region, best)


cdef bint is_too_long(Scene scene, Box region, uint32_t mask) noexcept:
    cdef int64_t width = region.right - region.left, height = region.bottom - region.top
    # In more parts than there are bodies, looking at every body once would be quicker.
    if MAX_PART_TILES < max(width, height) >> scene.solid_bodies.level < scene.solid_bodies.count:
        return True
    return scene.meets_layer(region, mask) and (
        width > MAX_PART_TILES * scene.tile.x or height > MAX_PART_TILES * scene.tile.y
    )


cdef int trace_bodies(
    Collector collector, const Ray* ray, const Box* region, Intersection* best
) except -1:
    cdef const BodyEntry* entry
    cdef Shape shape
    cdef int64_t number
    collector.scene.solid_bodies.collect(region, &collector.entries)
    for number in collector.entries.items[:collector.entries.count]:
        entry = &collector.scene.solid_bodies.entries[number]
        if entry.layer & ray.mask and entry.active[0] and not (
            entry.serial == ray.ignored.serial and entry.row == ray.ignored.row
        ):
            init_box_shape(&shape, box_around(entry.at, entry.half), SOLID)
            shape.source, shape.cell, shape.entry = entry.serial, entry.row, <int32_t>number
            keep_first(best, intersect(ray, &shape))
    return 0


cdef inline void keep_first(Intersection* best, Intersection hit) noexcept:
    """Of two hits at once, that on the older shape counts."""
    if hit.time < best.time or (
        hit.time == best.time
        and precedes(BodyName(hit.source, hit.cell), BodyName(best.source, best.cell))
    ):
        best[0] = hit


cdef inline FixedVec point_at(const Ray* ray, double time) noexcept:
    return FixedVec(
        round_to_int(ray.start.x + time * ray.delta.x),
        round_to_int(ray.start.y + time * ray.delta.y)
    )


cdef Intersection intersect(const Ray* ray, const Shape* shape) noexcept:
    cdef Clip clip = Clip(-INFINITY, INFINITY, Point(0, 0))
    cdef Intersection hit = Intersection(INFINITY, Point(0, 0), shape.source, shape.cell)
    cdef Point corner = Point(shape.box.left, shape.box.top)
    cdef Point opposite = Point(shape.box.right, shape.box.bottom)
    clip_to_half_plane(&clip, ray, corner, Point(0, -1))
    clip_to_half_plane(&clip, ray, opposite, Point(0, 1))
    clip_to_half_plane(&clip, ray, corner, Point(-1, 0))
    clip_to_half_plane(&clip, ray, opposite, Point(1, 0))
    if shape.run:
        corner = Point(crest_of(shape), shape.box.top if shape.cut_top else shape.box.bottom)
        clip_to_half_plane(&clip, ray, corner, cut_normal(shape))
    if clip.enters > min(clip.leaves, 1.0) or clip.leaves <= 0:
        return hit
    if shape.kind == SOLID and clip.enters < 0:
        hit.time = 0
    elif shape.kind == SOLID or (
        shape.kind == ONE_WAY and clip.enters >= 0 and shape.faces & face_towards(clip.normal)
    ):
        hit.time, hit.normal = clip.enters + 0.0, clip.normal
    return hit


cdef inline int face_towards(Point normal) noexcept:
    """A slope counts as a top or a bottom."""
    if normal.y:
        return TOP_FACE if normal.y < 0 else BOTTOM_FACE
    return LEFT_FACE if normal.x < 0 else RIGHT_FACE


cdef inline void clip_to_half_plane(
    Clip* clip, const Ray* ray, Point on_plane, Point normal
) noexcept:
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


def cell_walls(Scene scene not None, uint32_t mask, origin, cell_size, columns, rows):
    """The fields of `CellWalls` as three [y, x] masks, for two ranges of cells."""
    cdef Collector collector = Collector(scene)
    cdef TileAxis across = new_tile_axis(origin[0], cell_size[0], 0)
    cdef TileAxis down = new_tile_axis(origin[1], cell_size[1], 0)
    cdef int left = columns.start, top = rows.start, x, y
    cdef Box cell
    cdef CellWalls walls
    masks = np.empty((3, len(rows), len(columns)), dtype=np.bool_)
    cdef uint8_t[:, :, ::1] cells = masks.view(np.uint8)
    for y in range(top, rows.stop):
        for x in range(left, columns.stop):
            cell.left, cell.right = edge_of(&across, x), edge_of(&across, x + 1)
            cell.top, cell.bottom = edge_of(&down, y), edge_of(&down, y + 1)
            walls = walls_of(collector, mask, cell)
            cells[0, y - top, x - left] = walls.is_open
            cells[1, y - top, x - left] = walls.line_left
            cells[2, y - top, x - left] = walls.line_above
    return tuple(masks)


cdef CellWalls walls_of(Collector collector, uint32_t mask, Box cell) except *:
    cdef Box near = grown(cell, BORDER_SLACK + 1, BORDER_SLACK + 1)
    cdef Box inner = grown(cell, -BORDER_SLACK, -BORDER_SLACK), box
    cdef ShapeSlice found = shapes_near(collector, near, mask)
    cdef CellWalls walls = CellWalls(True, False, False)
    cdef Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind != SOLID or shape.moving or shape.source == WORLD_EDGE:
            continue
        box = shape.box
        if box.left == box.right and box.top < box.bottom:
            if box.top < inner.bottom and box.bottom > inner.top:
                walls.line_left |= magnitude(box.left - cell.left) <= BORDER_SLACK
                walls.is_open &= not inner.left < box.left < inner.right
        elif box.top == box.bottom and box.left < box.right:
            if box.left < inner.right and box.right > inner.left:
                walls.line_above |= magnitude(box.top - cell.top) <= BORDER_SLACK
                walls.is_open &= not inner.top < box.top < inner.bottom
        else:
            # A point on a border overlaps no cell, yet stops a box: it closes the cell after it.
            shape.box.right = max(box.right, box.left + 1)
            shape.box.bottom = max(box.bottom, box.top + 1)
            walls.is_open &= not overlaps(shape, cell)
    return walls


def outlines_in(Scene scene not None, double x, double y, double width, double height):
    """For pictures: (corners, kind, moving) of each shape. Of a one-way one, just its face's."""
    cdef Collector collector = Collector(scene)
    cdef Box region = grown(box_of(x, y, width, height), 1, 1)
    cdef ShapeSlice found = shapes_near(collector, region, UINT32_MAX)
    cdef Shape shape
    return [
        (corners_of(&shape), shape.kind, bool(shape.moving))
        for shape in found.shapes[:found.count] if shape.source != WORLD_EDGE
    ]


cdef list corners_of(const Shape* shape):
    cdef int64_t left = shape.box.left, right = shape.box.right
    corners = (
        (left, top_at(shape, left)),
        (right, top_at(shape, right)),
        (right, bottom_at(shape, right)),
        (left, bottom_at(shape, left)),
    )
    if shape.kind == ONE_WAY:
        first = (TOP_FACE, RIGHT_FACE, BOTTOM_FACE, LEFT_FACE).index(shape.faces)
        corners = corners[first], corners[(first + 1) % 4]
    return [(to_units(x), to_units(y)) for x, y in corners]
