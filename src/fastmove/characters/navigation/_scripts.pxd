from libc.stdint cimport int32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.characters._hero cimport Hero
from fastmove.characters.navigation._trial_hero cimport Abilities, TrialHero
from fastmove.collision.scene._movers cimport Extent


cdef extern from *:  # a .pxd cannot give a double its value in any other way
    const double STILL "1e-9"   # a speed that moves nothing
    const double NUDGE "1e-30"  # a `move` that skids to a stop or turns a hero, and moves nothing
    const double FAR "1e8"      # beyond any world, as a distance; beyond any fall, as a speed


cdef enum:
    FOR_EVER = 1 << 30  # steps
    DROP = -1           # as `hold_steps`: drop through the floor, or let go of the ladder
    TAPE_STEPS = 256
    NOT_YET = -1        # as a step


# A move, as a rule for each step's input. _pilot_store.pyx describes the same layout to numpy.
cdef struct Script:
    Point start
    double takeoff          # the x at which it leaves
    double lead             # it runs for a point this far beyond that
    double first_aim        # the x that it steers to stop at
    double second_aim       # and the one from `turn_step` on
    double air_jump_speed   # the vy at which it makes each air jump
    double wall_jump_speed  # the least vy at which it jumps off a wall
    double wall_aim         # how far from a wall it then aims
    int32_t from_rung
    int32_t park_steps      # the most that it first spends on coming to rest exactly at `start`
    int32_t side            # which way it runs up: -1, 1, or 0 for neither
    int32_t late_steps      # if it runs off a ledge, it takes off after so many in the air
    int32_t hold_steps      # of the jump button. With 0 it walks
    int32_t turn_step       # counted from the take-off, as `grab_step` is
    int32_t climb           # the ladder input: -1, 0 or 1
    int32_t grab_step       # from which that is given
    int32_t air_jumps
    int32_t wall_jumps
    int32_t returns         # bit n % 16: whether it heads back to the wall with n wall jumps left


cdef struct Runner:  # a script that is being played, and is used up as it goes
    Script script
    double rest_x       # on the ladder that it has caught
    int32_t clock       # steps since the take-off, or NOT_YET
    int32_t air_steps   # in a row
    int32_t heading     # the sign of its last `move`
    int32_t has_run
    int32_t has_flown
    int32_t is_down     # whether it has landed or caught a ladder


cdef enum Stage:
    MOVING
    RESTED
    FAILED
    RAISED


cdef struct Watch:  # what to note while playing. Any may be null
    const Extent* target
    uint8_t* tape  # gets the `fingerprint` before each of the first TAPE_STEPS steps
    Vector* path   # of Point


cdef struct Outcome:
    bint rests  # whether it came to rest unhurt. If not, only the last three fields are set
    bint on_rung
    Point end
    Point touchdown
    double touchdown_speed  # its vx
    int32_t touchdown_step
    int32_t touch_step      # the first at which it was inside the target, or NOT_YET
    int32_t steps
    double miss             # its least squared distance from the target
    Extent covered


cdef Script script_from(Point start, bint from_rung) noexcept
cdef void steer_to(const Abilities* abilities, Hero hero, Point target) noexcept
cdef bint is_parked(Hero hero, Point target) noexcept
cdef Stage advance(Runner* runner, const Abilities* abilities, Hero hero) except RAISED
cdef Outcome play(TrialHero trial, Runner runner, const Extent* bounds, Watch watch) except *
cdef uint8_t fingerprint(Hero hero) noexcept


cdef inline Runner runner_of(const Script* script) noexcept:
    return Runner(script[0], 0, NOT_YET, 0, 0, False, False, False)


cdef inline Outcome prove(
    TrialHero trial, const Script* script, const Extent* bounds, Watch watch
) except *:
    """Play a script from rest on its start."""
    trial.put_at_rest(script.start, script.from_rung)
    return play(trial, runner_of(script), bounds, watch)
