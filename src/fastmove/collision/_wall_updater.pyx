"""Writes the solid shapes of a scene into a grid, as closed cells and closed steps."""

from libc.math cimport ceil, floor
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memset

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, free_vector, reserve
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._queries cimport CellWalls, mark_walls
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._tiles cimport new_tile_axis
from fastmove.paths._navmap cimport NavMap, Writes
from fastmove.paths.map._cells cimport Cell, append_cell
from fastmove.paths.map._journal cimport STEP, WALL


cdef class WallUpdater:
    """Keeps a grid's walls in step with the shapes of a scene. While `busy`, edits wait."""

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
