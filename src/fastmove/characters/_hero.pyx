"""The moves of a platformer's hero. A `Hero` is a cursor, which a store points at each row in turn.

Speeds change at constant rates, so each step's distance is worked out exactly, and the body is
given the average velocity that covers it. A step is cut where a dash or a steering lock ends, or a
wall is met. That makes every move the same at any step rate.
"""

cimport cython
from libc.math cimport INFINITY, ceil, fabs, sqrt
from libc.string cimport memcpy, memset

from fastmove.characters._travel cimport approach, brake, fade
from fastmove.collision.motion._body_store cimport Stop, center_of
from fastmove.collision.motion._contacts cimport steepest_climb
from fastmove.collision.motion._operations cimport (
    drop_through, fits, is_above_ladder, resize, shift, try_move, way_round
)
from fastmove.collision.motion._step cimport center_for, move, place, refresh_flags
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, half_of, to_fixed, to_units

from fastmove.collision import _body


cdef enum:
    MAX_SUBSTEPS = 1000  # in one update
    BISECTIONS = 30      # find a time to a billionth of a step

cdef double MAX_STEP = 1.0 / 29  # seconds; longer steps are split, so that sweeps follow the arc
cdef double ROUNDING = 1e-9  # seconds, so that six steps of 1/60 do not exceed a time of 0.1
cdef double SLOPE_ROUNDING = 1e-4  # relative: a small ramp's gradient is rounded with its corners
cdef double DEAD_ZONE = 0.3  # of `climb`: a stick that is pushed sideways is never quite level
cdef double FLOOR_PRESS = 1e-100  # a vy that moves nothing, and keeps a body on its floor
cdef double FLOOR_PROBE = 2.0 ** -10  # world units: enough for a steep face to make a body slide
cdef double MAX_PLATFORM_SPEED = 1e9  # a tiny `dt` would make it infinite
cdef double MIN_SIZE = _body.MIN_SIZE


cdef enum:
    IDLE, WALK, RUN, SKID, JUMP, FALL, CROUCH, CLIMB, WALL_SLIDE, DASH

cdef uint32_t STATE_NAMES[DASH + 1][STATE_LETTERS]
for state, name in enumerate("idle walk run skid jump fall crouch climb wall_slide dash".split()):
    STATE_NAMES[state] = [ord(letter) for letter in name.ljust(STATE_LETTERS, "\0")]


