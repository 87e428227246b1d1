from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.bits cimport prefetch
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._solids cimport Solids
from fastmove.crowd._walls cimport Walls
from fastmove.paths.map._cells cimport Size


cdef extern from *:  # a .pxd cannot give a double its value in any other way
    const double STUCK_SECONDS "4.0"  # without progress


cdef enum:
    NO_SUBGROUP = -1  # of an agent with no goal
    NO_SQUAD = 0      # the squad of an agent with no slot; any other squad is true
    PREFETCH_AGENTS = 8  # how many agents ahead a pass fetches


cdef enum:  # what an agent follows
    NO_GUIDE
    FIELD        # its subgroup's field
    ROUTE        # a route of its own
    QUEUE_ROUTE  # a route that runs into held agents, since they block every way
    CLOSE_ROUTE  # a route to the closest point in reach, since walls block every way


cdef enum:  # what an agent asks of the planner
    NO_REQUEST
    REPLAN      # it keeps to its old way meanwhile, if it has one
    FIRST_PLAN  # it stands meanwhile


cdef enum:  # where a link is on the way that an agent follows
    NO_LINK
    LINK_AHEAD  # at the end of its route
    LINK_NEXT   # it heads straight for the entry, and queues there


cdef struct LinkEnds:  # the indices of two cells
    int32_t entry
    int32_t exit


cdef struct Agent:  # an agent's private state; AGENT in _agents.pyx is the same layout for numpy
    int32_t subgroup       # in GroupTable.subgroups, or NO_SUBGROUP
    int32_t corner         # the number of the waypoint in its route
    uint8_t guide
    uint8_t request
    uint8_t in_wall        # whether it overlaps a wall; its route then leads out
    uint8_t sees_target    # whether the straight line to its slot or goal is clear
    uint8_t goes_straight  # whether it takes that line
    uint8_t halted         # at the end of a CLOSE_ROUTE, or behind those who are
    uint8_t swap_count     # how often it has given up a slot that it had reached
    uint8_t link           # NO_LINK, LINK_AHEAD or LINK_NEXT
    int64_t squad          # a serial number shared by the agents of one layout, or NO_SQUAD
    double sight_timer     # seconds until it next looks ahead
    double keep_right      # 1 when oncoming agents block it, fading to 0; it veers while above 0
    double opposed_time    # seconds for which strangers have held it up
    double wedged_time     # seconds for which it has been stuck fast at the front of a jam
    double stalled_time    # seconds since it was at its anchor, or began to return to its slot
    Point anchor           # where it last made progress, or was found to be still at its goal
    Point planned_goal     # where its goal was when its guide was made
    Point waypoint         # the corner of its route that it heads for
    double beyond          # the length of the route from there on
    Point slot             # its position in a layout
    Point last_slot        # the slot that it last gave up
    Point target           # the goal that it has arrived at
    int64_t order          # a hash of the call that gave it a slot, or 0


cdef class AgentStore:
    cdef readonly tuple all_kinds  # of Kind, by number
    cdef readonly object lock     # the GridLocks of those
    cdef Size size                # of every kind's grid
    cdef Walls walls              # only for the cells' geometry, which kinds share: see `walls_of`
    cdef readonly bint costs_slow
    cdef object ground_array      # owns `ground_speeds`, which is not saved
    cdef readonly dict arrays     # what the pointers below point into, by name
    cdef readonly list routes     # by id: the corners as the bytes of Points, perhaps none
    cdef readonly Py_ssize_t end  # no agent has an id this high
    cdef public Py_ssize_t used   # the highest that `end` has been
    cdef public Solids solids     # or None, with no world
    cdef public uint64_t version  # counts the calls that may have added, moved or removed agents
    cdef Point* positions
    cdef Point* previous          # positions, before the last update and the pushes ahead of it
    cdef Point* unpushed          # positions, but for the pushes since the last update
    cdef Point* velocities
    cdef Point* knocks            # the velocities of knock-backs, which fade to nothing
    cdef double* knock_times      # in so many seconds
    cdef double* radii
    cdef double* speeds
    cdef double* ground_speeds    # in this step, as costs slow them; or else `speeds` itself
    cdef double* remaining
    cdef int32_t* teams
    cdef int32_t* kinds
    cdef uint32_t* teleports     # as in MoverRow
    cdef uint8_t* active
    cdef uint8_t* arrived
    cdef uint8_t* stuck
    cdef uint8_t* held
    cdef uint8_t* pushable
    cdef uint8_t* on_link
    cdef LinkEnds* link_ends      # of the link that it heads for, or is on
    cdef double* past_entry       # the length of its route from that link's entry on
    cdef double* to_exit          # what is left of the link that it is on; below 0 while it waits
    cdef Agent* agents

    cdef int set_route(self, Py_ssize_t id, const Point* corners, Py_ssize_t count) except -1
    cdef void pass_corner(self, Py_ssize_t id) noexcept


cdef inline const Walls* walls_of(AgentStore store, Py_ssize_t id) noexcept:
    """The walls that an agent meets, which are those of its kind."""
    return &(<Kind>store.all_kinds[store.kinds[id]]).walls


cdef inline bint is_on_map(AgentStore store, Py_ssize_t id) noexcept:
    """Whether a row holds an agent that anything can touch."""
    return store.active[id] and not store.on_link[id]


cdef inline bint is_walking(AgentStore store, Py_ssize_t id) noexcept:
    return store.agents[id].subgroup != NO_SUBGROUP and not store.arrived[id]


cdef inline bint is_immovable(AgentStore store, Py_ssize_t id) noexcept:
    return store.held[id] or store.speeds[id] == 0


cdef inline const Point* corners_of(AgentStore store, Py_ssize_t id) noexcept:
    return <const Point*><const char*><bytes>store.routes[id]


cdef inline Py_ssize_t corner_count(AgentStore store, Py_ssize_t id) noexcept:
    return len(<bytes>store.routes[id]) // sizeof(Point)


cdef inline void prefetch_agent(AgentStore store, Py_ssize_t id) noexcept:
    """Passes go by place and agents are stored by id, so the processor cannot foresee the next."""
    prefetch(&store.agents[id].subgroup)  # these three cover the fields that every step reads
    prefetch(&store.agents[id].stalled_time)
    prefetch(&store.agents[id].planned_goal.y)
    prefetch(&store.positions[id])
    prefetch(&store.velocities[id])
    prefetch(&store.speeds[id])
    prefetch(&store.remaining[id])


cdef inline void forget_sight(Agent* agent) noexcept:
    """Have an agent look for its slot or goal again in the next step."""
    agent.sees_target = agent.goes_straight = agent.sight_timer = 0
