"""The cells under an agent that is larger than one."""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport int32_t

from fastmove.paths.map._cells cimport append_cell


cdef int cover(
    Size size, Cells cells, Cell offset, Size footprint, Vector* covered
) except -1 nogil:
    """Add the cells of a map under a footprint at `offset` from each of `cells`, perhaps twice."""
    cdef Py_ssize_t number
    cdef Cell low, high
    cdef int32_t x, y
    if <double>cells.count * footprint.width * footprint.height > 2 * size.width * size.height:
        return cover_by_counting(size, cells, offset, footprint, covered)
    for number in range(cells.count):
        clip_footprint(size, cells.items[number], offset, footprint, &low, &high)
        for y in range(low.y, high.y):
            for x in range(low.x, high.x):
                append_cell(covered, Cell(x, y))
    return 0


cdef int cover_by_counting(
    Size size, Cells cells, Cell offset, Size footprint, Vector* covered
) except -1 nogil:
    """Mark each footprint's corners with +1 and -1. Their sums count the footprints on a cell."""
    cdef Py_ssize_t number, pitch = size.width + 1
    cdef int32_t* counts = <int32_t*>PyMem_RawCalloc(pitch * (size.height + 1), sizeof(int32_t))
    cdef Cell low, high
    cdef int32_t x, y, count
    if counts == NULL:
        with gil:
            raise MemoryError
    try:
        for number in range(cells.count):
            clip_footprint(size, cells.items[number], offset, footprint, &low, &high)
            counts[low.y * pitch + low.x] += 1
            counts[low.y * pitch + high.x] -= 1
            counts[high.y * pitch + low.x] -= 1
            counts[high.y * pitch + high.x] += 1
        for y in range(size.height):
            count = 0
            for x in range(size.width):
                count += counts[y * pitch + x]
                counts[(y + 1) * pitch + x] += counts[y * pitch + x]
                if count:
                    append_cell(covered, Cell(x, y))
    finally:
        PyMem_RawFree(counts)
    return 0


cdef inline void clip_footprint(
    Size size, Cell cell, Cell offset, Size footprint, Cell* low, Cell* high
) noexcept nogil:
    """`high` is one past the last cell."""
    cell = Cell(cell.x + offset.x, cell.y + offset.y)
    low[0] = Cell(max(0, cell.x), max(0, cell.y))
    high[0] = Cell(
        min(size.width, cell.x + footprint.width), min(size.height, cell.y + footprint.height)
    )


def erode(walkable, int width, int height):
    """Where a `width` x `height` agent fits."""
    fits = ~any_within(~walkable, width, height)
    fits[max(fits.shape[0] - height + 1, 0):] = fits[:, max(fits.shape[1] - width + 1, 0):] = False
    return fits


def any_within(flags, int width, int height):
    """Whether any flag is set in the `width` x `height` block from each cell.

    Each pass doubles the span of cells tested.
    """
    cdef int span, shift
    found = flags & (width > 0 and height > 0)
    for lines, wanted in ((found, height), (found.T, width)):
        span = 1
        while span < min(wanted, len(lines)):
            shift = min(span, wanted - span)
            lines[:len(lines) - shift] |= lines[shift:]
            span += shift
    return found
