"""The options of new bodies, checked."""

from typing import Any, NamedTuple

from fastmove._base import checks
from fastmove._base.limits import MAX_COORDINATE
from fastmove.collision.shapes import checked_bits

DEFAULT_MAX_SLOPE = 3
_MAX_SQUEEZE_SPEED = 10**12  # world units a second


class Options(NamedTuple):
    collision_mask: int
    floating: bool
    squeeze_speed: float | None
    solid: bool
    pushable: bool
    collision_layer: int
    step_height: float | None
    max_slope: float

    def checked(self) -> "Options":
        speed, pushable = self.squeeze_speed, checks.flag("pushable", self.pushable)
        return Options(
            checked_bits("collision_mask", self.collision_mask),
            checks.flag("floating", self.floating),
            None if speed is None else checks.positive("squeeze_speed", speed, _MAX_SQUEEZE_SPEED),
            checks.flag("solid", self.solid) or pushable,
            pushable,
            checked_bits("collision_layer", self.collision_layer),
            checked_step_height(self.step_height),
            checked_max_slope(self.max_slope),
        )


def checked_step_height(value: Any) -> float | None:
    return None if value is None else checks.number("step_height", value, 0, MAX_COORDINATE)


def checked_max_slope(value: Any) -> float:
    return float(value) if checks.is_infinite(value) else checks.number("max_slope", value, 0)
