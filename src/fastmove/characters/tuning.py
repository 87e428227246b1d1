"""The numbers that make a platformer feel as it does."""

from dataclasses import dataclass, replace

from fastmove._base import checks
from fastmove._base.state import Saved

_MOST = 1e9
# In world units, or those a second, or a second squared: what `scaled` scales.
_POSITIVE_LENGTHS = (
    "walk_speed run_speed walk_acceleration run_acceleration skid friction crouch_friction "
    "jump_gravity gravity max_fall_speed animation_speed"
)
_OTHER_LENGTHS = "jump_speed crawl_speed climb_speed corner_nudge"


@dataclass(frozen=True, kw_only=True)
class PlatformerTuning(Saved):
    """World units and seconds. The defaults suit tiles of 32; `scaled` adapts them to others."""

    __module__ = "fastmove"

    walk_speed: float = 155
    run_speed: float = 310
    walk_acceleration: float = 300
    run_acceleration: float = 550
    skid: float = 590  # braking, when pushing against the motion
    friction: float = 300  # braking, when coasting or above the speed asked for
    crouch_friction: float = 450
    jump_speed: float = 580
    jump_gravity: float = 1090  # while rising with jump held
    gravity: float = 2300
    max_fall_speed: float = 1200
    coyote_time: float = 0.1  # a jump still works this long after leaving a ledge
    jump_buffer: float = 0.1  # and a press this long before landing
    corner_nudge: float = 6  # a head that clips a corner by less slips past it
    crouch_height: float = 0.5  # of the standing height
    crawl_speed: float = 60  # when there is no room to stand up
    climb_speed: float = 120
    animation_speed: float = 100  # the speed that adds 1 to `animation_rate`

    def __post_init__(self) -> None:
        checks.fields(self, checks.positive, _POSITIVE_LENGTHS, _MOST)
        checks.fields(self, checks.number, f"{_OTHER_LENGTHS} coyote_time jump_buffer", 0, _MOST)
        checks.fields(self, checks.positive, "crouch_height", 1)
        if self.run_speed < self.walk_speed:
            raise ValueError(
                f"run_speed must be at least walk_speed, {self.walk_speed}, not {self.run_speed}"
            )

    @property
    def jump_height(self) -> float:
        """Of a jump that is held to its peak."""
        return self.jump_speed * self.jump_speed / (2 * self.jump_gravity)

    def scaled(self, factor: float) -> "PlatformerTuning":
        """The same feel and timing in a world `factor` times the size: 0.5 for tiles of 16."""
        factor = checks.positive("factor", factor)
        names = f"{_POSITIVE_LENGTHS} {_OTHER_LENGTHS}".split()
        return replace(self, **{name: getattr(self, name) * factor for name in names})
