"""The open cells closest to a target as the crow flies, by scanning rows outwards from it."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.math cimport sqrt
from libc.stdint cimport INT32_MAX, int64_t, uint8_t
from libc.string cimport memcpy

from fastmove._base.bits cimport run_from
from fastmove._base.vector cimport free_vector, reserve
from fastmove.paths.map._bitgrid cimport bit_of, is_open
from fastmove.paths.map._cells cimport append_cell, bounds_of, cells_of, index_of, inside
from fastmove.paths.map._hexes cimport SQUARES, cell_along, is_side
from fastmove.paths.map._moves cimport EAST, WEST, step_x
from fastmove.paths.map._regions cimport NO_REGION


cdef enum:
    FEW_TARGETS = 4
    TARGETS_PER_SIGNAL = 1 << 10


cdef struct Scan:  # a search for the closest cells
    const BitPlanes* planes
    int32_t region
    int64_t best   # a squared distance
    Vector* found  # of Cell: the cells at that distance; NULL if only the distance matters


cdef int closest_cells(
    const BitPlanes* planes, Cells targets, Regions regions, int32_t region, Vector* found
) except -1 nogil:
    """Fill `found` with every cell that ties for closest to any of `targets`.

    Only cells of `region` count. With NO_REGION all open cells do, and `regions` is not read.
    """
    cdef Scan scan = Scan(planes, region, INT32_MAX, found)  # no two cells are that far apart
    cdef Vector copy = Vector(NULL, 0, 0)
    found.count = 0
    if planes.layout != SQUARES:
        return closest_hexes(planes, targets, regions, region, found)
    try:
        reserve(&copy, targets.count, sizeof(Cell))
        memcpy(copy.items, targets.items, targets.count * sizeof(Cell))
        return scan_clusters(&scan, regions, <Cell*>copy.items, targets.count)
    finally:
        free_vector(&copy)


cdef int closest_hexes(
    const BitPlanes* planes, Cells targets, Regions regions, int32_t region, Vector* found
) except -1 nogil:
    """Go out from the targets a ring at a time, through walls and all."""
    cdef uint8_t* seen = <uint8_t*>PyMem_RawCalloc(planes.size.width, planes.size.height)
    cdef Vector rings = Vector(NULL, 0, 0)
    cdef Py_ssize_t first = 0, end, number
    cdef int heading
    cdef Cell cell
    if seen == NULL:
        with gil:
            raise MemoryError
    try:
        for cell in targets.items[:targets.count]:
            add_unseen(planes, cell, seen, &rings)
        while first < rings.count and found.count == 0:
            end = rings.count
            for number in range(first, end):
                cell = cells_of(&rings).items[number]
                if is_open(planes, cell) and (region == NO_REGION or regions.is_in(cell, region)):
                    append_cell(found, cell)
                for heading in range(8):
                    if is_side(planes.layout, heading):
                        add_unseen(planes, cell_along(planes.layout, cell, heading), seen, &rings)
            first = end
    finally:
        PyMem_RawFree(seen)
        free_vector(&rings)
    return 0


cdef inline int add_unseen(
    const BitPlanes* planes, Cell cell, uint8_t* seen, Vector* cells
) except -1 nogil:
    if inside(planes.size, cell.x, cell.y) and not seen[index_of(planes.size, cell)]:
        seen[index_of(planes.size, cell)] = True
        append_cell(cells, cell)
    return 0


cdef bint move_to_open(const BitPlanes* planes, Cell* cell) except -1:
    """Move to the closest open cell, and say whether there is any."""
    cdef Vector found = Vector(NULL, 0, 0)
    if is_open(planes, cell[0]):
        return True
    try:
        closest_cells(planes, Cells(cell, 1), None, NO_REGION, &found)
        if found.count:
            cell[0] = cells_of(&found).items[0]
        return found.count > 0
    finally:
        free_vector(&found)


cdef int scan_clusters(
    Scan* scan, Regions regions, Cell* targets, Py_ssize_t count
) except -1 nogil:
    """Branch and bound: halve the targets, and skip any cluster that is too far as a whole."""
    cdef Cell low, high, middle
    cdef Py_ssize_t number, split = 0
    bounds_of(Cells(targets, count), &low, &high)
    cdef int32_t width = high.x - low.x, height = high.y - low.y
    if width == 0 and height == 0:
        return scan_around(scan, regions, low)
    middle = Cell(low.x + width // 2, low.y + height // 2)
    cdef double reach = sqrt(scan.best) + sqrt(width * width + height * height) / 2 + 1
    cdef Scan probe = Scan(scan.planes, scan.region, <int64_t>min(reach * reach, INT32_MAX), NULL)
    if count > FEW_TARGETS and not scan_around(&probe, regions, middle):
        return 0
    if count > TARGETS_PER_SIGNAL:
        with gil:
            PyErr_CheckSignals()
    for number in range(count):
        if targets[number].x <= middle.x if width > height else targets[number].y <= middle.y:
            targets[number], targets[split] = targets[split], targets[number]
            split += 1
    scan_clusters(scan, regions, targets, split)
    return scan_clusters(scan, regions, targets + split, count - split)


cdef bint scan_around(Scan* scan, Regions regions, Cell target) except -1 nogil:
    """Say whether any cell is as close to `target` as the best so far, and record such cells."""
    cdef int32_t turn, side, direction, dx, dy, reach
    cdef bint any_found = False
    cdef Cell cell
    for turn in range(2 * scan.planes.size.height):
        dy = turn // 2 if turn % 2 == 0 else -(turn + 1) // 2  # 0, -1, 1, -2, 2, ...
        if dy * dy > scan.best:
            break
        cell = Cell(target.x, target.y + dy)
        if not 0 <= cell.y < scan.planes.size.height:
            continue
        for side in range(2):
            direction, reach = EAST if side else WEST, <int32_t>sqrt(scan.best - dy * dy)
            dx = steps_to_open(scan.planes, cell, direction, reach, regions, scan.region)
            if dx < 0:
                continue
            if scan.found == NULL:
                return True
            any_found = True
            if dx * dx + dy * dy < scan.best:
                scan.best, scan.found.count = dx * dx + dy * dy, 0
            append_cell(scan.found, Cell(cell.x + dx * step_x(direction), cell.y))
            if dx == 0:
                break
    return any_found


cdef int32_t steps_to_open(
    const BitPlanes* planes, Cell cell, int direction, int32_t reach,
    Regions regions, int32_t region,
) noexcept nogil:
    """Steps along the row to the first cell that counts, or -1 if none is within `reach`."""
    cdef int64_t bit = bit_of(planes, direction, cell)
    cdef int32_t to_edge = cell.x if direction == WEST else planes.size.width - 1 - cell.x
    cdef int32_t steps = 0, end = min(reach, to_edge) + 1
    while True:
        steps += run_from(planes.open, bit + steps, False, end - steps)
        if steps == end:
            return -1
        if region == NO_REGION or regions.is_in(
            Cell(cell.x + steps * step_x(direction), cell.y), region
        ):
            return steps
        if planes.exits == NULL:  # all the open cells of a stretch are in one region
            steps += run_from(planes.open, bit + steps, True, end - steps)
        else:
            steps += 1
