# cython: binding=True, embedsignature=False
# The class is public, so its methods are to be inspected and weakly referenced as Python's are.
"""The result of a search. It keeps only its corners until its cells are asked for."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int8_t, uint64_t
from libc.string cimport memcpy

from fastmove._base._ndarrays cimport INT32, pairs_in
from fastmove._base.arrays cimport address
from fastmove._base.naming cimport publish
from fastmove._base.vector cimport Vector, free_vector
from fastmove.paths.map._cells cimport (
    Cell, CellList, Size, cell_of, cells_of, index_of, inside, read_cell, read_cells, sign,
    steps_between
)
from fastmove.paths.search._corners cimport add_corner, add_hop, is_hop
from fastmove.paths.search._query cimport FOUND

from collections.abc import Sequence

import numpy as np

from fastmove._base import checks, limits, state
from fastmove.paths.status import Status

cdef tuple STATUSES = tuple(Status)
cdef list HOP = [-1, -1]  # as add_hop marks it

cdef enum:
    CELLS_AT_ONCE = 8

ctypedef fused Offset:
    int8_t
    int16_t


@cython.final
@cython.no_gc
@cython.collection_type("sequence")
cdef class Path:
    """A sequence of (x, y) cells from start to goal; empty, and so falsy, when there is none."""

    def __cinit__(self):
        self.total_cost = INFINITY
        self.corner_data, self.hops = b"", ()

    cdef Cells corner_cells(self) noexcept:
        return Cells(
            <Cell*>PyBytes_AS_STRING(self.corner_data), len(self.corner_data) // sizeof(Cell)
        )

    @property
    def status(self):
        """How the search ended."""
        return status_of(self.outcome)

    @property
    def found(self):
        """Whether the path ends at the goal."""
        return self.outcome == FOUND

    @property
    def cost(self):
        """The sum of the costs of its steps; infinite for an empty path."""
        return self.total_cost

    @property
    def expanded(self):
        """How many cells the search expanded: a measure of its work."""
        return self.expanded_cells

    @property
    def corners(self):
        """The first cell, each cell where the path turns, and the last: (n, 2) int32, read-only."""
        corners = pairs_in(self.corner_data, self.corner_cells().count, INT32)
        if not self.hops:
            return corners
        return pairs_in(corners[corners[:, 0] >= 0].tobytes(), len(corners) - len(self.hops), INT32)

    @property
    def links(self):
        """Each i at which `cells[i]` hops to `cells[i + 1]` by a link. Both are corners."""
        return self.hops

    @property
    def cells(self):
        """Every cell, start and goal included: (n, 2) int32, read-only."""
        if self.cell_array is None:
            data = PyBytes_FromStringAndSize(NULL, (self.length + CELLS_AT_ONCE) * sizeof(Cell))
            list_cells(self.corner_cells(), <Cell*>PyBytes_AS_STRING(data))
            self.cell_array = pairs_in(data, self.length, INT32)
        return self.cell_array

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        array = self.cells
        cdef const Cell* cells = <Cell*>address(array)
        cdef Py_ssize_t length = self.length, number
        if isinstance(index, slice):
            return [(cells[number].x, cells[number].y) for number in range(length)[index]]
        index = checks.integer("a path's index", index)
        if not -length <= index < length:
            raise IndexError(f"index {index} is outside a path of {length} cells")
        number = index + length if index < 0 else index
        return cells[number].x, cells[number].y

    def __iter__(self):
        return iter(self[:])

    def __reversed__(self):
        return iter(self[::-1])

    def __contains__(self, cell):
        return self.count(cell) > 0

    def count(self, cell):
        """Count a cell's visits.

        Args:
            cell: Its (x, y).

        Returns:
            How many times the path has it.

        Raises:
            TypeError: The cell is not a pair.
        """
        return self[:].count(checks.items("cell", cell, 2, "an (x, y) cell"))

    def index(self, cell):
        """Find a cell in the path.

        Args:
            cell: Its (x, y).

        Returns:
            Its first position.

        Raises:
            ValueError: The path does not have it.
        """
        return self[:].index(checks.items("cell", cell, 2, "an (x, y) cell"))

    def __array__(self, dtype=None, copy=None):
        return self.cells.astype(np.int32 if dtype is None else dtype, copy=bool(copy))

    def __eq__(self, other):
        if not isinstance(other, Path):
            return NotImplemented
        cdef Path path = other
        return (self.outcome, self.total_cost, self.corner_data) == (
            path.outcome, path.total_cost, path.corner_data
        )

    def __hash__(self):
        return hash(self.corner_data)

    def __repr__(self):
        if not self.length:
            return f"<Path {self.status.name}>"
        ends = f"from {self[0]} to {self[self.length - 1]}"
        return f"<Path {self.status.name}: {self.length} cells {ends}, cost {self.total_cost:g}>"

    def __reduce__(self):
        return Path, (), state.stamped(
            status=self.status.value,
            cost=self.total_cost,
            expanded=self.expanded_cells,
            corners=pairs_in(self.corner_data, self.corner_cells().count, INT32).tolist(),
        )

    def __setstate__(self, saved):
        fields = state.upgraded(self, saved)
        is_whole = fields.keys() >= {"status", "cost", "expanded", "corners"}
        state.require("Path", is_whole, "a field is missing")
        cdef Size largest = Size(limits.MAX_SIDE, limits.MAX_SIDE)
        listed = [list(corner) for corner in fields["corners"]]
        read_cells("corners", [corner for corner in listed if corner != HOP], largest)
        if HOP in listed[:1] + listed[len(listed) - 1:] or (HOP, HOP) in zip(listed, listed[1:]):
            raise ValueError("the saved Path is damaged: a link has no end")
        cdef CellList corners = CellList(listed)
        outcome = <Outcome><int>STATUSES.index(Status(fields["status"]))
        assign(self, outcome, fields["cost"], fields["expanded"], corners.cells)


Sequence.register(Path)
publish(Path, "fastmove.Path")


def path_through(list indices not None, int32_t width, double cost, hops):
    """The found path over the cells with these indices, y * width + x.

    Each is a step from the last or, if its place in the list is in `hops`, a link.
    """
    cdef Vector corners = Vector(NULL, 0, 0)
    cdef Py_ssize_t number
    try:
        for number in range(len(indices)):
            if hops and number in hops:
                add_hop(&corners)
            add_corner(&corners, cell_of(Size(width, 0), indices[number]))
        return new_path(FOUND, cost, 0, cells_of(&corners))
    finally:
        free_vector(&corners)


cdef object status_of(Outcome outcome):
    return STATUSES[<int>outcome]


cdef Path new_path(Outcome outcome, double cost, int64_t expanded, Cells corners):
    cdef Path path = Path.__new__(Path)
    assign(path, outcome, cost, expanded, corners)
    return path


cdef int assign(Path path, Outcome outcome, double cost, int64_t expanded, Cells corners) except -1:
    cdef Py_ssize_t corner
    path.corner_data = PyBytes_FromStringAndSize(<char*>corners.items, corners.count * sizeof(Cell))
    path.outcome, path.total_cost, path.expanded_cells = outcome, cost, expanded
    path.cell_array, path.hops = None, ()
    cdef list hops = None
    path.length = corners.count > 0
    for corner in range(1, corners.count):
        if is_hop(corners.items[corner]):
            hops = [] if hops is None else hops
            hops.append(path.length - 1)
            path.length += 1
        elif not is_hop(corners.items[corner - 1]):
            path.length += steps_between(corners.items[corner - 1], corners.items[corner])
    if hops is not None:
        path.hops = tuple(hops)
    return 0


cdef void list_cells(Cells corners, Cell* cells) noexcept nogil:
    """Most legs are short, so writing a fixed number of cells past each end spares a branch."""
    cdef Py_ssize_t corner
    cdef Cell first, last
    cdef int32_t done, step, steps
    cdef uint64_t cell, offset  # as two coordinates at once
    for corner in range(corners.count):
        first, last = corners.items[corner], corners.items[min(corner + 1, corners.count - 1)]
        if is_hop(first):
            continue
        cell = <uint64_t>first.y << 32 | <uint64_t>first.x
        offset = (<uint64_t>sign(last.y - first.y) << 32) + sign(last.x - first.x)
        steps, done = 1 if is_hop(last) else steps_between(first, last), 0
        while True:
            for step in range(CELLS_AT_ONCE):
                memcpy(cells + done + step, &cell, sizeof(Cell))
                cell += offset
            done += CELLS_AT_ONCE
            if done >= steps:
                break
        cells += steps


def trace_directions(const Offset[:, :, ::1] direction not None, start):
    """The indices of the cells from `start` to where the directions end."""
    cdef Size size = Size(direction.shape[1], direction.shape[0])
    cdef Cell cell = read_cell("cell", start, size), step
    indices = []
    while (
        direction.shape[2] == 2
        and inside(size, cell.x, cell.y)
        and len(indices) < size.width * size.height
    ):
        indices.append(index_of(size, cell))
        step = Cell(direction[cell.y, cell.x, 0], direction[cell.y, cell.x, 1])
        if step.x == step.y == 0:
            return indices
        cell = Cell(cell.x + step.x, cell.y + step.y)
    raise ValueError("this flow field is damaged: its directions lead to no goal")
