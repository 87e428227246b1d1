"""Running, jumping, crouching and climbing.

Speeds change at constant rates, so each step's distance is worked out exactly, and the body is
given the average velocity that covers it. That makes jumps and run-ups the same at any step rate.
"""

import math
from numbers import Real
from typing import Literal, TypeAlias

from fastmove._base import checks
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.state import Saved
from fastmove._base.types import Point, PointLike
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision._body import MIN_SIZE, Body, checked_size

PlatformerState: TypeAlias = Literal[
    "idle", "walk", "run", "skid", "jump", "fall", "crouch", "climb"
]

_LONGEST_STEP = 1 / 29  # seconds; a longer one is cut up, since a sweep is straight and a jump not
_MOST_STEPS = 1000  # in one update
_ROUNDING = 1e-9  # seconds: six steps of 1/60 are within 0.1
_DEAD_ZONE = 0.3  # of `climb`: a stick that is pushed sideways is never quite level
_FASTEST = 1e100  # far below the speed at which the sums of a step overflow
_DEFAULT_TUNING = PlatformerTuning()


class Platformer(Saved):
    """Drives `body`, whose present size is its standing one."""

    __module__ = "fastmove"

    def __init__(self, body: Body, tuning: PlatformerTuning = _DEFAULT_TUNING) -> None:
        self._body = checks.instance("body", body, Body)
        self.tuning = tuning
        self._standing_size = _possible(*body.size)
        self.state: PlatformerState = "idle"
        self.facing = 1  # -1 is left
        self.jumped = self.landed = False  # in the last update
        self._crouching = self._climbing = self._bouncing = self._jump_was_held = False
        self._since_floor = self._since_press = math.inf  # seconds; infinite once used for a jump
        self._left_as = body.on_floor, body.velocity
        body.floating = False

    @property
    def body(self) -> Body:
        return self._body

    @property
    def tuning(self) -> PlatformerTuning:
        return self._tuning

    @tuning.setter
    def tuning(self, value: PlatformerTuning) -> None:
        self._tuning = checks.instance("tuning", value, PlatformerTuning)

    @property
    def animation_rate(self) -> float:
        """How fast to play the walk cycle: 1 at rest."""
        return 1 + abs(self._body.vx) / self._tuning.animation_speed

    def bounce(self, height: float) -> None:
        """Spring up by `height`, as off an enemy, whether or not jump is held."""
        height = checks.number("height", height, 0, 1e9)
        self._body.vy = -math.sqrt(2 * self._tuning.gravity * height)
        self._bouncing, self._climbing, self._since_floor = True, False, math.inf

    def resize(self, size: float | PointLike) -> None:
        """Set the standing size. Growing under a low roof squeezes the body out of the gap."""
        standing = checked_size(size)
        self._body.resize(self._crouched(standing) if self._crouching else standing)
        self._standing_size = standing

    def update(
        self,
        dt: float,
        *,
        move: float = 0,
        jump_held: bool = False,
        run: bool = False,
        crouch: bool = False,
        climb: float = 0,
    ) -> None:
        """`move` and `climb` run from -1 (left; up) to 1. Jumping while `crouch` or down is held
        drops through a one-way floor."""
        dt = checks.number("dt", dt, 0, 1e12)
        move, climb = checks.number("move", move, -1, 1), checks.number("climb", climb, -1, 1)
        for name, value in ("jump_held", jump_held), ("run", run), ("crouch", crouch):
            if type(value) is not bool and not (isinstance(value, Real) and value in (0, 1)):
                checks.flag(name, value)
        was_grounded, velocity = self._body.on_floor, self._body.velocity
        if not abs(velocity[0]) + abs(velocity[1]) <= _FASTEST:
            raise ValueError(f"the body's velocity must be below {_FASTEST}, not {velocity}")
        if dt == 0:
            return
        if (was_grounded, velocity) != self._left_as:
            self._notice_outside_forces()
        if abs(climb) < _DEAD_ZONE:
            climb = 0
        if jump_held and not self._jump_was_held:
            self._since_press = 0.0
        self._jump_was_held = bool(jump_held)
        self.jumped = self.landed = False
        if move:
            self.facing = 1 if move > 0 else -1

        count = min(math.ceil(dt / _LONGEST_STEP), _MOST_STEPS)
        for _ in range(count):
            self._step(dt / count, move, run, crouch, climb)
            self.landed |= self._body.on_floor and not was_grounded
            was_grounded = self._body.on_floor
        self.state = self._state(move)
        self._left_as = was_grounded, self._body.velocity

    def _notice_outside_forces(self) -> None:
        """The game has launched, knocked back or teleported the body since the last update."""
        self._climbing = False
        if self._body.vy < 0 or (self._left_as[0] and not self._body.on_floor):
            self._since_floor = math.inf

    def _step(self, dt: float, move: float, run: bool, crouch: bool, climb: float) -> None:
        body = self._body
        if (body.on_floor and body.vy >= 0) or self._climbing:
            self._since_floor = 0.0
        if crouch or self._crouching:
            self._crouch(crouch)
        if climb or self._climbing:
            self._hold_ladder(climb)
        if self._since_press <= self._tuning.jump_buffer + _ROUNDING:
            self._jump(down=crouch or climb > 0)
        if self._climbing:
            self._climb(dt, move * self._tuning.climb_speed, climb * self._tuning.climb_speed)
        else:
            self._fly(dt, *self._run(dt, move, run, crouch), *self._fall(dt))
        self._since_floor += dt
        self._since_press += dt

    def _crouch(self, wanted: bool) -> None:
        body = self._body
        if wanted and not self._crouching and body.on_floor:
            body.resize(self._crouched(self._standing_size))
            self._crouching = True
        elif not wanted and body.fits(self._standing_size):
            body.resize(self._standing_size)
            self._crouching = False

    def _crouched(self, size: Point) -> Point:
        return _possible(size[0], size[1] * self._tuning.crouch_height)

    def _hold_ladder(self, climb: float) -> None:
        body = self._body
        if climb > 0 and body.on_floor and (body.above_ladder or self._climbing):
            self._line_up(body.size[1] / 2)
            body.drop_through()
        if not body.on_ladder or (climb > 0 and body.on_floor):
            if self._climbing:
                body.vy = 0
            self._climbing = False
        elif (
            climb
            and body.vy >= -self._tuning.climb_speed
            and not (climb > 0 and self._jump_was_held)
        ):
            # It is not in the middle of jumping off, or of letting go.
            self._climbing = True

    def _climb(self, dt: float, vx: float, vy: float) -> None:
        body, dy = self._body, math.copysign(min(abs(vy * dt), MAX_COORDINATE), vy)
        if vy:
            self._line_up(dy)
        body.velocity = vx, vy
        body.move_and_slide(dt)
        if vy < 0 and not body.on_ladder:  # over the top: stand on it
            body.shift((0, -dy))

    def _line_up(self, dy: float) -> None:
        """Slip into a hatch that the body is mostly over."""
        if aside := self._body.way_round((0, dy), self._body.size[0] / 2):
            self._body.shift(aside)

    def _jump(self, down: bool) -> None:
        body = self._body
        if self._since_floor > self._tuning.coyote_time + _ROUNDING or body.embedded:
            return
        self._since_floor = self._since_press = math.inf
        on_ladder, self._climbing, self._bouncing = self._climbing, False, False
        if down and (on_ladder or body.drop_through()):
            body.vy = 0
        else:
            body.vy, self.jumped = -self._tuning.jump_speed, True

    def _run(self, dt: float, move: float, run: bool, crouch: bool) -> tuple[float, float]:
        """The distance across in `dt`, and the final vx."""
        tuning, vx = self._tuning, self._body.vx
        top_speed, gain = tuning.walk_speed, tuning.walk_acceleration
        friction = tuning.friction
        if self._crouching and self._body.on_floor:
            top_speed, friction = 0 if crouch else tuning.crawl_speed, tuning.crouch_friction
        elif run:
            top_speed, gain = tuning.run_speed, tuning.run_acceleration
        target, skidded = move * top_speed, 0.0
        if target * vx < 0:
            seconds = min(dt, abs(vx) / tuning.skid)
            skidded, vx = _approach(vx, 0, tuning.skid, seconds)
            dt -= seconds
        distance, vx = _approach(vx, target, gain if abs(vx) < abs(target) else friction, dt)
        return skidded + distance, vx

    def _fall(self, dt: float) -> tuple[float, float]:
        """The distance down in `dt`, and the final vy."""
        tuning, vy, risen = self._tuning, self._body.vy, 0.0
        if vy >= 0:
            self._bouncing = False
        elif self._jump_was_held and not self._bouncing:
            seconds = min(dt, -vy / tuning.jump_gravity)
            risen, vy = _approach(vy, 0, tuning.jump_gravity, seconds)
            dt -= seconds
        distance, vy = _approach(vy, tuning.max_fall_speed, tuning.gravity, dt)
        return risen + distance, vy

    def _fly(self, dt: float, dx: float, vx: float, dy: float, vy: float) -> None:
        body = self._body
        if dy < 0 and self._tuning.corner_nudge:
            aside = body.way_round((0, max(dy, -body.size[1])), self._tuning.corner_nudge)
            if aside and aside[0] * dx >= 0:
                body.shift(aside)
        squeezed = body.embedded
        body.vx, body.vy = dx / dt, dy / dt
        body.move_and_slide(dt)
        # A velocity that the sweep has zeroed was stopped by something.
        if body.vx or not dx:
            body.vx = vx
        if (body.vy or not dy) and not squeezed:
            body.vy = vy

    def _state(self, move: float) -> PlatformerState:
        body = self._body
        if self._climbing:
            return "climb"
        if self._crouching:
            return "crouch"
        if not body.on_floor:
            return "jump" if body.vy < 0 else "fall"
        if move * body.vx < 0:
            return "skid"
        if abs(body.vx) > self._tuning.walk_speed:
            return "run"
        return "walk" if body.vx else "idle"


def _possible(width: float, height: float) -> Point:
    """Rounding or crouching can take a size below the least that a body may be given."""
    return max(width, MIN_SIZE), max(height, MIN_SIZE)


def _approach(speed: float, target: float, rate: float, seconds: float) -> tuple[float, float]:
    """The distance covered, and the final speed, when speed changes towards a target at a rate."""
    needed = abs(target - speed) / rate
    if needed <= seconds:
        return (speed + target) / 2 * needed + target * (seconds - needed), target
    final = speed + math.copysign(rate * seconds, target - speed)
    return (speed + final) / 2 * seconds, final
