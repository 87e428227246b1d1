# How much the ground under each agent slows it.

from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._walls cimport cell_under
from fastmove.paths.map._cells cimport index_of
from fastmove.paths.map._costs cimport StepCosts, cost_at


cdef inline void measure_ground(AgentStore store) noexcept:
    """Fill in `ground_speeds` for one step. Cheap ground makes nobody faster."""
    cdef Py_ssize_t id, index
    cdef const StepCosts* costs
    for id in range(store.end):
        if store.active[id]:
            costs = &(<Kind>store.all_kinds[store.kinds[id]]).nav_map.terrain.costs.step_costs
            index = index_of(store.size, cell_under(&store.walls, store.positions[id]))
            store.ground_speeds[id] = store.speeds[id] / max(cost_at(costs, index), 1.0)


cdef inline double share_of_speed(AgentStore store, Py_ssize_t id) noexcept:
    """How much of its speed the ground leaves an agent."""
    if store.costs_slow and store.speeds[id]:
        return store.ground_speeds[id] / store.speeds[id]
    return 1
