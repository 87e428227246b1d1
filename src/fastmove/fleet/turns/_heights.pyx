"""What agents compare in place of a flow field's distances, on a map with extreme costs.

An agent needs every step along its field to be clearly downhill: that is how it goes round others,
and how a crowd comes to rest. But distances are level over free ground, tiny ones are lost among
the tie-breaks, and huge ones round the cheap steps away. A cell's *height* adds up the steps from
it along the field in a fleet's own units, so each is a whole number and at least LEAST_COST.
"""

from libc.math cimport INFINITY, NAN, isnan, rint
from libc.stdint cimport int16_t, int64_t

from fastmove._base.vector cimport Vector, append_int, free_vector, pop_int
from fastmove.fleet._graph cimport LEAST_COST, MAX_MOVE_COST
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, StepCosts

import numpy as np

# Distances serve as they are if every step and link costs between these. The least is then far
# above the tie-breaks, and the longest way is below the distance that stands for having none.
cdef double LEAST_PLAIN_STEP = 2.0 ** -9
cdef double DEAREST_PLAIN_STEP = 2.0 ** 15
cdef double MAX_GOAL_HEIGHT = 2.0 ** 40  # also below that distance


cdef bint needs_heights(NavMap nav_map) noexcept:
    cdef const StepCosts* costs = &nav_map.terrain.costs.step_costs
    return (
        costs.free_mask != 0 or costs.dearest > DEAREST_PLAIN_STEP
        or nav_map.terrain.costs.finest * shortest_length(costs) < LEAST_PLAIN_STEP
    )


cdef object heights_of(NavMap nav_map, distance, direction):
    """From a field's arrays, which match the map. Cells with no way stay infinite."""
    cdef const double[::1] distances = distance.reshape(-1)
    cdef const int16_t[:, ::1] steps = direction.reshape(-1, 2).astype(np.int16)
    array = np.where(np.isfinite(distance), NAN, INFINITY).reshape(-1)  # NaN until it is known
    cdef double[::1] heights = array
    cdef double lowest = distance.min(), drop, scale = LEAST_COST / (
        nav_map.terrain.costs.working_least() * shortest_length(&nav_map.terrain.costs.step_costs)
    )
    cdef int64_t start, cell, onward, count = len(heights), width = nav_map.size.width
    cdef Vector waiting = Vector(NULL, 0, 0)  # the cells from `start` to one that is known
    try:
        for start in range(count):
            cell = start
            while isnan(heights[cell]):
                # This stands only at a goal. Elsewhere it ends the walk if a damaged field loops.
                heights[cell] = rint(min((distances[cell] - lowest) * scale, MAX_GOAL_HEIGHT))
                onward = cell + steps[cell, 1] * width + steps[cell, 0]
                if onward != cell and 0 <= onward < count:
                    append_int(&waiting, cell)
                    cell = onward
            while waiting.count:
                onward, cell = cell, pop_int(&waiting)
                drop = (distances[cell] - distances[onward]) * scale
                drop = min(max(drop, <double>LEAST_COST), <double>MAX_MOVE_COST)
                heights[cell] = heights[onward] + rint(drop)
    finally:
        free_vector(&waiting)
    return array


cdef inline double shortest_length(const StepCosts* costs) noexcept:
    return min(costs.lengths[ALONG_X], costs.lengths[ALONG_Y])
