"""How a walking figure looks. Nothing here affects where it goes, except `scale_speed`."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from fastmove._base import checks
from fastmove._base.state import Saved

_STILL = 1e-3  # a fading stride this weak has ended


@dataclass(frozen=True)
class Perspective(Saved):
    """A figure's scale, from `far_scale` at `far_y` to `near_scale` at `near_y`, and flat beyond.

    With `scale_speed`, a walker has its full speed at `near_y`, and slows as it shrinks.
    """

    __module__ = "fastmove"

    far_y: float
    near_y: float
    far_scale: float
    near_scale: float
    _: KW_ONLY
    scale_speed: bool = False

    def __post_init__(self) -> None:
        checks.fields(self, checks.coordinate, "far_y near_y")
        checks.fields(self, checks.positive, "far_scale near_scale")
        checks.fields(self, checks.flag, "scale_speed")
        if self.far_y == self.near_y:
            raise ValueError(f"far_y and near_y must differ, and both are {self.far_y}")

    def scale_at(self, y: float) -> float:
        nearness = (checks.number("y", y) - self.far_y) / (self.near_y - self.far_y)
        nearness = min(max(nearness, 0.0), 1.0)
        return self.far_scale * (1 - nearness) + self.near_scale * nearness


class Pose(NamedTuple):
    scale: float  # from the perspective
    scale_x: float  # the same, narrowed as the figure turns sideways; never negative
    flip: bool  # whether it faces left
    bob: float  # a vertical offset, in the units of `Gait.bob`
    sway: float  # radians, like the legs
    left_leg: float
    right_leg: float


Pose.__module__ = "fastmove"


@dataclass(frozen=True, kw_only=True)
class Gait(Saved):
    """A walk cycle: how fast it runs, how far each part swings, and how fast it fades."""

    __module__ = "fastmove"

    rate: float = 10  # radians of phase a second
    bob: float = 15
    sway: float = 0.03
    leg_swing: float = 0.4
    squash: float = 0.6  # the width of a figure seen from the side
    ease_in: float = 8  # per second
    ease_out: float = 5

    def __post_init__(self) -> None:
        checks.fields(self, checks.number, "rate bob sway leg_swing", 0, 1e6)
        checks.fields(self, checks.positive, "ease_in ease_out")
        checks.fields(self, checks.positive, "squash", 1)

    def _advance(self, phase: float, weight: float, moving: bool, dt: float) -> tuple[float, float]:
        """The phase and the strength of the stride, `dt` later."""
        if moving:
            weight = 1 - (1 - weight) * math.exp(-self.ease_in * dt)
        else:
            weight *= math.exp(-self.ease_out * dt)
            if weight < _STILL:
                return 0.0, 0.0
        return (phase + self.rate * min(dt, 1e9)) % math.tau, weight

    def _pose(self, phase: float, weight: float, scale: float, across: float, flip: bool) -> Pose:
        """`across` is the x of the unit vector that the figure faces."""
        swing = weight * math.sin(phase)
        return Pose(
            scale=scale,
            scale_x=scale * (1 - (1 - self.squash) * abs(across)),
            flip=flip,
            bob=self.bob * weight * math.sin(2 * phase),
            sway=self.sway * swing,
            left_leg=self.leg_swing * swing,
            right_leg=-self.leg_swing * swing,
        )
