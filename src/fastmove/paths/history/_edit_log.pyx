"""What a map held before its edits, kept for as long as a snapshot lives.

It is an `UndoLog` of *pages*: the bytes of some cells, by (kind, number, landmarks). The landmarks
are those whose envelope the page is from, or None. A bulk edit logs few pages, each once.
"""

cimport cython
from libc.stdint cimport uint16_t, uint8_t

from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._blocks cimport BLOCK_CELLS, BLOCK_SIDE, blocks_over
from fastmove.paths.map._cells cimport Size, cell_of, index_of
from fastmove.paths.map._costs cimport cost_at

from functools import partial

from fastmove._base.undo import UndoLog


cdef enum:
    NO_PAGE = -1


@cython.final
cdef class EditLog:
    def __cinit__(
        self, BitGrid bit_grid not None, Costs costs not None, Passages passages not None
    ):
        """The caller of every method holds the map's lock."""
        self.bit_grid, self.costs, self.passages = bit_grid, costs, passages

    cdef object mark(self):
        if self.undo_log is None:
            self.undo_log = UndoLog()
        return self.undo_log.mark()

    cdef int rewind(self, object mark, dict pages) except -1:
        """Take the log to a mark, and add the pages that the caller must write to follow it."""
        self.undo_log.rewind(mark, partial(gather_pages, self, pages))
        return 0

    cdef bint begin_edit(self) except -1:
        """Say whether this edit has to be recorded."""
        if self.undo_log is not None and self.undo_log.latest() is None:
            self.undo_log = None
        for kind in range(<int>PAGE_KINDS):
            self.last_pages[kind] = NO_PAGE
        return self.undo_log is not None

    cdef int record_wall(self, Cell cell, bint will_open, Landmarks landmarks) except -1:
        if is_open(&self.bit_grid.planes, cell) != will_open:
            self.record(WALLS, index_of(self.bit_grid.planes.size, cell) // RUN_CELLS, None)
            if landmarks is not None and not landmarks.envelope.has_open(cell):
                self.record_envelope(ENVELOPE_WALLS, cell, landmarks)
        return 0

    cdef int record_cost(self, Cell cell, double new_cost, Landmarks landmarks) except -1:
        """The envelope has kept the costs round the cell."""
        cdef int32_t index = index_of(self.bit_grid.planes.size, cell)
        cdef double cost = cost_at(&self.costs.step_costs, index)
        if new_cost != cost:
            self.record(COSTS, index // RUN_CELLS, None)
        if new_cost < cost and landmarks is not None:
            self.record_envelope(ENVELOPE_COSTS, cell, landmarks)
        return 0

    cdef int record_steps(self, Cell cell) except -1:
        self.passages.allocate()
        return self.record(STEPS, index_of(self.bit_grid.planes.size, cell) // RUN_CELLS, None)

    cdef int record_envelope(self, PageKind kind, Cell cell, Landmarks landmarks) except -1:
        cdef int32_t[4] blocks
        cdef int32_t block
        for block in blocks[:blocks_over(&landmarks.envelope.layout, cell, blocks)]:
            self.record(kind, block, landmarks)
        return 0

    cdef int record(self, PageKind kind, int32_t page, Landmarks landmarks) except -1:
        if page != self.last_pages[<int>kind]:
            key, latest = (kind, page, landmarks), self.undo_log.latest()
            if latest is not None and key not in latest.changes:
                self.undo_log.record(key, self.read(kind, page, landmarks))
            self.last_pages[<int>kind] = page
        return 0

    cdef bytes read(self, PageKind kind, int32_t page, Landmarks landmarks):
        if kind == ENVELOPE_WALLS:
            return envelope_page(kind, page, landmarks)[:BLOCK_SIDE * sizeof(uint16_t)]
        if kind == ENVELOPE_COSTS:
            return envelope_page(kind, page, landmarks)[:BLOCK_CELLS * sizeof(double)]
        cdef Size size = self.bit_grid.planes.size
        cdef int32_t number, first = page * RUN_CELLS
        cdef int32_t count = min(<int32_t>RUN_CELLS, size.width * size.height - first)
        cdef uint8_t[RUN_CELLS] walkable
        cdef double[RUN_CELLS] costs
        if kind == STEPS:
            return (<char*>self.passages.exits)[first:first + count]
        if kind == WALLS:
            for number in range(count):
                walkable[number] = is_open(&self.bit_grid.planes, cell_of(size, first + number))
            return (<char*>walkable)[:count]
        for number in range(count):
            costs[number] = cost_at(&self.costs.step_costs, first + number)
        return (<char*>costs)[:count * sizeof(double)]


def gather_pages(EditLog log not None, dict pages not None, dict changes not None):
    """One stage of a rewind. Nothing is written yet, since a later stage may undo this one."""
    for key, contents in changes.items():
        log.undo_log.record(key, pages.get(key) or log.read(key[0], key[1], key[2]))
        pages[key] = contents


cdef char* envelope_page(PageKind kind, int32_t block, Landmarks landmarks) noexcept:
    if kind == ENVELOPE_WALLS:
        return <char*>(landmarks.envelope.open_rows + block * BLOCK_SIDE)
    return <char*>landmarks.envelope.cost_pages[block]
