cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.characters.navigation._scripts cimport Outcome, Script
from fastmove.characters.navigation._survey cimport SPOT_ERROR, Edits, Spot, Survey
from fastmove.characters.navigation._trial_hero cimport Abilities, TrialHero
from fastmove.collision.scene._movers cimport Extent


cdef enum:
    TICKS = 1000000  # in a second. Costs are whole ticks


cdef struct Trial:  # what came of one move from a spot
    float left, top, right, bottom  # the box that it covered, from the spot
    int32_t end                     # a spot, or NO_SPOT
    int32_t cost


cdef struct Edge:  # a move to another floor
    int32_t start, end
    int32_t cost
    int32_t move  # its number among the start's candidates; or -1 less its number among the extras


@cython.final
cdef class Trials:
    cdef readonly Survey survey
    cdef int32_t effort
    cdef Vector trials   # of Trial, by spot and then by candidate
    cdef Vector starts   # of int32_t: where each spot's trials begin, and the last one's end
    cdef Vector covered  # of Extent: all that each spot's trials covered
    cdef Vector scripts  # of Script: scratch

    cdef int try_spot(
        self, int32_t number, const Trial* earlier, const int32_t* renumbered, Edits edits
    ) except -1
    cdef int list_scripts(self, int32_t number) except -1
    cdef Trial try_move(self, const Script* script) except *
    cdef int32_t end_of(self, const Outcome* outcome) except SPOT_ERROR


@cython.final
cdef class JumpGraph:
    cdef readonly Trials trials
    cdef readonly Survey survey
    cdef const Abilities* abilities
    cdef Vector extras    # of Script
    cdef Vector edges     # of Edge
    cdef Vector arriving  # of int32_t: the edges' numbers, by their ends
    cdef Vector starts    # of int32_t: where each spot's part of `arriving` begins

    cdef int add_edges(self, int32_t number) except -1
    cdef int sort_edges(self) except -1
    cdef Script script_of(self, const Edge* edge) except *
    cdef int64_t walking_cost(self, const Spot* spot, Point target) noexcept


cdef object feet_along(const Vector* path, TrialHero trial)


cdef inline Trial* trials_from(Trials trials, int32_t spot) noexcept:
    """They end where the next spot's begin."""
    return <Trial*>trials.trials.items + (<int32_t*>trials.starts.items)[spot]


cdef inline Extent covered_by(const Trial* trial, Point start) noexcept:
    return Extent(
        Point(start.x + trial.left, start.y + trial.top),
        Point(start.x + trial.right, start.y + trial.bottom),
    )


cdef inline Edge* edges_of(JumpGraph graph) noexcept:
    return <Edge*>graph.edges.items


cdef inline int64_t in_ticks(double seconds) noexcept:
    """At least one, and few enough to fit an edge."""
    return <int64_t>min(seconds * TICKS, 2e9) + 1
