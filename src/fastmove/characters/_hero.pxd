cimport cython
from libc.stdint cimport int64_t, int8_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.characters._travel cimport Travel
from fastmove.collision.motion._body_store cimport BodyState, BodyStore
from fastmove.collision.scene._fixed_point cimport FixedVec


cdef enum:
    STATE_LETTERS = 10  # of the longest state


cdef struct Tuning:  # the fields of PlatformerTuning
    double walk_speed, run_speed, walk_acceleration, run_acceleration
    double skid, friction, crouch_friction, air_control
    double jump_speed, jump_gravity, gravity, max_fall_speed
    double coyote_time, jump_buffer, corner_nudge
    double crouch_height, crawl_speed, climb_speed
    double wall_slide_speed  # infinite for none
    Point wall_jump          # its speeds away from the wall, and upwards
    double wall_jump_lock
    int64_t air_jumps
    bint has_wall_jump
    bint uses_walls          # whether it has either move
    bint inherit_speed


cdef struct Input:
    double move
    double climb
    bint jump_held
    bint run
    bint crouch


cdef struct Progress:  # of one hero; _hero_store.pyx describes the same layout to numpy
    Point standing_size
    Point left_velocity  # the body's after the last update, to detect changes made by the game
    Point platform_speed           # of the platform that it is on or has left, with `inherit_speed`
    Point dash_velocity
    double lock_left  # seconds until it can steer again, after a knock-back or a wall jump
    double dash_left  # seconds, as are the next three, which are infinite once used for a jump
    double since_floor
    double since_wall
    double since_press
    int64_t air_jumps_used
    uint32_t state[STATE_LETTERS]  # as numpy holds text
    int8_t facing
    int8_t last_wall               # the side of the wall that `since_wall` counts from
    uint8_t left_on_floor
    uint8_t jumped
    uint8_t landed
    uint8_t crouching
    uint8_t climbing
    uint8_t bouncing
    uint8_t jump_was_held
    uint8_t is_knocked             # whether the lock is a knock-back's, which fades vx


cdef enum Foothold:  # what a jump starts from
    NO_FOOTHOLD
    FLOOR
    WALL
    AIR


@cython.final
cdef class Hero:
    cdef BodyStore store
    cdef Py_ssize_t row
    cdef BodyState* body
    cdef Point* velocity
    cdef Progress* progress
    cdef const Tuning* tuning
    # These last for one update.
    cdef Input input
    cdef bint was_carried  # whether it began on a floor, which has moved it for this step already
    cdef bint is_launched  # whether the game has set its velocity, directly or by a move
    cdef bint is_sliding
    cdef double lift       # the platform's vy, which a jump gains when the update ends

    cdef int update(self, double dt) except -1
    cdef int renew(self) except -1
    cdef int bounce(self, double height) except -1
    cdef int start_dash(self, Point velocity, double seconds) except -1
    cdef int knock_back(self, Point velocity, double seconds) except -1
    cdef int set_size(self, Point size) except -1
    cdef int respawn(self, Point feet) except -1
    cdef bint can_jump(self) except -1
    cdef int wall_side(self) except -2

    cdef void launch(self, Point velocity) noexcept
    cdef inline void set_lock(self, double seconds, bint is_knocked) noexcept
    cdef inline void run_down_lock(self, double dt) noexcept
    cdef inline void notice_outside_change(self) noexcept
    cdef inline void remember_body(self) noexcept
    cdef inline void measure_platform(self, double dt) noexcept
    cdef inline int step(self, double dt) except -1
    cdef inline double advance(self, double dt, bint stops_at_wall) except -1
    cdef inline bint rests_on_floor(self) except -1
    cdef int land(self) except -1
    cdef inline int find_footholds(self) except -1
    cdef inline void touch_wall(self, int side) noexcept
    cdef inline bint is_airborne(self) noexcept
    cdef int crouch(self) except -1
    cdef FixedVec half_size(self, bint crouching) noexcept
    cdef int grab_or_release_ladder(self) except -1
    cdef int climb(self, double dt) except -1
    cdef int align_with_opening(self, int64_t dy) except -1
    cdef Foothold foothold(self) except *
    cdef int jump(self) except -1
    cdef int jump_from_floor(self) except -1
    cdef double uphill_boost(self) except -1
    cdef double dash(self, double dt) except -1
    cdef double time_to_wall(self, double dt) except -1
    cdef inline double drift(self) noexcept
    cdef inline Travel run(self, double dt) noexcept
    cdef inline Travel steer(self, double dt) noexcept
    cdef inline Travel fall(self, double dt) noexcept
    cdef inline int nudge_round_corner(self, double dx, double dy) except -1
    cdef inline int travel(self, double dt, Travel across, Travel down) except -1
    cdef inline int slide(self, double dt, Point velocity) except -1
    cdef inline int choose_state(self) noexcept
