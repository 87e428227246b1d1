"""The way of an edit: into a layer's tiles, to each world that holds them, and to its grids."""

cimport cython
from libc.math cimport ceil, floor
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint8_t
from libc.string cimport memset

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector, reserve
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._fixed_point cimport Box, enclosing
from fastmove.collision.scene._queries cimport CellWalls, mark_walls
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._tiles cimport TileGrid, Tiles, new_tile_axis
from fastmove.paths._navmap cimport NavMap, Writes
from fastmove.paths.map._cells cimport Cell, Size, append_cell, read_cell
from fastmove.paths.map._journal cimport STEP, WALL

import weakref

import numpy as np


cdef enum:
    RESTORED_SIDE = 16  # cells: a restore reports the changes in each such square as one edit


@cython.final
cdef class Listeners:
    """Held weakly. Iterating a WeakSet would take longer than the rest of an edit."""

    cdef set references

    def __cinit__(self):
        self.references = set()

    def add(self, listener):
        self.references.add(weakref.ref(listener, self.references.discard))

    cdef list alive(self):
        """A new list, since a finalizer may add or drop one during a loop over them."""
        return [each for reference in list(self.references) if (each := reference()) is not None]


cdef class WallUpdater:
    """Keeps a grid's walls in step with the shapes of a scene. While `busy`, edits wait."""

    cdef readonly object grid
    cdef readonly uint32_t mask
    cdef public bint busy
    cdef Collector collector
    cdef list pending         # of rects
    cdef bint has_had_lines   # until then, edits need not look at steps
    cdef object frame         # the grid's, when the two below were read
    cdef Point origin, cell_size

    def __cinit__(self, Scene scene not None, uint32_t mask, grid):
        self.collector, self.mask, self.grid, self.pending = Collector(scene), mask, grid, []
        self.has_had_lines = len(grid.closed_steps()) > 0

    def update_all(self):
        cdef NavMap nav_map = self.current_map()
        self.rasterize_cells(nav_map, Box(0, 0, nav_map.size.width, nav_map.size.height))

    cpdef apply_pending(self):
        if self.busy:
            return
        self.busy = True
        try:
            while self.pending:
                x, y, width, height = self.pending.pop()
                self.rasterize(x, y, width, height)
        finally:
            self.busy = False

    cdef NavMap current_map(self):
        """A grid that is loaded or restored may have another map and frame."""
        frame = self.grid._frame
        if frame is not self.frame:
            self.origin.x, self.origin.y = self.grid.origin
            self.cell_size.x, self.cell_size.y = self.grid.cell_size
            self.frame = frame
        return <NavMap?>self.grid._nav_map

    cdef int rasterize(self, double x, double y, double width, double height) except -1:
        """Test the cells in and next to a rect again."""
        cdef NavMap nav_map = self.current_map()
        cdef Point origin = self.origin, size = self.cell_size
        cdef Box cells = Box(
            clipped(floor((x - origin.x) / size.x) - 1, nav_map.size.width),
            clipped(floor((y - origin.y) / size.y) - 1, nav_map.size.height),
            clipped(ceil((x + width - origin.x) / size.x) + 1, nav_map.size.width),
            clipped(ceil((y + height - origin.y) / size.y) + 1, nav_map.size.height),
        )
        if cells.left < cells.right and cells.top < cells.bottom:
            self.rasterize_cells(nav_map, cells)
        return 0

    cdef int rasterize_cells(self, NavMap nav_map, Box cells) except -1:
        cdef Py_ssize_t count = (cells.right - cells.left) * (cells.bottom - cells.top), index
        cdef Vector masks = Vector(NULL, 0, 0), starts = masks, ends = masks
        cdef CellWalls walls
        cdef bint is_open
        walls.across = new_tile_axis(self.origin.x, self.cell_size.x, 0)
        walls.down = new_tile_axis(self.origin.y, self.cell_size.y, 0)
        walls.cells = cells
        try:
            reserve(&masks, 3 * count, 1)
            reserve(&starts, count, sizeof(Cell))
            walls.is_open = <uint8_t*>masks.items
            walls.line_left, walls.line_above = walls.is_open + count, walls.is_open + 2 * count
            memset(walls.is_open, True, count)
            memset(walls.line_left, False, 2 * count)
            mark_walls(&walls, self.collector, self.mask)
            for index in range(count):
                self.has_had_lines |= walls.line_left[index] | walls.line_above[index]
            # Closing comes first, so that a search on another thread finds no gap in between.
            for is_open in range(2):
                write_cells(nav_map, &walls, is_open, &starts)
                if self.has_had_lines:
                    write_steps(nav_map, &walls, is_open, &starts, &ends)
        finally:
            free_vector(&masks)
            free_vector(&starts)
            free_vector(&ends)
        return 0


