from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.buckets cimport BucketQueue
from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.map._links cimport Links


cdef enum:
    PAGE_BITS = 4      # a page is 16 x 16 cells
    PAGE_MASK = (1 << PAGE_BITS) - 1
    PAGE_CELLS = 1 << 2 * PAGE_BITS
    NO_PAGE = -1
    NEVER_SETTLED = 0  # floods are numbered from 2; 1 is any flood from before a `renumber`
    RING_BITS = 12     # a label counts 2^12 for the cheapest straight step


cdef struct FieldCell:  # FIELD_CELL in _field.pyx is the same layout for numpy
    int64_t label       # its cost to a goal so far, in the flood that last reached it
    float distance      # in cells, along the directions
    uint8_t direction   # the step away from the goal; NOWHERE on one; BY_LINK if it takes a link
    uint8_t settled_in  # the flood that gave it those two
    uint8_t arrival     # the direction that goes with its label
    uint8_t reached_in


cdef struct FloodSource:  # what a flood crosses; it may change between calls
    const BitPlanes* planes
    const BitPlanes* free  # the same less the obstacles, or NULL
    const double* costs    # by index, or NULL
    const float* crowding  # likewise
    const Links* links     # or NULL
    double shortest_step   # what a straight step over plain ground costs, at least
    double lengths[3]      # of a step by axis, in labels
    bint is_mean           # whether it pays for both its cells
    bint is_stretched


cdef inline FloodSource plain_source(const BitPlanes* planes, double x, double y) noexcept:
    """Of walls alone, with steps of these lengths along the two axes."""
    cdef double shortest = min(x, y)
    x, y = x / shortest * (1 << RING_BITS), y / shortest * (1 << RING_BITS)
    return FloodSource(
        planes, NULL, NULL, NULL, NULL, shortest, [x, y, sqrt(x * x + y * y)], False, x != y
    )


cdef class Field:
    cdef Size size
    cdef int32_t page_columns
    cdef object page_array
    cdef int32_t* pages     # by row and column: where the page is in `page_store`, or NO_PAGE
    cdef Vector page_store  # of pages, each PAGE_CELLS of FieldCell
    cdef dict exits          # by index: where the link leads, if the cell's direction is BY_LINK
    cdef dict arrival_exits  # the same for its arrival
    cdef BucketQueue queue
    cdef int flood          # the number of the latest
    cdef int first_valid    # cells that were settled before this flood are out of date
    cdef Point goal         # of the latest flood; the first, if it has several
    cdef double least_cost  # of a cell, when it began
    cdef int64_t settled    # how many cells it has settled
    cdef bint is_exhausted  # whether that is all that it can reach
    cdef int awaited        # above 0 if an agent waited for the flood in this step or the last
    cdef double age         # seconds since it was last put out of date
    cdef readonly dict shared  # the pages as snapshots hold them, until they change; or None

    cdef int start(self, Cells seeds, Point goal, double least_cost) except -1
    cdef int64_t settle_ring(self, const FloodSource* source) except -1
    cdef int expand(self, const FloodSource* source, Cell cell, FieldCell* entry) except -1
    cdef float settle_link(self, const FloodSource* source, Cell entry) except -1
    cdef int reach_by_links(self, const FloodSource* source, Cell exit, int64_t label) except -1
    cdef int reach(self, Cell cell, int64_t label, int direction) except -1
    cdef int add_page(self, int32_t* page) except -1
    cdef void renumber(self) noexcept
    cdef void outdate(self) noexcept
    cdef bint meets(self, Cell low, Cell high) noexcept
    cdef void clear(self) noexcept
    cdef dict saved_pages(self)
    cdef bint load_pages(self, dict saved) except -1


cdef inline FieldCell* field_cells(Field field) noexcept:
    """Those of every page, end to end."""
    return <FieldCell*>field.page_store.items


cdef inline FieldCell* entry_at(Field field, Cell cell) noexcept:
    """NULL if no flood has come near."""
    cdef Py_ssize_t page = field.pages[
        (cell.y >> PAGE_BITS) * field.page_columns + (cell.x >> PAGE_BITS)
    ]
    cdef int32_t place = (cell.y & PAGE_MASK) << PAGE_BITS | cell.x & PAGE_MASK
    return NULL if page == NO_PAGE else &field_cells(field)[page * PAGE_CELLS + place]


cdef inline int settled_in(Field field, Cell cell) noexcept:
    cdef const FieldCell* entry = entry_at(field, cell)
    return NEVER_SETTLED if entry == NULL else entry.settled_in
