# The latest edits of a map. Whatever is derived from the map keeps the count that it has seen, and
# reads the rest when it is next used. One that has fallen too far behind starts afresh.

from libc.stdint cimport int64_t

from fastmove.paths.map._cells cimport Cell, Size


cdef enum:
    EDITS_KEPT = 4096


cdef enum EditKind:
    WALL, COST, STEP, LINK


cdef struct Edit:  # a step or a link has one for each of its cells
    EditKind kind
    Cell cell


cdef struct Journal:
    Edit* edits  # the nth is at n % EDITS_KEPT
    int64_t count


cdef inline void add_edit(Journal* journal, EditKind kind, Cell cell) noexcept nogil:
    journal.edits[journal.count % EDITS_KEPT] = Edit(kind, cell)
    journal.count += 1


cdef inline Edit edit_at(const Journal* journal, int64_t number) noexcept nogil:
    return journal.edits[number % EDITS_KEPT]


cdef struct CellBox:  # both corners included
    Cell low
    Cell high


cdef inline CellBox windows_near(Size size, Size footprint, Cell cell, int margin) noexcept nogil:
    """The places on a map at which a footprint comes within `margin` cells of one."""
    return CellBox(
        Cell(
            max(0, cell.x - footprint.width + 1 - margin),
            max(0, cell.y - footprint.height + 1 - margin),
        ),
        Cell(min(size.width - 1, cell.x + margin), min(size.height - 1, cell.y + margin)),
    )


cdef inline bint is_worth_reading(
    const Journal* journal, int64_t seen, Size size, Size footprint
) noexcept nogil:
    """Whether the edits since `seen` are all kept, and are less work than starting afresh."""
    cdef double cells_each = (footprint.width + 4.0) * (footprint.height + 4.0)
    return journal.count - seen <= EDITS_KEPT and (
        (journal.count - seen) * cells_each <= size.width * size.height // 4 + EDITS_KEPT
    )
