"""A top-down velocity that changes at a constant rate, worked out exactly for any step."""

from fastmove._base.geometry import distance_between, part_way
from fastmove._base.types import Point


def approach(velocity: Point, target: Point, change: float) -> tuple[Point, Point]:
    """The mean and final velocities of a step, in which it can get `change` closer to `target`."""
    gap = distance_between(velocity, target)
    if gap > change:
        return part_way(velocity, target, change / gap / 2), part_way(
            velocity, target, change / gap
        )
    changing = gap / change if gap else 0.0  # the share of the step before it reaches the target
    return part_way(target, velocity, changing / 2), target


def without_blocked(velocity: Point, target: Point, actual: Point) -> Point:
    """`velocity`, less any part that a wall has stopped and that `target` no longer asks for.

    A body that is still pressed against a wall keeps its speed, so that it slides and rounds
    corners at full speed. One that turns away has nothing to brake first.
    """
    x, y = (
        velocity[axis] if actual[axis] or velocity[axis] * target[axis] > 0 else 0.0
        for axis in (0, 1)
    )
    return x, y