cdef inline int64_t clipped(double cell, int32_t count) noexcept:
    return <int64_t>min(max(cell, 0.0), <double>count)


cdef int list_cells(Vector* found, Box cells, const uint8_t* mask, bint value, Cell low) except -1:
    """Append, column by column, the cells from `low` on that have a value in a mask of `cells`."""
    cdef int32_t x, y
    for x in range(max(cells.left, low.x), cells.right):
        for y in range(max(cells.top, low.y), cells.bottom):
            if mask[(y - cells.top) * (cells.right - cells.left) + x - cells.left] == value:
                append_cell(found, Cell(x, y))
    return 0


cdef int write_cells(NavMap nav_map, const CellWalls* walls, bint is_open, Vector* cells) except -1:
    """Open the open cells, or close the others. `cells` is scratch."""
    cdef double closed = not is_open
    cells.count = 0
    list_cells(cells, walls.cells, walls.is_open, is_open, Cell(0, 0))
    cdef const Cell* listed = <Cell*>cells.items
    return nav_map.edit(Writes(WALL, cells.count, listed, listed, &closed, 0, False), ())


cdef int write_steps(
    NavMap nav_map, const CellWalls* walls, bint is_open, Vector* starts, Vector* ends
) except -1:
    """Open the steps left and up that cross no line, or close the others."""
    cdef double closed = not is_open
    cdef Py_ssize_t number, leftwards
    cdef Cell cell
    starts.count = ends.count = 0
    list_cells(starts, walls.cells, walls.line_left, not is_open, Cell(1, 0))
    leftwards = starts.count
    list_cells(starts, walls.cells, walls.line_above, not is_open, Cell(0, 1))
    for number in range(starts.count):
        cell = (<Cell*>starts.items)[number]
        append_cell(ends, Cell(cell.x - (number < leftwards), cell.y - (number >= leftwards)))
    return nav_map.edit(
        Writes(STEP, starts.count, <Cell*>starts.items, <Cell*>ends.items, &closed, 0, True), ()
    )


cdef class EditListener:
    """The part of a world that is told of edits to its layers, statics and platforms."""

    cdef readonly Scene scene
    cdef readonly BodyTable bodies
    cdef readonly list grid_updaters  # of WallUpdater
    cdef readonly Listeners watchers  # each has an `after_edit(rect)`, for tiles and statics only

    def __init__(self, Scene scene not None, BodyTable bodies not None):
        self.scene, self.bodies = scene, bodies
        self.grid_updaters, self.watchers = [], Listeners()

    def before_edit(self):
        self.bodies.record_contacts()

    def after_edit(self, rect, bint is_platform=False):
        """Shapes within `rect` have been added, removed or put in other collision layers."""
        self.follow(rect, is_platform)

    cdef int follow(self, rect, bint is_platform) except -1:
        cdef WallUpdater updater
        self.scene.version += 1
        if self.watchers.references and not is_platform:
            for watcher in self.watchers.alive():
                watcher.after_edit(rect)
        for updater in self.grid_updaters:
            updater.pending.append(rect)
            WallUpdater.apply_pending(updater)
        return 0


