"""The numbers that make a platformer feel as it does."""

import math
from dataclasses import dataclass, replace
from typing import Any

from fastmove._base import checks
from fastmove._base.state import Saved
from fastmove._base.types import Point

_MAX_VALUE = 1e9
# The lengths, speeds and accelerations, which `scaled` multiplies.
_POSITIVE_LENGTHS = (
    *("walk_speed", "run_speed", "walk_acceleration", "run_acceleration", "skid"),
    *("max_fall_speed", "animation_speed"),
)
_OTHER_LENGTHS = (
    *("friction", "crouch_friction", "jump_gravity", "gravity"),
    *("jump_speed", "crawl_speed", "climb_speed", "corner_nudge"),
)
_OTHER_NUMBERS = *_OTHER_LENGTHS, "coyote_time", "jump_buffer", "air_control", "wall_jump_lock"


@dataclass(frozen=True, kw_only=True)
class PlatformerTuning(Saved):
    """The speeds, accelerations and timings of a `Platformer`, in world units and seconds.

    The defaults suit tiles of 32, and `scaled` adapts them to others.

    Args:
        walk_speed: The top speed when walking.
        run_speed: The top speed when running.
        walk_acceleration: The acceleration up to `walk_speed`.
        run_acceleration: The acceleration up to `run_speed`.
        skid: The deceleration when pushing against the motion.
        friction: The deceleration when coasting, or above the speed asked for.
        crouch_friction: The same, when crouching on a floor.
        jump_speed: The upward speed at the start of a jump.
        jump_gravity: Gravity while rising with jump held.
        gravity: Gravity at all other times.
        max_fall_speed: The top speed of a fall.
        coyote_time: How long after leaving a ledge a jump still works.
        jump_buffer: How long before landing a press of jump still counts.
        corner_nudge: A head that clips a corner by less than this slips past it.
        crouch_height: The crouching height, as a fraction of the standing height.
        crawl_speed: The top speed when there is no room to stand up.
        climb_speed: The speed on a ladder.
        animation_speed: The speed that adds 1 to `Platformer.animation_rate`.
        air_jumps: How many more jumps it can make before it next lands or takes a ladder.
        air_control: What the accelerations, `skid` and `friction` are multiplied by in the air.
        wall_slide_speed: The top speed of a fall while pushing against a wall; None for no slide.
        wall_jump: The speeds (away, up) of a jump off a wall; None for no such jump. The second
            may have either sign.
        wall_jump_lock: How long after a wall jump it keeps its speed away from the wall, and
            cannot steer.
        inherit_speed: Whether it keeps the speed of a platform that it leaves.

    Raises:
        TypeError: If a value is of the wrong type.
        ValueError: If a value is negative or above 1e9, `crouch_height` is above 1, or `run_speed`
            is below `walk_speed`. The top speeds of walking, running and falling, the
            accelerations, `skid`, `crouch_height` and `animation_speed` may not be 0.
    """

    __module__ = "fastmove"

    walk_speed: float = 155
    run_speed: float = 310
    walk_acceleration: float = 300
    run_acceleration: float = 550
    skid: float = 590
    friction: float = 300
    crouch_friction: float = 450
    jump_speed: float = 580
    jump_gravity: float = 1090
    gravity: float = 2300
    max_fall_speed: float = 1200
    coyote_time: float = 0.1
    jump_buffer: float = 0.1
    corner_nudge: float = 6
    crouch_height: float = 0.5
    crawl_speed: float = 60
    climb_speed: float = 120
    animation_speed: float = 100
    air_jumps: int = 0
    air_control: float = 1
    wall_slide_speed: float | None = None
    wall_jump: Point | None = None
    wall_jump_lock: float = 0
    inherit_speed: bool = False

    def __post_init__(self) -> None:
        for name, value in self._checked_fields().items():
            object.__setattr__(self, name, value)

    def _checked_fields(self) -> dict[str, Any]:
        slide, jump = self.wall_slide_speed, self.wall_jump
        if isinstance(slide, bool):  # False would mean 0, which clings
            raise TypeError(f"wall_slide_speed must be a speed, or None for no slide, not {slide}")
        fields: dict[str, Any] = {}
        for name in _POSITIVE_LENGTHS:
            fields[name] = checks.positive(name, getattr(self, name), _MAX_VALUE)
        for name in _OTHER_NUMBERS:
            fields[name] = checks.number(name, getattr(self, name), 0, _MAX_VALUE)
        fields |= {
            "crouch_height": checks.positive("crouch_height", self.crouch_height, 1),
            "air_jumps": checks.integer("air_jumps", self.air_jumps, 0, _MAX_VALUE),
            "wall_slide_speed": None if slide is None else _number("wall_slide_speed", slide),
            "wall_jump": None if jump is None else _wall_jump(jump),
            "inherit_speed": checks.flag("inherit_speed", self.inherit_speed),
        }
        if fields["run_speed"] < fields["walk_speed"]:
            raise ValueError(
                f"run_speed must be at least walk_speed, {fields['walk_speed']}, "
                f"not {fields['run_speed']}"
            )
        return fields

    @property
    def jump_height(self) -> float:
        """The height of a jump that is held to its peak; infinite with no `jump_gravity`."""
        if not self.jump_gravity:
            return math.inf if self.jump_speed else 0.0
        return self.jump_speed * self.jump_speed / (2 * self.jump_gravity)

    def with_jump(self, height: float, seconds: float) -> "PlatformerTuning":
        """Set the jump by its arc.

        Args:
            height: How high a held jump rises, in world units.
            seconds: How long it takes to reach that peak.

        Returns:
            A new tuning, with the `jump_speed` and `jump_gravity` of that arc. `gravity` keeps its
            ratio to `jump_gravity`, so letting go cuts a jump short as much as it did. If either
            was 0, they become equal.

        Raises:
            TypeError: If an argument is not a number.
            ValueError: If one is not positive, or they take a value out of range.
        """
        height, seconds = _positive("height", height), _positive("seconds", seconds)
        speed = 2 * height / seconds
        ratio = self.gravity / self.jump_gravity if self.gravity and self.jump_gravity else 1
        rising = speed / seconds
        return replace(self, jump_speed=speed, jump_gravity=rising, gravity=rising * ratio)

    def scaled(self, factor: float) -> "PlatformerTuning":
        """Adapt the tuning to a world of another size, with the same feel and timing.

        Args:
            factor: The ratio of the sizes: 0.5 for tiles of 16.

        Returns:
            A new tuning, with every length, speed and acceleration multiplied by `factor`.

        Raises:
            TypeError: If `factor` is not a number.
            ValueError: If it is not positive, or takes a value out of range.
        """
        factor = checks.positive("factor", factor)
        fields = {name: getattr(self, name) * factor for name in _POSITIVE_LENGTHS + _OTHER_LENGTHS}
        if self.wall_slide_speed is not None:
            fields["wall_slide_speed"] = self.wall_slide_speed * factor
        if self.wall_jump is not None:
            fields["wall_jump"] = self.wall_jump[0] * factor, self.wall_jump[1] * factor
        return replace(self, **fields)


def _positive(name: str, value: Any) -> float:
    return checks.positive(name, value, _MAX_VALUE)


def _number(name: str, value: Any) -> float:
    return checks.number(name, value, 0, _MAX_VALUE)


def _wall_jump(value: Any) -> Point:
    away, up = checks.items("wall_jump", value, 2, "a (vx, vy) pair or None")
    return (
        _number("wall_jump's vx", away),
        checks.number("wall_jump's vy", up, -_MAX_VALUE, _MAX_VALUE),
    )
