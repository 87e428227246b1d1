"""A crowd's agents, as a row of each array for each id."""

cimport cython
from libc.string cimport memchr

from fastmove._base._points cimport distance_between
from fastmove._base.arrays cimport address

import numpy as np

from fastmove.crowd._kinds import GridLocks

_POINTS = "positions", "previous", "unpushed", "velocities", "knocks"
_NUMBERS = "radii", "speeds", "remaining", "knock_times", "past_entry", "to_exit"
_STATES = "active", "arrived", "stuck", "held", "pushable", "on_link"
_FLAGS = "in_wall", "sees_target", "goes_straight", "halted"
_TIMERS = "sight_timer", "keep_right", "opposed_time", "wedged_time", "stalled_time"
cdef object AGENT = np.dtype(
    [
        ("subgroup", "i4"),
        ("corner", "i4"),
        ("guide", "u1"),
        ("request", "u1"),
        *[(name, "?") for name in _FLAGS],
        ("swap_count", "u1"),
        ("link", "u1"),
        ("squad", "i8"),
        *[(name, "f8") for name in _TIMERS],
        *[(name, "f8", 2) for name in ("anchor", "planned_goal", "waypoint")],
        ("beyond", "f8"),
        *[(name, "f8", 2) for name in ("slot", "last_slot", "target")],
        ("order", "i8"),
    ],
    align=True,
)
assert AGENT.itemsize == sizeof(Agent)


