"""Questions about a scene: the walls of a grid, what is in the way, and outlines to draw."""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport ints_of
from fastmove.collision.scene._body_grid cimport BodyEntry, entries_of
from fastmove.collision.scene._collector cimport Collector, shapes_near
from fastmove.collision.scene._discs cimport Disc, discs_of
from fastmove.collision.scene._fixed_point cimport Box, box_of, grown, magnitude, to_fixed, to_units
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport (
    BOTTOM_FACE, LEFT_FACE, ONE_WAY, RIGHT_FACE, SOLID, TOP_FACE, WORLD_EDGE, Shape, ShapeSlice,
    bottom_at, overlaps, top_at
)
from fastmove.collision.scene._tiles cimport TileAxis, edge_of, new_tile_axis

import numpy as np


cdef enum:
    BORDER_SLACK = 1  # fixed-point steps: rounding may put a line this far from its cell border


cdef struct CellWalls:
    bint is_open
    bint line_left  # whether a solid line runs along some of its left side
    bint line_above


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


def solid_bodies_in(Collector collector not None, bounds, uint32_t mask, layer):
    """The (left, top, right, bottom) of each active solid body that overlaps `bounds`.

    They are keyed by serial number and row, in no set order.
    `mask` is the moving body's. `layer` is its layer if it is solid itself, and otherwise None.
    """
    left, top, right, bottom = bounds
    cdef Box region = Box(to_fixed(left), to_fixed(top), to_fixed(right), to_fixed(bottom))
    cdef bint is_solid = layer is not None
    cdef uint32_t own_layer = layer or 0
    cdef const BodyEntry* entry
    cdef int64_t number
    cdef list edges = [], names = []
    collector.scene.solid_bodies.collect(&region, &collector.entries)
    # Only numbers are made in this loop: a tuple could start a collection, whose finalizers may
    # edit the scene.
    for number in ints_of(&collector.entries)[:collector.entries.count]:
        entry = &entries_of(collector.scene.solid_bodies)[number]
        if entry.layer & mask and entry.active[0] and (not is_solid or entry.mask & own_layer):
            edges.append(to_units(entry.at.x - entry.half.x))
            edges.append(to_units(entry.at.y - entry.half.y))
            edges.append(to_units(entry.at.x + entry.half.x))
            edges.append(to_units(entry.at.y + entry.half.y))
            names.append(entry.serial)
            names.append(entry.row)
    boxes = zip(edges[0::4], edges[1::4], edges[2::4], edges[3::4])
    return dict(zip(zip(names[0::2], names[1::2]), boxes))


def agents_in(Collector collector not None, bounds, uint32_t mask):
    """The (x, y, radius) of each agent whose bounding box meets `bounds`."""
    left, top, right, bottom = bounds
    cdef Disc disc
    cdef list numbers = []  # and no tuples yet, as in `solid_bodies_in`
    try:
        collector.finder.gather(
            Extent(Point(left, top), Point(right, bottom)), mask, &collector.discs
        )
        for disc in discs_of(&collector.discs)[:collector.discs.count]:
            numbers.append(disc.center.x)
            numbers.append(disc.center.y)
            numbers.append(disc.radius)
    finally:
        collector.discs.count = 0
        collector.finder.release()
    return list(zip(numbers[0::3], numbers[1::3], numbers[2::3]))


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
