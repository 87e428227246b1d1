"""Running, jumping, crouching and climbing.

Speeds change at constant rates, so each step's distance is worked out exactly, and the body is
given the average velocity that covers it. That makes jumps and run-ups the same at any step rate.
"""

import math
from numbers import Real
from typing import Literal, TypeAlias

from fastmove._base import checks
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point, PointLike
from fastmove.characters.controller import Controller
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision._body import MIN_SIZE, Body, checked_size

PlatformerState: TypeAlias = Literal[
    "idle", "walk", "run", "skid", "jump", "fall", "crouch", "climb"
]

_MAX_STEP = 1 / 29  # seconds; longer steps are split, so that sweeps follow a jump's arc
_MAX_SUBSTEPS = 1000  # in one update
_ROUNDING = 1e-9  # seconds of tolerance, so that six steps of 1/60 do not exceed a time of 0.1
_DEAD_ZONE = 0.3  # of `climb`: a stick that is pushed sideways is never quite level
_MAX_SPEED = 1e100  # far below the speed at which the sums of a step overflow
_DEFAULT_TUNING = PlatformerTuning()


class Platformer(Controller):
    """A side-view character that runs, jumps, crouches and climbs.

    Args:
        body: The body to drive. Its present size is the standing size, and it stops floating.
        tuning: The speeds, accelerations and timings.

    Attributes:
        state: What to animate: "idle", "walk", "run", "skid", "jump", "fall", "crouch" or "climb".
        facing: 1 for right, or -1 for left.
        jumped: Whether it jumped in the last update.
        landed: Whether it landed in the last update.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If the body has been removed.
    """

    __module__ = "fastmove"

    def __init__(self, body: Body, tuning: PlatformerTuning = _DEFAULT_TUNING) -> None:
        self._body = checks.instance("body", body, Body)
        self.tuning = tuning
        self._standing_size = _at_least_min_size(*body.size)
        self.state: PlatformerState = "idle"
        self.facing = 1
        self.jumped = self.landed = False
        self._crouching = self._climbing = self._bouncing = self._jump_was_held = False
        self._since_floor = self._since_press = math.inf  # seconds; infinite once used for a jump
        # The body as the last update left it, to detect changes made by the game.
        self._left_as = body.on_floor, body.velocity
        body.floating = False

    @property
    def tuning(self) -> PlatformerTuning:
        """The speeds, accelerations and timings. It can be replaced at any time."""
        return self._tuning

    @tuning.setter
    def tuning(self, value: PlatformerTuning) -> None:
        self._tuning = checks.instance("tuning", value, PlatformerTuning)

    @property
    def animation_rate(self) -> float:
        """How fast to play the walk cycle: 1 at rest."""
        return 1 + abs(self._body.vx) / self._tuning.animation_speed

    def bounce(self, height: float) -> None:
        """Spring up, as off an enemy, whether or not jump is held.

        Args:
            height: How far to rise, in world units.

        Raises:
            TypeError: If `height` is not a number.
            ValueError: If it is not from 0 to 1e9, or the body has been removed.
        """
        height = checks.number("height", height, 0, 1e9)
        self._body.vy = -math.sqrt(2 * self._tuning.gravity * height)
        self._bouncing, self._climbing, self._since_floor = True, False, math.inf

    def resize(self, size: float | PointLike) -> None:
        """Set the standing size. Growing under a low roof squeezes the body out of the gap.

        Args:
            size: The (width, height), or one number for both.

        Raises:
            TypeError: If `size` is not a number or a pair of them.
            ValueError: If no body can have that size, or the body has been removed.
        """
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
        """Apply one step's input, and move the body.

        Jumping while `crouch` or down is held drops through a one-way floor.

        Args:
            dt: Seconds to advance. With 0, nothing happens.
            move: From -1 (left) to 1 (right).
            jump_held: Whether the jump button is down. Holding it longer jumps higher.
            run: Whether to use the running speed and acceleration.
            crouch: Whether the crouch button is down.
            climb: From -1 (up) to 1 (down), for ladders. Less than 0.3 either way counts as 0.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a number or the body's velocity is out of range, or the body has been
                removed.
        """
        dt = checks.number("dt", dt, 0, 1e12)
        move, climb = checks.number("move", move, -1, 1), checks.number("climb", climb, -1, 1)
        for name, value in ("jump_held", jump_held), ("run", run), ("crouch", crouch):
            if type(value) is not bool and not (isinstance(value, Real) and value in (0, 1)):
                checks.flag(name, value)
        was_grounded, velocity = self._body.on_floor, self._body.velocity
        if not abs(velocity[0]) + abs(velocity[1]) <= _MAX_SPEED:
            raise ValueError(f"the body's velocity must be below {_MAX_SPEED}, not {velocity}")
        if dt == 0:
            return
        if (was_grounded, velocity) != self._left_as:
            self._handle_external_change()
        if abs(climb) < _DEAD_ZONE:
            climb = 0
        if jump_held and not self._jump_was_held:
            self._since_press = 0.0
        self._jump_was_held = bool(jump_held)
        self.jumped = self.landed = False
        if move:
            self.facing = 1 if move > 0 else -1

        count = min(math.ceil(dt / _MAX_STEP), _MAX_SUBSTEPS)
        for _ in range(count):
            self._step(dt / count, move, run, crouch, climb)
            self.landed |= self._body.on_floor and not was_grounded
            was_grounded = self._body.on_floor
        self.state = self._state(move)
        self._left_as = was_grounded, self._body.velocity

    def _handle_external_change(self) -> None:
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
            self._grab_or_release_ladder(climb)
        if self._since_press <= self._tuning.jump_buffer + _ROUNDING:
            self._jump(down=crouch or climb > 0)
        if self._climbing:
            self._climb(dt, move * self._tuning.climb_speed, climb * self._tuning.climb_speed)
        else:
            self._move(dt, *self._run(dt, move, run, crouch), *self._fall(dt))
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
        return _at_least_min_size(size[0], size[1] * self._tuning.crouch_height)

    def _grab_or_release_ladder(self, climb: float) -> None:
        body = self._body
        if climb > 0 and body.on_floor and (body.above_ladder or self._climbing):
            self._align_with_opening(body.size[1] / 2)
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
            # The last two conditions stop it from regrabbing a ladder just after jumping off.
            self._climbing = True

    def _climb(self, dt: float, vx: float, vy: float) -> None:
        body, dy = self._body, math.copysign(min(abs(vy * dt), MAX_COORDINATE), vy)
        if vy:
            self._align_with_opening(dy)
        body.velocity = vx, vy
        body.move_and_slide(dt)
        if vy < 0 and not body.on_ladder:  # it has climbed past the top, so put it back on the top
            body.shift((0, -dy))

    def _align_with_opening(self, dy: float) -> None:
        """Shift sideways by up to half the body's width, if that clears a vertical move of `dy`."""
        if sidestep := self._body.way_round((0, dy), self._body.size[0] / 2):
            self._body.shift(sidestep)

    def _jump(self, down: bool) -> None:
        body = self._body
        if self._since_floor > self._tuning.coyote_time + _ROUNDING or body.embedded:
            return
        self._since_floor = self._since_press = math.inf
        on_ladder, self._climbing, self._bouncing = self._climbing, False, False
        if down and (on_ladder or body.drop_through()):
            body.vy = 0
        else:
            body.vy, self.jumped = -self._tuning.jump_speed - self._uphill_boost(), True

    def _uphill_boost(self) -> float:
        """Extra speed for a jump up a slope steeper than 45 degrees, which would overtake it."""
        body = self._body
        normals = [contact.normal for contact in body.contacts if body.on_floor]
        gradients = [abs(x / y) for x, y in normals if y < 0 and x * body.vx < 0]
        walkable = [each for each in gradients if each <= body.max_slope * (1 + _ROUNDING)]
        return abs(body.vx) * (max([1, *walkable]) - 1)

    def _run(self, dt: float, move: float, run: bool, crouch: bool) -> tuple[float, float]:
        """The horizontal distance in `dt`, and the final vx."""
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
        """The downward distance in `dt`, and the final vy."""
        tuning, vy, risen = self._tuning, self._body.vy, 0.0
        if vy >= 0:
            self._bouncing = False
        elif self._jump_was_held and not self._bouncing:
            seconds = min(dt, -vy / tuning.jump_gravity)
            risen, vy = _approach(vy, 0, tuning.jump_gravity, seconds)
            dt -= seconds
        distance, vy = _approach(vy, tuning.max_fall_speed, tuning.gravity, dt)
        return risen + distance, vy

    def _move(self, dt: float, dx: float, vx: float, dy: float, vy: float) -> None:
        body = self._body
        if dy < 0 and self._tuning.corner_nudge:
            sidestep = body.way_round((0, max(dy, -body.size[1])), self._tuning.corner_nudge)
            if sidestep and sidestep[0] * dx >= 0:
                body.shift(sidestep)
        squeezed = body.embedded
        body.vx, body.vy = dx / dt, dy / dt
        body.move_and_slide(dt)
        # Replace the average velocity by the final one, except where a collision has zeroed it.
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


def _at_least_min_size(width: float, height: float) -> Point:
    """Rounding or crouching can take a size below the least that a body may be given."""
    return max(width, MIN_SIZE), max(height, MIN_SIZE)


def _approach(speed: float, target: float, rate: float, seconds: float) -> tuple[float, float]:
    """The distance covered, and the final speed, when speed changes towards a target at a rate."""
    needed = abs(target - speed) / rate
    if needed <= seconds:
        return (speed + target) / 2 * needed + target * (seconds - needed), target
    final = speed + math.copysign(rate * seconds, target - speed)
    return (speed + final) / 2 * seconds, final
