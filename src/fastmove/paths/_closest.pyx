"""The open cells closest to a target as the crow flies, by scanning rows outwards from it."""

from libc.math cimport sqrt
from libc.stdint cimport INT32_MAX, int64_t

from fastmove._base.bits cimport run_from
from fastmove._base.vector cimport reserve
from fastmove.paths._moves cimport EAST, WEST, step_x
from fastmove.paths._regions cimport NO_REGION
from fastmove.paths._terrain cimport bit_of


cdef int closest_cells(
    const Board* board, Cells targets, Regions regions, int32_t region, Vector* found
) except -1 nogil:
    """Fill `found` with every Cell that ties for closest to any of `targets`.

    Only cells of `region` count. With NO_REGION all open cells do, and `regions` is not read.
    """
    cdef int64_t best = INT32_MAX, squared  # squared distances; no two cells are that far apart
    cdef Py_ssize_t number
    cdef int32_t turn, side, direction, dx, dy
    cdef Cell target, cell
    found.count = 0
    for number in range(targets.count):
        target = targets.items[number]
        for turn in range(2 * board.size.height):
            dy = turn // 2 if turn % 2 == 0 else -(turn + 1) // 2  # 0, -1, 1, -2, 2, ...
            if dy * dy > best:
                break
            cell = Cell(target.x, target.y + dy)
            if not 0 <= cell.y < board.size.height:
                continue
            for side in range(2):
                direction = EAST if side else WEST
                dx = steps_to_open(
                    board, cell, direction, <int32_t>sqrt(best - dy * dy), regions, region
                )
                if dx < 0:
                    continue
                squared = dx * dx + dy * dy
                if squared < best:
                    best, found.count = squared, 0
                reserve(found, 1)
                (<Cell*>found.items)[found.count] = Cell(cell.x + dx * step_x(direction), cell.y)
                found.count += 1
                if dx == 0:
                    break
    return 0


cdef int32_t steps_to_open(
    const Board* board, Cell cell, int direction, int32_t reach, Regions regions, int32_t region
) noexcept nogil:
    """Steps along the row to the first cell that counts, or -1 if none is within `reach`."""
    cdef int64_t bit = bit_of(board, direction, cell)
    cdef int32_t to_edge = cell.x if direction == WEST else board.size.width - 1 - cell.x
    cdef int32_t steps = 0, end = min(reach, to_edge) + 1
    while True:
        steps += run_from(board.open, bit + steps, False, end - steps)
        if steps == end:
            return -1
        if region == NO_REGION or region == regions.region_at(
            Cell(cell.x + steps * step_x(direction), cell.y)
        ):
            return steps
        steps += run_from(board.open, bit + steps, True, end - steps)
