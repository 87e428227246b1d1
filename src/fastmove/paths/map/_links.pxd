# A map's links. They are listed by block, so that a search or an edit meets only those near it.

from libc.stdint cimport int32_t, int64_t, uint64_t

from fastmove._base.bits cimport get_bit, run_from
from fastmove._base.vector cimport Vector
from fastmove.paths.map._blocks cimport BlockLayout, block_of
from fastmove.paths.map._cells cimport Cell, index_of, same_cell


cdef struct Link:
    Cell cell  # the end that it is listed under
    Cell other
    double cost


cdef struct Links:  # each pair is for a search forwards, then backwards
    BlockLayout layout
    Py_ssize_t count
    Vector* lists[2]       # by block, of Link sorted by `order_of`: under its start, or its end
    uint64_t* occupied[2]  # a bit for each block whose list has any
    uint64_t* ends[2]      # and one, by index, for each cell that any is listed under


cdef struct LinkSlice:
    const Link* items
    Py_ssize_t count


cdef inline LinkSlice links_in(const Links* links, int32_t block, bint backward) noexcept nogil:
    """Those that leave the cells whose `block_of` this is or, if `backward`, that enter them."""
    if links == NULL:
        return LinkSlice(NULL, 0)
    return LinkSlice(<Link*>links.lists[backward][block].items, links.lists[backward][block].count)


cdef inline int32_t next_with_links(
    const Links* links, int32_t block, int32_t end, bint backward
) noexcept nogil:
    """The first block from this one whose list has any, or `end`."""
    return block + <int32_t>run_from(links.occupied[backward], block, False, end - block)


cdef inline LinkSlice links_at(const Links* links, Cell cell, bint backward) noexcept nogil:
    """Those that leave a cell or, if `backward`, that enter it. `links` may be NULL."""
    if links == NULL or not get_bit(links.ends[backward], index_of(links.layout.size, cell)):
        return LinkSlice(NULL, 0)
    cdef LinkSlice listed = links_in(links, block_of(&links.layout, cell), backward)
    cdef Py_ssize_t first = count_before(listed, cell, Cell(0, 0)), end = first
    while end < listed.count and same_cell(listed.items[end].cell, cell):
        end += 1
    return LinkSlice(listed.items + first, end - first) if end > first else LinkSlice(NULL, 0)


cdef inline const Link* link_between(const Links* links, Cell start, Cell end) noexcept nogil:
    """NULL if there is none."""
    if links == NULL:
        return NULL
    cdef LinkSlice listed = links_in(links, block_of(&links.layout, start), False)
    cdef Py_ssize_t place = count_before(listed, start, end)
    return listed.items + place if is_listed_at(listed, place, start, end) else NULL


cdef inline bint is_listed_at(
    LinkSlice listed, Py_ssize_t place, Cell cell, Cell other
) noexcept nogil:
    return place < listed.count and (
        order_of(listed.items[place].cell, listed.items[place].other) == order_of(cell, other)
    )


cdef inline Py_ssize_t count_before(LinkSlice listed, Cell cell, Cell other) noexcept nogil:
    cdef Py_ssize_t low = 0, high = listed.count, middle
    while low < high:
        middle = (low + high) >> 1
        if order_of(listed.items[middle].cell, listed.items[middle].other) < order_of(cell, other):
            low = middle + 1
        else:
            high = middle
    return low


cdef inline int64_t order_of(Cell cell, Cell other) noexcept nogil:
    """Row by row, first of the cell and then of the other end."""
    return <int64_t>(cell.y << 16 | cell.x) << 32 | other.y << 16 | other.x
