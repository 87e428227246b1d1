"""How a walking figure looks. Nothing here affects where it goes, except `scale_speed`."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from fastmove._base import checks
from fastmove._base.state import Saved

_MIN_WEIGHT = 1e-3  # the strength below which a fading walk cycle stops


@dataclass(frozen=True)
class Perspective(Saved):
    """A figure's scale, which changes linearly between two values of y and is constant beyond.

    Args:
        far_y: The y of the back of the scene.
        near_y: The y of the front of the scene.
        far_scale: The scale at `far_y`.
        near_scale: The scale at `near_y`.
        scale_speed: Whether a walker's speed follows its scale, being full at `near_y`.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If `far_y` equals `near_y`, or a scale is not positive.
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

    _check_loaded = __post_init__

    def scale_at(self, y: float) -> float:
        """Find the scale of a figure.

        Args:
            y: The y of its feet.

        Returns:
            A scale between `far_scale` and `near_scale`.

        Raises:
            TypeError: If `y` is not a number.
            ValueError: If it is not finite.
        """
        nearness = (checks.number("y", y) - self.far_y) / (self.near_y - self.far_y)
        nearness = min(max(nearness, 0.0), 1.0)
        return self.far_scale * (1 - nearness) + self.near_scale * nearness


class Pose(NamedTuple):
    """How to draw a walker at this moment, from `Walker.pose`.

    Attributes:
        scale: The scale from the perspective, or 1 with none.
        scale_x: The horizontal scale, which narrows as the figure turns sideways. Never negative.
        flip: Whether the figure faces left.
        bob: A vertical offset, in the units of `Gait.bob`.
        sway: The body's tilt, in radians.
        left_leg: The left leg's angle, in radians.
        right_leg: The right leg's angle, in radians.
    """

    scale: float
    scale_x: float
    flip: bool
    bob: float
    sway: float
    left_leg: float
    right_leg: float


Pose.__module__ = "fastmove"


@dataclass(frozen=True, kw_only=True)
class Gait(Saved):
    """A walk cycle: how fast it runs, how far each part swings, and how fast it fades.

    Args:
        rate: Radians of phase a second.
        bob: The greatest vertical offset, in the units that the game draws in.
        sway: The body's greatest tilt, in radians.
        leg_swing: A leg's greatest angle, in radians.
        squash: The width of a figure seen from the side, as a fraction of its full width.
        ease_in: The exponential rate, per second, at which the cycle fades in.
        ease_out: The rate at which it fades out after a stop.

    Raises:
        TypeError: If a value is not a number.
        ValueError: If a value is negative or too large, `squash` is above 1, or `squash` or an
            easing rate is 0.
    """

    __module__ = "fastmove"

    rate: float = 10
    bob: float = 15
    sway: float = 0.03
    leg_swing: float = 0.4
    squash: float = 0.6
    ease_in: float = 8
    ease_out: float = 5

    def __post_init__(self) -> None:
        checks.fields(self, checks.number, "rate bob sway leg_swing", 0, 1e6)
        checks.fields(self, checks.positive, "ease_in ease_out")
        checks.fields(self, checks.positive, "squash", 1)

    _check_loaded = __post_init__

    def _advance(self, phase: float, weight: float, moving: bool, dt: float) -> tuple[float, float]:
        """The phase and the strength of the walk cycle, `dt` later."""
        if moving:
            weight = 1 - (1 - weight) * math.exp(-self.ease_in * dt)
        else:
            weight *= math.exp(-self.ease_out * dt)
            if weight < _MIN_WEIGHT:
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
