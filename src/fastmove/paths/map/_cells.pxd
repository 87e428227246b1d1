from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport abs

from fastmove._base.vector cimport Vector, reserve


cdef struct Cell:  # laid out as a row of an (n, 2) int32 array
    int32_t x
    int32_t y


cdef struct Cells:  # a borrowed slice
    const Cell* items
    Py_ssize_t count


cdef inline int append_cell(Vector* vector, Cell item) except -1 nogil:
    reserve(vector, 1, sizeof(Cell))
    (<Cell*>vector.items)[vector.count] = item
    vector.count += 1
    return 0


cdef inline Cells cells_of(const Vector* vector) noexcept nogil:
    return Cells(<Cell*>vector.items, vector.count)


cdef struct Size:
    int32_t width
    int32_t height


cdef class CellList:
    cdef readonly object array  # (n, 2) int32
    cdef Cells cells


cdef Cell read_cell(str name, object value, Size size) except *
cdef CellList read_cells(str name, object value, Size size)
cdef int append_masked(Vector* cells, const uint8_t* mask, Size size) except -1 nogil


cdef inline int32_t index_of(Size size, Cell cell) noexcept nogil:
    return cell.y * size.width + cell.x


cdef inline Cell cell_of(Size size, int64_t index) noexcept nogil:
    cdef int32_t y = <unsigned int>index // <unsigned int>size.width
    return Cell(<int32_t>index - y * size.width, y)


cdef inline bint inside(Size size, int64_t x, int64_t y) noexcept nogil:
    return 0 <= x < size.width and 0 <= y < size.height


cdef inline bint same_cell(Cell first, Cell second) noexcept nogil:
    return first.x == second.x and first.y == second.y


cdef inline int32_t sign(int32_t value) noexcept nogil:
    return (value > 0) - (value < 0)


cdef inline int32_t steps_between(Cell first, Cell second) noexcept nogil:
    return max(abs(first.x - second.x), abs(first.y - second.y))


cdef inline bint is_plain_cell(object value) noexcept:
    """Whether `value` is a tuple of two ints, the form that needs no general checks."""
    return (
        type(value) is tuple and len(<tuple>value) == 2
        and type((<tuple>value)[0]) is int and type((<tuple>value)[1]) is int
    )


cdef inline void bounds_of(Cells cells, Cell* low, Cell* high) noexcept nogil:
    """The least and the greatest coordinates of one cell or more."""
    cdef Cell cell
    low[0] = high[0] = cells.items[0]
    for cell in cells.items[:cells.count]:
        low[0] = Cell(min(low.x, cell.x), min(low.y, cell.y))
        high[0] = Cell(max(high.x, cell.x), max(high.y, cell.y))