@cython.final
cdef class Hero:
    cdef int update(self, double dt) except -1:
        """Apply `input`. `dt` is above zero, and the body's velocity is in range."""
        cdef Progress* progress = self.progress
        cdef int count = 1 if dt <= MAX_STEP else <int>min(ceil(dt / MAX_STEP), MAX_SUBSTEPS)
        self.notice_outside_change()
        self.measure_platform(dt)
        if fabs(self.input.climb) < DEAD_ZONE:
            self.input.climb = 0
        if self.input.jump_held and not progress.jump_was_held:
            progress.since_press = 0
        progress.jump_was_held = self.input.jump_held
        progress.jumped = progress.landed = False
        if self.input.move and not (progress.dash_left or progress.lock_left):
            progress.facing = 1 if self.input.move > 0 else -1
        for _ in range(count):
            self.step(dt if count == 1 else dt / count)
        if self.lift and not (self.body.on_floor or self.body.on_ceiling):
            self.velocity.y += self.lift
        memcpy(progress.state, STATE_NAMES[self.choose_state()], sizeof(progress.state))
        self.remember_body()
        if self.body.carrier >= 0:
            self.store.options[self.row].shifted = Point(0, 0)
        return 0

    cdef int renew(self) except -1:
        """Forget all but the standing size."""
        cdef Progress* progress = self.progress
        cdef Point size = progress.standing_size
        memset(progress, 0, sizeof(Progress))
        progress.standing_size = Point(max(size.x, MIN_SIZE), max(size.y, MIN_SIZE))
        progress.since_floor = progress.since_wall = progress.since_press = INFINITY
        progress.facing, self.store.options[self.row].shifted = 1, Point(0, 0)
        memcpy(progress.state, STATE_NAMES[<int>IDLE], sizeof(progress.state))
        self.remember_body()
        return 0

    cdef int bounce(self, double height) except -1:
        self.velocity.y = -sqrt(2 * self.tuning.gravity * height)
        self.progress.bouncing, self.progress.climbing = True, False
        self.progress.since_floor, self.progress.dash_left = INFINITY, 0
        self.set_lock(0, False)
        return 0

    cdef int start_dash(self, Point velocity, double seconds) except -1:
        self.launch(velocity)
        self.progress.dash_velocity, self.progress.dash_left = velocity, seconds
        if velocity.x:
            self.progress.facing = 1 if velocity.x > 0 else -1
        return 0

    cdef int knock_back(self, Point velocity, double seconds) except -1:
        """With no time, it only ends an earlier one."""
        if seconds:
            self.launch(velocity)
            self.set_lock(seconds, True)
            self.progress.bouncing = True  # so that holding jump does not make it higher
        elif self.progress.is_knocked:
            self.notice_outside_change()
            self.run_down_lock(INFINITY)
            self.remember_body()
        return 0

    cdef void launch(self, Point velocity) noexcept:
        """Set the velocity, and end whatever move it was making."""
        cdef Progress* progress = self.progress
        self.notice_outside_change()
        self.velocity[0] = velocity
        progress.dash_left, progress.platform_speed = 0, Point(0, 0)
        progress.climbing = progress.bouncing = False
        progress.since_wall = INFINITY
        if velocity.y < 0:
            progress.since_floor = INFINITY
        self.set_lock(0, False)
        self.remember_body()

    cdef inline void set_lock(self, double seconds, bint is_knocked) noexcept:
        self.progress.lock_left, self.progress.is_knocked = seconds, is_knocked

    cdef inline void run_down_lock(self, double dt) noexcept:
        self.progress.lock_left -= dt
        if self.progress.lock_left <= ROUNDING:
            if self.progress.is_knocked:
                self.velocity.x = 0
            self.set_lock(0, False)

    cdef int set_size(self, Point size) except -1:
        self.progress.standing_size = size
        return resize(self.store, self.row, self.half_size(self.progress.crouching))

    cdef int respawn(self, Point feet) except -1:
        if self.progress.crouching:
            resize(self.store, self.row, self.half_size(False))
        place(self.store, self.row, center_for("feet", feet.x, feet.y, self.body.half))
        self.velocity[0] = Point(0, 0)
        return self.renew()

    cdef bint can_jump(self) except -1:
        """Run the start of the next update, and take it back."""
        cdef Progress before = self.progress[0]
        try:
            self.notice_outside_change()
            self.find_footholds()
            if self.rests_on_floor():
                self.progress.since_floor = 0
            return self.foothold() != NO_FOOTHOLD
        finally:
            self.progress[0] = before

    cdef int wall_side(self) except -2:
        """Between two walls, the one that it faces."""
        cdef int side = -1 if self.progress.facing < 0 else 1
        refresh_flags(self.store, self.row)
        if not self.body.embedded:
            for _ in range(2):
                if try_move(self.store, self.row, FixedVec(side, 0)).x.direction:
                    return side
                side = -side
        return 0

    cdef inline void notice_outside_change(self) noexcept:
        """The game may have launched, knocked back or teleported the body since the last update."""
        cdef Progress* progress = self.progress
        cdef bint is_launched = (self.velocity.x != progress.left_velocity.x) | (
            self.velocity.y != progress.left_velocity.y
        )
        if is_launched | (self.body.on_floor != progress.left_on_floor):
            progress.climbing, progress.since_wall = False, INFINITY
            if is_launched:
                progress.dash_left = 0
                self.set_lock(0, False)
            if self.velocity.y < 0 or (progress.left_on_floor and not self.body.on_floor):
                progress.since_floor = INFINITY
        self.is_launched = is_launched | (progress.dash_left > 0) | progress.is_knocked

    cdef inline void remember_body(self) noexcept:
        self.progress.left_on_floor = self.body.on_floor
        self.progress.left_velocity = self.velocity[0]

    cdef inline void measure_platform(self, double dt) noexcept:
        """Its speed is how far it has carried the body since the last move, over `dt`."""
        cdef Point* speed = &self.progress.platform_speed
        cdef Point moved
        self.was_carried, self.lift = self.body.on_floor, 0
        if not self.tuning.inherit_speed or (self.was_carried and self.body.carrier < 0):
            speed[0] = Point(0, 0)
        elif self.was_carried:
            moved = self.store.positions[self.row]
            moved.x -= self.body.last_end.x + self.store.options[self.row].shifted.x
            moved.y -= self.body.last_end.y + self.store.options[self.row].shifted.y
            speed.x = clamp(moved.x / dt, MAX_PLATFORM_SPEED)
            speed.y = min(clamp(moved.y / dt, MAX_PLATFORM_SPEED), 0.0)

    cdef inline int step(self, double dt) except -1:
        cdef Point previous
        cdef int pieces = 0
        while True:
            dt -= self.advance(dt, pieces == 0)
            if pieces == 0:
                previous = self.body.previous
            self.body.previous = previous  # so that the pieces are drawn as one move
            pieces += 1
            if dt <= 0:
                return 0

    cdef inline double advance(self, double dt, bint stops_at_wall) except -1:
        """Make the first piece of a step, and give its length in seconds."""
        cdef Progress* progress = self.progress
        cdef bint was_on_floor = self.body.on_floor
        if self.rests_on_floor():
            self.land()
        self.find_footholds()
        if progress.dash_left:
            dt = self.dash(dt)
        else:
            if self.input.crouch or progress.crouching:
                self.crouch()
            if (self.input.climb or progress.climbing) and not progress.is_knocked:
                self.grab_or_release_ladder()
            if progress.since_press <= self.tuning.jump_buffer + ROUNDING:
                self.jump()
            if progress.climbing:
                self.climb(dt)
            else:
                if progress.lock_left and progress.lock_left < dt - ROUNDING:
                    dt = progress.lock_left
                if self.tuning.uses_walls and stops_at_wall and self.is_airborne():
                    dt = self.time_to_wall(dt)
                self.travel(dt, self.run(dt), self.fall(dt))
                if progress.lock_left:
                    self.run_down_lock(dt)
        if self.body.on_floor & (not was_on_floor):
            progress.landed, progress.platform_speed.y = True, 0
            if self.body.carrier < 0:  # a platform has moved for the whole update: keep up with it
                progress.platform_speed.x = 0
        progress.since_floor += dt
        progress.since_wall += dt
        progress.since_press += dt
        return dt

    cdef inline bint rests_on_floor(self) except -1:
        """Whether it touches a floor that no move has told it of, as when it is put there."""
        if self.body.on_floor | (self.velocity.y != 0) | self.progress.climbing:
            return False
        refresh_flags(self.store, self.row)
        if self.body.embedded:
            return False
        cdef FixedVec center = center_of(self.store, self.row)
        cdef Stop stop = try_move(self.store, self.row, FixedVec(0, to_fixed(FLOOR_PROBE))).y
        return stop.direction > 0 and stop.at.x == center.x and stop.at.y == center.y

    cdef int land(self) except -1:
        cdef Point velocity = self.velocity[0]
        self.velocity[0] = Point(0, FLOOR_PROBE)
        move(self.store, self.row, 1)
        self.velocity[0] = velocity
        return 0

    cdef inline int find_footholds(self) except -1:
        cdef Progress* progress = self.progress
        cdef int side
        self.is_sliding = False
        if not self.is_airborne() or progress.climbing:
            progress.since_floor, progress.air_jumps_used = 0, 0
            if not progress.is_knocked:  # a wall jump's lock holds only in the air
                progress.lock_left = 0
        elif self.tuning.uses_walls:
            side = self.wall_side()
            if side:
                self.touch_wall(side)
                self.is_sliding = (
                    self.input.move * side > 0 and self.tuning.wall_slide_speed < INFINITY
                )
        return 0

    cdef inline void touch_wall(self, int side) noexcept:
        """A hero that is launched off a wall still touches it, but must get no coyote time."""
        cdef double speed_away = -side * self.velocity.x if self.is_launched else 0
        if speed_away <= 0:
            self.progress.since_wall, self.progress.last_wall = 0, side
        elif speed_away <= self.tuning.wall_jump.x:  # as in a wind; it can jump while it touches
            self.progress.since_wall, self.progress.last_wall = self.tuning.coyote_time, side

    cdef inline bint is_airborne(self) noexcept:
        return (not self.body.on_floor) | (self.velocity.y < 0)

    cdef int crouch(self) except -1:
        cdef bint wanted = self.input.crouch
        if wanted != self.progress.crouching and (
            self.body.on_floor if wanted else fits(self.store, self.row, self.half_size(False))
        ):
            resize(self.store, self.row, self.half_size(wanted))
            self.progress.crouching = wanted
        return 0

    cdef FixedVec half_size(self, bint crouching) noexcept:
        cdef Point size = self.progress.standing_size
        if crouching:
            size.y = max(size.y * self.tuning.crouch_height, MIN_SIZE)
        return FixedVec(half_of(size.x), half_of(size.y))

    cdef int grab_or_release_ladder(self) except -1:
        cdef Progress* progress = self.progress
        cdef bint down = self.input.climb > 0
        if down and self.body.on_floor:
            if progress.climbing or is_above_ladder(self.store, self.row):
                self.align_with_opening(self.body.half.y)
                drop_through(self.store, self.row)
        refresh_flags(self.store, self.row)
        if not self.body.on_ladder or (down and self.body.on_floor):
            if progress.climbing:
                self.velocity.y = 0
            progress.climbing = False
        elif self.input.climb and (
            # These stop it from grabbing a ladder again just after jumping off.
            self.velocity.y >= -self.tuning.climb_speed and not (down and self.input.jump_held)
        ):
            progress.climbing, progress.platform_speed = True, Point(0, 0)
        return 0

    cdef int climb(self, double dt) except -1:
        cdef double speed = self.tuning.climb_speed, vy = self.input.climb * speed
        cdef int64_t dy = to_fixed(clamp(vy * dt, FIXED_ONE))
        if vy:
            self.align_with_opening(dy)
        self.velocity[0] = Point(self.input.move * speed, vy)
        move(self.store, self.row, dt)
        refresh_flags(self.store, self.row)
        if vy < 0 and not self.body.on_ladder:  # it has climbed past the top, so put it back there
            shift(self.store, self.row, FixedVec(0, -dy))
        return 0

    cdef int align_with_opening(self, int64_t dy) except -1:
        """Shift sideways by up to half the body's width, if that clears a vertical move of `dy`."""
        cdef FixedVec sidestep = way_round(self.store, self.row, FixedVec(0, dy), self.body.half.x)
        if sidestep.x:
            shift(self.store, self.row, sidestep)
        return 0

    cdef Foothold foothold(self) except *:
        """An air jump comes last, since it is spent."""
        cdef const Progress* progress = self.progress
        cdef double grace = self.tuning.coyote_time + ROUNDING
        refresh_flags(self.store, self.row)
        if self.body.embedded or progress.dash_left:
            return NO_FOOTHOLD
        if progress.since_floor <= grace:
            return FLOOR
        if progress.since_wall <= grace and self.tuning.has_wall_jump:
            return WALL
        return AIR if progress.air_jumps_used < self.tuning.air_jumps else NO_FOOTHOLD

    cdef int jump(self) except -1:
        cdef Progress* progress = self.progress
        cdef Foothold foothold = self.foothold()
        if foothold == NO_FOOTHOLD:
            return 0
        if foothold == FLOOR:
            self.jump_from_floor()
        elif foothold == WALL:
            progress.facing, progress.platform_speed = -progress.last_wall, Point(0, 0)
            self.velocity.x = progress.facing * self.tuning.wall_jump.x
            self.velocity.y, progress.jumped = -self.tuning.wall_jump.y, True
            self.set_lock(self.tuning.wall_jump_lock, False)
        else:
            progress.air_jumps_used += 1
            self.velocity.y, progress.jumped = -self.tuning.jump_speed, True
        progress.since_floor = progress.since_wall = progress.since_press = INFINITY
        progress.climbing = progress.bouncing = self.is_sliding = False
        return 0

    cdef int jump_from_floor(self) except -1:
        """With down held, it lets go of a ladder or drops through a one-way floor instead."""
        if self.input.crouch or self.input.climb > 0:
            if self.progress.climbing or drop_through(self.store, self.row):
                self.velocity.y = 0
                return 0
        self.velocity.y = -self.tuning.jump_speed - self.uphill_boost()
        self.progress.jumped = True
        if self.was_carried:
            self.lift = self.progress.platform_speed.y
        else:
            self.velocity.y += self.progress.platform_speed.y
        return 0

    cdef double uphill_boost(self) except -1:
        """Extra speed for a jump up a slope steeper than 45 degrees, which would overtake it."""
        cdef double limit = self.store.options[self.row].max_slope * (1 + SLOPE_ROUNDING)
        if not (self.body.on_floor and self.velocity.x):
            return 0
        cdef double gradient = steepest_climb(self.store, self.row, self.velocity.x, limit)
        return fabs(self.velocity.x) * (max(gradient, 1.0) - 1)

    cdef double dash(self, double dt) except -1:
        """Dash for up to `dt`, and give the time taken. It ends at the speed that is asked for."""
        cdef Progress* progress = self.progress
        cdef double top_speed = self.tuning.run_speed if self.input.run else self.tuning.walk_speed
        cdef double target = self.input.move * top_speed
        if progress.dash_left < dt - ROUNDING:
            dt = progress.dash_left
        self.nudge_round_corner(progress.dash_velocity.x, progress.dash_velocity.y * dt)
        self.slide(dt, progress.dash_velocity)
        progress.dash_left -= dt
        if progress.dash_left <= ROUNDING:
            progress.dash_left = 0
            self.velocity.x = min(max(self.velocity.x, min(target, 0.0)), max(target, 0.0))
            self.velocity.y = min(max(self.velocity.y, 0.0), self.tuning.max_fall_speed)
        return dt

    cdef double time_to_wall(self, double dt) except -1:
        """When it next meets a wall, or else `dt`."""
        cdef double early = 0, late = dt, middle
        cdef int64_t dx = to_fixed(self.run(dt).distance + self.drift() * dt)
        cdef Stop stop = try_move(self.store, self.row, FixedVec(dx, 0)).x
        cdef double gap = to_units(stop.at.x - center_of(self.store, self.row).x)
        if not stop.direction or gap * stop.direction <= 0:
            return dt
        for _ in range(BISECTIONS):
            middle = (early + late) / 2
            if (self.run(middle).distance + self.drift() * middle - gap) * stop.direction < 0:
                early = middle
            else:
                late = middle
        return late if late < dt - ROUNDING else dt

    cdef inline double drift(self) noexcept:
        """The vx from a platform. It is kept out of the body's, where friction would eat it."""
        return 0 if self.was_carried else self.progress.platform_speed.x

    cdef inline Travel run(self, double dt) noexcept:
        if not self.progress.lock_left:
            return self.steer(dt)
        if self.progress.is_knocked:
            return fade(self.velocity.x, self.progress.lock_left, dt)
        return Travel(self.velocity.x * dt, self.velocity.x)

    cdef inline Travel steer(self, double dt) noexcept:
        cdef const Tuning* tuning = self.tuning
        cdef double top_speed = tuning.walk_speed, gain = tuning.walk_acceleration
        cdef double friction = tuning.friction
        cdef double control = tuning.air_control if self.is_airborne() else 1
        if self.progress.crouching and self.body.on_floor:
            top_speed = 0 if self.input.crouch else tuning.crawl_speed
            friction = tuning.crouch_friction
        elif self.input.run:
            top_speed, gain = tuning.run_speed, tuning.run_acceleration
        cdef double target = self.input.move * top_speed
        cdef Travel travel = Travel(0, self.velocity.x)
        if target * travel.speed < 0:
            dt -= brake(&travel, control * tuning.skid, dt)
        cdef double rate = gain if fabs(travel.speed) < fabs(target) else friction
        return approach(travel, target, control * rate, dt)

    cdef inline Travel fall(self, double dt) noexcept:
        cdef const Tuning* tuning = self.tuning
        cdef Travel travel = Travel(0, self.velocity.y)
        cdef double top_speed = tuning.max_fall_speed
        if travel.speed >= 0:
            self.progress.bouncing = False
        elif self.input.jump_held and not self.progress.bouncing:
            dt -= brake(&travel, tuning.jump_gravity, dt)
        if self.is_sliding:
            top_speed = min(top_speed, tuning.wall_slide_speed)
            travel.speed = min(travel.speed, top_speed)
        return approach(travel, top_speed, tuning.gravity, dt)

    cdef inline int nudge_round_corner(self, double dx, double dy) except -1:
        cdef FixedVec rise, sidestep
        if dy < 0 and self.tuning.corner_nudge:
            rise = FixedVec(0, max(to_fixed(dy), -2 * self.body.half.y))
            sidestep = way_round(self.store, self.row, rise, to_fixed(self.tuning.corner_nudge))
            if sidestep.x and sidestep.x * dx >= 0:
                shift(self.store, self.row, sidestep)
        return 0

    cdef inline int travel(self, double dt, Travel across, Travel down) except -1:
        cdef double drift = self.drift(), dx = across.distance + drift * dt
        self.nudge_round_corner(dx, down.distance)
        refresh_flags(self.store, self.row)
        cdef bint squeezed = self.body.embedded
        self.slide(dt, Point(dx / dt, down.distance / dt))
        # Replace the average velocity by the final one, except where a collision has zeroed it.
        if self.velocity.x or not dx:
            self.velocity.x = across.speed
        elif drift * dx > 0:
            self.progress.platform_speed.x = 0
        if (self.velocity.y or not down.distance) and not squeezed:
            self.velocity.y = down.speed
        return 0

    cdef inline int slide(self, double dt, Point velocity) except -1:
        """With no gravity, a body would lose its floor if it did not press on it."""
        cdef bint presses = (velocity.y == 0) & self.body.on_floor
        self.velocity[0] = Point(velocity.x, FLOOR_PRESS if presses else velocity.y)
        move(self.store, self.row, dt)
        if presses:
            self.velocity.y = 0
        return 0

    cdef inline int choose_state(self) noexcept:
        cdef double vx = self.velocity.x
        if self.progress.dash_left:
            return DASH
        if self.progress.climbing:
            return CLIMB
        if self.progress.crouching:
            return CROUCH
        if not self.body.on_floor:
            return JUMP if self.velocity.y < 0 else WALL_SLIDE if self.is_sliding else FALL
        if self.input.move * vx < 0 and not self.progress.lock_left:
            return SKID
        return RUN if fabs(vx) > self.tuning.walk_speed else WALK if vx else IDLE


cdef inline double clamp(double value, double limit) noexcept:
    return min(max(value, -limit), limit)
