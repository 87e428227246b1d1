"""The numbers that make a platformer feel as it does."""

from dataclasses import dataclass, replace

from fastmove._base import checks
from fastmove._base.state import Saved

_MAX_VALUE = 1e9
# The lengths, speeds and accelerations, which `scaled` multiplies.
_POSITIVE_LENGTHS = (
    "walk_speed run_speed walk_acceleration run_acceleration skid friction crouch_friction "
    "jump_gravity gravity max_fall_speed animation_speed"
)
_OTHER_LENGTHS = "jump_speed crawl_speed climb_speed corner_nudge"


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

    Raises:
        TypeError: If a value is not a number.
        ValueError: If a value is negative or above 1e9, `crouch_height` is above 1, or `run_speed`
            is below `walk_speed`. Only `jump_speed`, `crawl_speed`, `climb_speed`, `corner_nudge`
            and the two times may be 0.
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

    def __post_init__(self) -> None:
        checks.fields(self, checks.positive, _POSITIVE_LENGTHS, _MAX_VALUE)
        checks.fields(
            self, checks.number, f"{_OTHER_LENGTHS} coyote_time jump_buffer", 0, _MAX_VALUE
        )
        checks.fields(self, checks.positive, "crouch_height", 1)
        if self.run_speed < self.walk_speed:
            raise ValueError(
                f"run_speed must be at least walk_speed, {self.walk_speed}, not {self.run_speed}"
            )

    @property
    def jump_height(self) -> float:
        """The height of a jump that is held to its peak."""
        return self.jump_speed * self.jump_speed / (2 * self.jump_gravity)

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
        names = f"{_POSITIVE_LENGTHS} {_OTHER_LENGTHS}".split()
        return replace(self, **{name: getattr(self, name) * factor for name in names})
