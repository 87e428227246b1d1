"""The open cells closest to a target as the crow flies, by scanning rows outwards from it."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memcpy

from fastmove._base.bits cimport run_from
from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.paths.map._bitgrid cimport bit_of, is_open
from fastmove.paths.map._moves cimport EAST, WEST, step_x
from fastmove.paths.map._regions cimport NO_REGION


cdef enum:
    FEW_TARGETS = 4
    TARGETS_PER_SIGNAL = 1 << 10


cdef struct Hunt:
    const BitPlanes* planes
    int32_t region
    int64_t best   # a squared distance
    IntVector* found  # of Cell: those at that distance; NULL if only the distance matters


cdef int closest_cells(
    const BitPlanes* planes, Cells targets, Regions regions, int32_t region, IntVector* found
) except -1 nogil:
    """Fill `found` with every Cell that ties for closest to any of `targets`.

    Only cells of `region` count. With NO_REGION all open cells do, and `regions` is not read.
    """
    cdef Hunt hunt = Hunt(planes, region, INT32_MAX, found)  # no two cells are that far apart
    cdef IntVector copy = IntVector(NULL, 0, 0)
    found.count = 0
    try:
        reserve_ints(&copy, targets.count)
        memcpy(copy.items, targets.items, targets.count * sizeof(Cell))
        return hunt_among(&hunt, regions, <Cell*>copy.items, targets.count)
    finally:
        free_items(copy.items)


cdef bint move_to_open(const BitPlanes* planes, Cell* cell) except -1:
    """Move to the closest open cell, and say whether there is any."""
    cdef IntVector found = IntVector(NULL, 0, 0)
    if is_open(planes, cell[0]):
        return True
    try:
        closest_cells(planes, Cells(cell, 1), None, NO_REGION, &found)
        if found.count:
            cell[0] = (<Cell*>found.items)[0]
        return found.count > 0
    finally:
        free_items(found.items)


cdef int hunt_among(Hunt* hunt, Regions regions, Cell* targets, Py_ssize_t count) except -1 nogil:
    """Branch and bound: halve the targets, and skip any cluster that is too far as a whole."""
    cdef Cell low = targets[0], high = targets[0], middle, cell
    cdef Py_ssize_t number, split = 0
    for cell in targets[:count]:
        low = Cell(min(low.x, cell.x), min(low.y, cell.y))
        high = Cell(max(high.x, cell.x), max(high.y, cell.y))
    cdef int32_t width = high.x - low.x, height = high.y - low.y
    if width == 0 and height == 0:
        return hunt_round(hunt, regions, low)
    middle = Cell(low.x + width // 2, low.y + height // 2)
    cdef double reach = sqrt(hunt.best) + sqrt(width * width + height * height) / 2 + 1
    cdef Hunt probe = Hunt(hunt.planes, hunt.region, <int64_t>min(reach * reach, INT32_MAX), NULL)
    if count > FEW_TARGETS and not hunt_round(&probe, regions, middle):
        return 0
    if count > TARGETS_PER_SIGNAL:
        with gil:
            PyErr_CheckSignals()
    for number in range(count):
        if targets[number].x <= middle.x if width > height else targets[number].y <= middle.y:
            targets[number], targets[split] = targets[split], targets[number]
            split += 1
    hunt_among(hunt, regions, targets, split)
    return hunt_among(hunt, regions, targets + split, count - split)


cdef bint hunt_round(Hunt* hunt, Regions regions, Cell target) except -1 nogil:
    """Say whether any cell is as close to `target` as the best so far, and record such cells."""
    cdef int32_t turn, side, direction, dx, dy, reach
    cdef bint any_found = False
    cdef Cell cell
    for turn in range(2 * hunt.planes.size.height):
        dy = turn // 2 if turn % 2 == 0 else -(turn + 1) // 2  # 0, -1, 1, -2, 2, ...
        if dy * dy > hunt.best:
            break
        cell = Cell(target.x, target.y + dy)
        if not 0 <= cell.y < hunt.planes.size.height:
            continue
        for side in range(2):
            direction, reach = EAST if side else WEST, <int32_t>sqrt(hunt.best - dy * dy)
            dx = steps_to_open(hunt.planes, cell, direction, reach, regions, hunt.region)
            if dx < 0:
                continue
            if hunt.found == NULL:
                return True
            any_found = True
            if dx * dx + dy * dy < hunt.best:
                hunt.best, hunt.found.count = dx * dx + dy * dy, 0
            reserve_ints(hunt.found, 1)
            (<Cell*>hunt.found.items)[hunt.found.count] = Cell(
                cell.x + dx * step_x(direction), cell.y
            )
            hunt.found.count += 1
            if dx == 0:
                break
    return any_found


cdef int32_t steps_to_open(
    const BitPlanes* planes, Cell cell, int direction, int32_t reach, Regions regions, int32_t region
) noexcept nogil:
    """Steps along the row to the first cell that counts, or -1 if none is within `reach`."""
    cdef int64_t bit = bit_of(planes, direction, cell)
    cdef int32_t to_edge = cell.x if direction == WEST else planes.size.width - 1 - cell.x
    cdef int32_t steps = 0, end = min(reach, to_edge) + 1
    while True:
        steps += run_from(planes.open, bit + steps, False, end - steps)
        if steps == end:
            return -1
        if region == NO_REGION or region == regions.region_at(
            Cell(cell.x + steps * step_x(direction), cell.y)
        ):
            return steps
        steps += run_from(planes.open, bit + steps, True, end - steps)
