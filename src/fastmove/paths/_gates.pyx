"""Which side of every wall a line passes, as a list of gates.

The free space of a box (see _space.pxd) is a stack of *bands*: band 2 y is the rooms of row y, and
band 2 y + 1 the gap below them. A gap is open where the runs of open cells above and below it
overlap. A line that goes from one band to the next passes through such an overlap: a gate.
"""

from fastmove._base.vector cimport reserve
from fastmove.paths._cells cimport Cell, index_of
from fastmove.paths._moves cimport EAST, WEST
from fastmove.paths._space cimport room_of, rooms_under, tolerance
from fastmove.paths._terrain cimport open_run


cdef int find_gates(
    const Space* space, Limit limit, const Point* points, Py_ssize_t count, Vector* gates
) except -1 nogil:
    """The gates along a line that keeps out of the skin, less any that it only dips into."""
    cdef int32_t band = band_of(space, points[0]), last_band, down, line, column
    cdef Cell room = room_of(space, points[0])
    cdef Span[2] runs  # the present ones of the rows in or beside this band, by the row's parity
    cdef Py_ssize_t number
    cdef Span overlap
    cdef Point first, last
    cdef double slope, x
    gates.count = 0
    runs[room.y & 1] = run_through(space, limit, room)
    if band & 1:
        runs[~room.y & 1] = run_through(space, limit, Cell(room.x, room.y + 1))
    for number in range(1, count):
        first, last = points[number - 1], points[number]
        last_band = band_of(space, last)
        if last_band == band:
            continue
        down = 1 if last_band > band else -1
        slope = (last.x - first.x) / (last.y - first.y)
        reserve(gates, (last_band - band) * down)
        while band != last_band:
            line = band + (down > 0)
            if not band & 1:  # into a gap: find the run beyond it
                x = first.x + slope * (line_y(space, line) - first.y)
                x = min(max(x, min(first.x, last.x)), max(first.x, last.x))
                column = <int32_t>(x + tolerance())
                runs[~band >> 1 & 1] = run_through(space, limit, Cell(column, (band >> 1) + down))
            overlap = Span(max(runs[0].first, runs[1].first), min(runs[0].last, runs[1].last))
            pass_through(gates, Gate(line, overlap.first, overlap.last))
            band += down
    return 0


cdef inline int32_t band_of(const Space* space, Point position) noexcept nogil:
    cdef Span rows = rooms_under(&space.y, position.y, position.y)
    return rows.first + rows.last


cdef inline void pass_through(Vector* gates, Gate gate) noexcept nogil:
    """Going straight back through a gate undoes having passed it."""
    cdef Gate* passed = <Gate*>gates.items
    cdef Py_ssize_t last = gates.count - 1
    if last >= 0 and passed[last].line == gate.line and passed[last].first == gate.first:
        gates.count -= 1
    else:
        passed[gates.count] = gate
        gates.count += 1


cdef inline Span run_through(const Space* space, Limit limit, Cell cell) noexcept nogil:
    cdef int32_t width = space.board.size.width
    cdef Span run = Span(
        cell.x - open_run(space.board, WEST, cell, width),
        cell.x + open_run(space.board, EAST, cell, width),
    )
    if limit.costs == NULL:
        return run
    cdef const double* row = limit.costs + index_of(space.board.size, Cell(0, cell.y))
    cdef Span cheap = Span(cell.x, cell.x)
    run = Span(max(run.first, limit.columns.first), min(run.last, limit.columns.last))
    while cheap.first > run.first and row[cheap.first - 1] <= limit.ceiling:
        cheap.first -= 1
    while cheap.last < run.last and row[cheap.last + 1] <= limit.ceiling:
        cheap.last += 1
    return cheap