@cython.final
cdef class AgentStore:
    def __cinit__(self, tuple kinds not None, Py_ssize_t capacity, bint costs_slow):
        cdef Kind kind
        if len({(kind.nav_map.width, kind.nav_map.height) for kind in kinds}) != 1:
            raise ValueError("a Crowd's grids must have the same size")
        kind = kinds[0]
        self.all_kinds, self.lock = kinds, GridLocks(kinds)
        self.size, self.walls = kind.nav_map.size, kind.walls
        agents = np.zeros(capacity, dtype=AGENT)
        agents["subgroup"] = NO_SUBGROUP
        arrays = self.arrays = {
            **{name: np.zeros((capacity, 2)) for name in _POINTS},
            **{name: np.zeros(capacity) for name in _NUMBERS},
            "teams": np.zeros(capacity, dtype=np.int32),
            "kinds": np.zeros(capacity, dtype=np.int32),
            "teleports": np.zeros(capacity, dtype=np.uint32),
            **{name: np.zeros(capacity, bool) for name in _STATES},
            "link_ends": np.zeros((capacity, 2), dtype=np.int32),
            **{name: agents[name] for name in AGENT.names},
        }
        self.routes = []
        self.positions = <Point*>address(arrays["positions"])
        self.previous = <Point*>address(arrays["previous"])
        self.unpushed = <Point*>address(arrays["unpushed"])
        self.velocities = <Point*>address(arrays["velocities"])
        self.knocks = <Point*>address(arrays["knocks"])
        self.knock_times = <double*>address(arrays["knock_times"])
        self.radii = <double*>address(arrays["radii"])
        self.speeds = <double*>address(arrays["speeds"])
        self.costs_slow = costs_slow
        self.ground_array = np.zeros(capacity) if costs_slow else arrays["speeds"]
        self.ground_speeds = <double*>address(self.ground_array)
        self.remaining = <double*>address(arrays["remaining"])
        self.teams = <int32_t*>address(arrays["teams"])
        self.kinds = <int32_t*>address(arrays["kinds"])
        self.teleports = <uint32_t*>address(arrays["teleports"])
        self.active = <uint8_t*>address(arrays["active"])
        self.arrived = <uint8_t*>address(arrays["arrived"])
        self.stuck = <uint8_t*>address(arrays["stuck"])
        self.held = <uint8_t*>address(arrays["held"])
        self.pushable = <uint8_t*>address(arrays["pushable"])
        self.on_link = <uint8_t*>address(arrays["on_link"])
        self.link_ends = <LinkEnds*>address(arrays["link_ends"])
        self.past_entry = <double*>address(arrays["past_entry"])
        self.to_exit = <double*>address(arrays["to_exit"])
        self.agents = <Agent*>address(agents.view(np.uint8))

    @property
    def grid_size(self):
        return self.size.width, self.size.height

    def set_end(self, Py_ssize_t end):
        self.routes[end:] = [b""] * (end - len(self.routes))
        self.end, self.used = end, max(self.used, end)
        self.version += 1

    def first_missing(self, const int64_t[::1] ids not None):
        """The first of some ids that has no agent, or None. Other methods trust their ids."""
        cdef Py_ssize_t number
        for number in range(len(ids)):
            if ids[number] >= self.end or not self.active[ids[number]]:
                return ids[number]

    def first_outside(self, const double[:, ::1] points not None):
        """The number of the first point that is outside the grid, or None."""
        cdef Py_ssize_t number
        cdef double column, row
        for number in range(len(points)):
            column = (points[number, 0] - self.walls.origin.x) / self.walls.cell_size.x
            row = (points[number, 1] - self.walls.origin.y) / self.walls.cell_size.y
            if not (0 <= column <= self.size.width and 0 <= row <= self.size.height):
                return number

    def free_ids(self, Py_ssize_t count):
        """The lowest ids that have no agent, or None if there are not so many."""
        cdef const uint8_t* row = self.active
        cdef const uint8_t* end = row + len(self.arrays["active"])
        cdef Py_ssize_t number
        result = np.empty(count, np.int64)
        cdef int64_t* ids = <int64_t*>address(result)
        for number in range(count):
            row = <const uint8_t*>memchr(row, False, end - row)
            if row == NULL:
                return None
            ids[number] = row - self.active
            row += 1
        return result

    def add(
        self,
        const int64_t[::1] ids not None,
        const double[::1] radii not None,
        const double[::1] speeds not None,
        const int32_t[::1] teams not None,
        const int32_t[::1] kinds not None,
        const uint8_t[::1] pushable not None,
    ):
        """Fill in some free rows. `Planner.place` then gives the agents their positions."""
        cdef Py_ssize_t number, id, end = self.end
        for number in range(len(ids)):
            id = ids[number]
            self.radii[id], self.speeds[id] = radii[number], speeds[number]
            self.teams[id], self.kinds[id] = teams[number], kinds[number]
            self.pushable[id], self.knock_times[id], self.active[id] = pushable[number], 0, True
            end = max(end, id + 1)
        self.set_end(end)

    def remove(self, const int64_t[::1] ids not None):
        """Free the rows of agents that have no orders."""
        cdef Py_ssize_t number, id, end = self.end
        for number in range(len(ids)):
            id = ids[number]
            self.active[id] = self.on_link[id] = self.agents[id].in_wall = False
            self.velocities[id] = Point(0, 0)
        while end and not self.active[end - 1]:
            end -= 1
        self.set_end(end)

    def knock_back(
        self,
        const int64_t[::1] ids not None,
        const double[:, ::1] velocities not None,
        const double[::1] seconds not None,
    ):
        cdef Py_ssize_t number, id
        for number in range(len(ids)):
            id = ids[number]
            self.knocks[id] = Point(velocities[number, 0], velocities[number, 1])
            self.knock_times[id] = 0 if self.on_link[id] else seconds[number]

    cdef int set_route(self, Py_ssize_t id, const Point* corners, Py_ssize_t count) except -1:
        cdef Agent* agent = &self.agents[id]
        cdef Py_ssize_t number
        self.routes[id] = (<const char*>corners)[:count * sizeof(Point)] if count else b""
        agent.corner, agent.beyond = 0, 0
        agent.waypoint = corners[0] if count else self.positions[id]
        for number in range(1, count):
            agent.beyond += distance_between(corners[number - 1], corners[number])
        return 0

    cdef void pass_corner(self, Py_ssize_t id) noexcept:
        """Head for the next corner of the route, which must have one."""
        cdef Agent* agent = &self.agents[id]
        cdef Point following = corners_of(self, id)[agent.corner + 1]
        agent.corner += 1
        agent.beyond = max(agent.beyond - distance_between(agent.waypoint, following), 0.0)
        agent.waypoint = following


def is_increasing(const int64_t[::1] ids not None):
    cdef Py_ssize_t number
    for number in range(1, len(ids)):
        if ids[number] <= ids[number - 1]:
            return False
    return True
