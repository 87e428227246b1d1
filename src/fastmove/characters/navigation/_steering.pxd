cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.characters._hero cimport Hero
from fastmove.characters.navigation._fields cimport Fields, Goal, Way
from fastmove.characters.navigation._scripts cimport TAPE_STEPS, Outcome, Runner
from fastmove.characters.navigation._survey cimport Survey
from fastmove.characters.navigation._trial_hero cimport Abilities, TrialHero


cdef struct Pilot:  # all zeros is a new one. _pilot_store.pyx describes the same layout to numpy
    Runner runner        # the move that it is making, while `steps_left` is above 0
    Point landing        # where that move came to rest when it was rehearsed
    Point last_position
    int32_t steps_left
    int32_t age          # steps since the rehearsal
    int32_t rolls_on     # whether the move ends at touchdown, with no stop
    int32_t wait         # steps until it may rehearse again
    int32_t failures     # plans in a row that found no move
    int32_t stalled      # steps in a row for which something has blocked its walk
    int32_t way_facing   # the sign of its last speed
    int32_t is_lost      # whether it is at no spot
    int32_t has_touched  # its goal's rect
    int32_t arrived
    int32_t stopped_short
    uint8_t tape[TAPE_STEPS]


cdef enum Boarding:  # how a hero can get to a goal that is on a crate or a platform
    NO_BOARDING
    BY_WALKING
    BY_JUMPING


cdef struct Situation:  # of a hero that needs a move
    int32_t spot   # or NO_SPOT, and then the rest is unset
    Way way
    Point target   # that it is walking to
    bint is_leaving
    bint is_blocked
    bint is_boarding  # whether it is near a goal that is on a crate or a platform


@cython.final
cdef class Steering:
    cdef TrialHero trial
    cdef const Abilities* abilities
    cdef Fields fields
    cdef Survey survey
    cdef int64_t work      # the trial steps that may still be spent on new moves
    cdef Vector scripts    # of Script: scratch
    cdef int64_t best_cost  # of the moves rehearsed for the present plan
    cdef uint8_t tape[TAPE_STEPS]

    cdef int steer(
        self, Pilot* pilot, Hero hero, Goal goal, int32_t number, bint is_edited
    ) except -1
    cdef bint keeps_moving(self, Pilot* pilot, Hero hero, bint is_edited) except -1
    cdef int walk(self, Pilot* pilot, Hero hero, Goal goal, int32_t number) except -1
    cdef Boarding boarding_of(self, Hero hero, Goal goal) except *
    cdef bint is_near_gate(self, Hero hero, Point gate) noexcept
    cdef int plan(self, Pilot* pilot, Hero hero, Goal goal, const Situation* now) except -1
    cdef int rehearse_all(self, Pilot* pilot, Hero hero, Goal goal, const Situation* now) except -1
    cdef Outcome rehearse(self, Hero hero, Runner runner, Goal goal) except *
    cdef int64_t cost_after(
        self, const Outcome* outcome, Goal goal, const Situation* now, bint* rolls_on
    ) except -1
    cdef void record(self, Pilot* pilot, const Outcome* outcome) noexcept