@cython.final
cdef class TileEditor:
    """Changes the cells of a layer, logs what they held, and tells the layer's worlds."""

    cdef readonly Listeners listeners  # of EditListener
    cdef Tiles tiles
    cdef uint8_t[:, ::1] flips         # or None
    cdef object shape_table
    cdef object undo                   # an UndoLog of (id, flip) by cell
    cdef Point origin, tile_size

    def __cinit__(self, Tiles tiles not None, flips, shape_table, undo, origin, tile_size):
        self.tiles, self.flips, self.shape_table, self.undo = tiles, flips, shape_table, undo
        self.origin.x, self.origin.y = origin
        self.tile_size.x, self.tile_size.y = tile_size
        self.listeners = Listeners()

    def set(self, cell, id):
        """`id` has been checked."""
        cdef Cell at = read_cell("cell", cell, self.size())
        self.before_edit()
        if self.write_logged(at, id, 0):
            self.after_edit(Box(at.x, at.y, at.x + 1, at.y + 1))

    def paste(self, top_left, block):
        """`block` is an array of checked ids, indexed [y, x]."""
        cdef Size size = self.size()
        cdef Cell first = read_cell("top_left", top_left, size), at
        cdef Py_ssize_t width, height, x, y
        height, width = block.shape
        if first.x + width > size.width or first.y + height > size.height:
            raise IndexError(
                f"ids is {width} wide and {height} high, so from {first.x, first.y} it runs "
                f"outside the layer, which is {size.width} wide and {size.height} high"
            )
        block = np.array(block, np.int64, order="C").reshape(height, width)
        cdef const int64_t[:, ::1] ids = block
        cdef const uint16_t[:, ::1] set_numbers = self.shape_table.numbers_of(block, None)
        cdef const uint8_t* kind_of_set = <uint8_t*>address(self.tiles.kind_of_set)
        cdef Box changed = Box(size.width, size.height, 0, 0)
        self.before_edit()
        if self.undo.latest() is not None:  # first, since it may run out of memory
            for y in range(height):
                for x in range(width):
                    at = Cell(first.x + x, first.y + y)
                    if self.id_at(at) != ids[y, x] or self.flip_at(at):
                        self.record(at)
        for y in range(height):
            for x in range(width):
                at = Cell(first.x + x, first.y + y)
                if self.write(at, ids[y, x], 0, set_numbers[y, x], kind_of_set):
                    changed = enclosing(changed, Box(at.x, at.y, at.x + 1, at.y + 1))
        if changed.right:
            self.after_edit(changed)

    def put_back(self, changes):
        """Give cells the (id, flip) that a dict has for them."""
        cdef dict squares = {}
        cdef Size size = self.size()
        cdef Box changed
        cdef Cell at
        for cell in changes:
            at = read_cell("cell", cell, size)
            squares.setdefault((at.x // RESTORED_SIDE, at.y // RESTORED_SIDE), []).append(cell)
        for cells in squares.values():
            changed = Box(size.width, size.height, 0, 0)
            self.before_edit()
            for cell in cells:
                at = read_cell("cell", cell, size)
                id, flip = changes[cell]
                if self.write_logged(at, id, flip):
                    changed = enclosing(changed, Box(at.x, at.y, at.x + 1, at.y + 1))
            if changed.right:
                self.after_edit(changed)

    cdef inline Size size(self) noexcept:
        return Size(self.tiles.grid.columns.count, self.tiles.grid.rows.count)

    cdef inline int64_t id_at(self, Cell at) noexcept:
        return self.tiles.grid.ids[at.y * self.tiles.grid.columns.count + at.x]

    cdef inline uint8_t flip_at(self, Cell at) noexcept:
        return 0 if self.flips is None else self.flips[at.y, at.x]

    cdef int record(self, Cell at) except -1:
        self.undo.record((at.x, at.y), (self.id_at(at), self.flip_at(at)))
        return 0

    cdef bint write_logged(self, Cell at, id, flip) except -1:
        cdef uint16_t number = self.shape_table.number_of(id, flip)
        if self.undo.latest() is not None:
            self.record(at)
        return self.write(at, id, flip, number, <uint8_t*>address(self.tiles.kind_of_set))

    cdef inline bint write(
        self, Cell at, int64_t id, uint8_t flip, uint16_t set_number, const uint8_t* kind_of_set
    ) noexcept:
        """Change a cell, and say whether that changed its shape."""
        cdef TileGrid* grid = &self.tiles.grid
        cdef int32_t index = at.y * grid.columns.count + at.x
        cdef bint is_reshaped = grid.set_numbers[index] != set_number
        grid.ids[index], grid.set_numbers[index] = id, set_number
        grid.kinds[index] = kind_of_set[set_number]
        if self.flips is not None:
            self.flips[at.y, at.x] = flip
        return is_reshaped

    cdef int before_edit(self) except -1:
        cdef EditListener listener
        for listener in self.listeners.alive():
            listener.bodies.record_contacts()
        return 0

    cdef int after_edit(self, Box cells) except -1:
        """Shapes have changed within these cells."""
        cdef EditListener listener
        cdef Point size = self.tile_size
        rect = (
            self.origin.x + cells.left * size.x, self.origin.y + cells.top * size.y,
            (cells.right - cells.left) * size.x, (cells.bottom - cells.top) * size.y,
        )
        for listener in self.listeners.alive():
            listener.follow(rect, False)
        return 0
