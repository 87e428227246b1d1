"""Edits the tiles of a layer, and tells each world that holds it, and that world's grids."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove.collision._wall_updater cimport WallUpdater
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.scene._fixed_point cimport Box, enclosing
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._tiles cimport TileGrid, Tiles
from fastmove.paths.map._cells cimport Cell, Size, read_cell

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
