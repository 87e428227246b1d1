"""Questions about a scene: the walls of a grid, what is in the way, and outlines to draw."""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport ints_of
from fastmove.collision.scene._body_grid cimport BodyEntry, entries_of
from fastmove.collision.scene._collector cimport Collector, shapes_near
from fastmove.collision.scene._discs cimport Disc, discs_of
from fastmove.collision.scene._fixed_point cimport (
    Box, box_of, grown, magnitude, meets, to_fixed, to_units
)
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport (
    BOTTOM_FACE, LEFT_FACE, ONE_WAY, RIGHT_FACE, SOLID, TOP_FACE, WORLD_EDGE, Shape, ShapeSlice,
    bottom_at, overlaps, top_at
)
from fastmove.collision.scene._tiles cimport TileAxis, cell_at, edge_of, new_tile_axis

import numpy as np


cdef enum:
    BORDER_SLACK = 1  # fixed-point steps: rounding may put a line this far from its cell border
    BLOCK_SIDE = 32  # the most cells, and about the most tiles, across one search for walls


def cell_walls(Scene scene not None, uint32_t mask, origin, cell_size, columns, rows):
    """The masks of `CellWalls`, indexed [y, x], for two ranges of cells."""
    is_open = np.ones((len(rows), len(columns)), np.bool_)
    line_left, line_above = np.zeros((2, len(rows), len(columns)), np.bool_)
    cdef CellWalls walls = CellWalls(
        new_tile_axis(origin[0], cell_size[0], 0),
        new_tile_axis(origin[1], cell_size[1], 0),
        Box(columns.start, rows.start, columns.stop, rows.stop),
        <uint8_t*>address(is_open),
        <uint8_t*>address(line_left),
        <uint8_t*>address(line_above),
    )
    mark_walls(&walls, Collector(scene), mask)
    return is_open, line_left, line_above


cdef int mark_walls(CellWalls* walls, Collector collector, uint32_t mask) except -1:
    """The masks must start open, with no lines."""
    cdef int64_t width = block_cells(&walls.across, collector.scene.tile.x)
    cdef int64_t height = block_cells(&walls.down, collector.scene.tile.y)
    cdef Box block = walls.cells
    while block.top < walls.cells.bottom:
        block.left, block.bottom = walls.cells.left, min(block.top + height, walls.cells.bottom)
        while block.left < walls.cells.right:
            block.right = min(block.left + width, walls.cells.right)
            mark_block(walls, collector, mask, block)
            block.left = block.right
        block.top = block.bottom
    return 0


cdef inline int64_t block_cells(const TileAxis* axis, int64_t tile) noexcept:
    """Fewer where cells are larger than tiles, so that a search finds few shapes."""
    if tile == 0 or tile >= axis.size:
        return BLOCK_SIDE
    return max(<int64_t>(BLOCK_SIDE * tile / axis.size), 1)


cdef inline Box box_round(const CellWalls* walls, Box cells) noexcept:
    return Box(
        edge_of(&walls.across, cells.left),
        edge_of(&walls.down, cells.top),
        edge_of(&walls.across, cells.right),
        edge_of(&walls.down, cells.bottom),
    )


cdef int mark_block(CellWalls* walls, Collector collector, uint32_t mask, Box block) except -1:
    """Mark what each shape near a block of cells does to those that it reaches."""
    cdef Box bounds = box_round(walls, block), reach, cells
    cdef int64_t margin = BORDER_SLACK + 1, x, y
    cdef ShapeSlice found = shapes_near(collector, grown(bounds, margin, margin), mask)
    cdef Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind != SOLID or shape.moving or shape.source == WORLD_EDGE:
            continue
        reach = shape.box
        if reach.left == reach.right and reach.top == reach.bottom:
            # A point on a border overlaps no cell, yet stops a box: it closes the cell after it.
            reach = shape.box = Box(reach.left, reach.top, reach.left + 1, reach.top + 1)
        elif reach.left == reach.right or reach.top == reach.bottom:
            reach = grown(reach, margin, margin)
        if not meets(reach, bounds):
            continue
        cells = Box(
            max(cell_at(&walls.across, max(reach.left, bounds.left)), block.left),
            max(cell_at(&walls.down, max(reach.top, bounds.top)), block.top),
            min(cell_at(&walls.across, min(reach.right, bounds.right) - 1) + 1, block.right),
            min(cell_at(&walls.down, min(reach.bottom, bounds.bottom) - 1) + 1, block.bottom),
        )
        for y in range(cells.top, cells.bottom):
            for x in range(cells.left, cells.right):
                mark_cell(walls, shape, x, y)
    return 0


cdef inline void mark_cell(CellWalls* walls, const Shape* shape, int64_t x, int64_t y) noexcept:
    cdef Box cell = box_round(walls, Box(x, y, x + 1, y + 1)), box = shape.box
    cdef Box inner = grown(cell, -BORDER_SLACK, -BORDER_SLACK), cells = walls.cells
    cdef int64_t index = (y - cells.top) * (cells.right - cells.left) + x - cells.left
    if box.left == box.right:
        if box.top < inner.bottom and box.bottom > inner.top:
            walls.line_left[index] |= magnitude(box.left - cell.left) <= BORDER_SLACK
            walls.is_open[index] &= not inner.left < box.left < inner.right
    elif box.top == box.bottom:
        if box.left < inner.right and box.right > inner.left:
            walls.line_above[index] |= magnitude(box.top - cell.top) <= BORDER_SLACK
            walls.is_open[index] &= not inner.top < box.top < inner.bottom
    else:
        walls.is_open[index] &= not overlaps(shape, cell)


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
