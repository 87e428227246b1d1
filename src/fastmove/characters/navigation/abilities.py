"""What a tuning lets a hero do, as the few figures by which moves are chosen and steered.

They are estimates. Only a trial decides whether a move works.
"""

import math
from typing import Any

from fastmove._base.types import Point
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision.world import World

_MAX_AIR_JUMPS = 8  # in one move
_MAX_PATIENCE = 20_000  # steps
_MIN_AIR_CONTROL = 1e-3  # keeps the braking distance finite
_COLUMNS_IN_TILE = 4, 8, 16  # the fewest are used that leave no room for the body between spots


def abilities_of(
    world: World, size: Point, tuning: PlatformerTuning, dt: float, run: bool
) -> dict[str, Any]:
    """The fields of the `Abilities` in _trial_hero.pxd."""
    if not tuning.gravity or (tuning.jump_speed and not tuning.jump_gravity):
        raise ValueError("a JumpMap needs a tuning whose gravity and jump_gravity are above 0")
    tile = world.tile_size[0] if world.tile_size else 2.0 ** math.ceil(math.log2(max(size)))
    gaps = [tile / count for count in _COLUMNS_IN_TILE]
    gap = next((each for each in gaps if each <= min(size[0], size[1] / 2)), gaps[-1])
    left, top = world.rect[:2] if world.layers else (0.0, 0.0)  # an edit never moves the columns

    top_speed = tuning.run_speed if run else tuning.walk_speed
    acceleration = tuning.run_acceleration if run else tuning.walk_acceleration
    air_jumps = min(tuning.air_jumps, _MAX_AIR_JUMPS)
    rise = tuning.jump_speed / tuning.jump_gravity if tuning.jump_speed else 0.0
    fall_speed = math.sqrt(2 * tuning.gravity * tuning.jump_height)
    flight = rise + fall_speed / tuning.gravity
    stroll = max(2 * math.sqrt(2 * gap / acceleration), 4 * gap / top_speed)
    climb = (tile + size[0]) / tuning.climb_speed if tuning.climb_speed else 0.0
    patience = (8 if tuning.wall_jump else 4 + air_jumps) * max(flight, stroll, 1)
    if patience / dt > _MAX_PATIENCE:
        raise ValueError(
            f"a move with this tuning may last {patience:.3g} seconds, which is more than "
            f"{_MAX_PATIENCE:,} steps of dt={dt:.3g}"
        )
    return {
        "dt": dt,
        "tile": tile,
        "gap": gap,
        "origin": {"x": left, "y": top},
        "top_speed": top_speed,
        "acceleration": acceleration,
        "floor_skid": tuning.skid,
        "air_skid": tuning.skid * max(tuning.air_control, _MIN_AIR_CONTROL),
        "climb_stride": tuning.climb_speed * dt,
        "fall_speed": fall_speed,
        "height": tuning.jump_height * (1 + air_jumps),
        "reach": max(top_speed * flight * (1 + air_jumps), tile),
        "run_up": min(top_speed * top_speed / (2 * acceleration), top_speed * patience / 4),
        "rise_steps": math.ceil(rise / dt),
        "coyote_steps": max(int(min(tuning.coyote_time, patience) / dt + 1e-6) - 1, 0),
        "settle_steps": math.ceil(min(max(stroll, climb), patience / 2) / dt) + 2,
        "patience": max(math.ceil(patience / dt), 16),
        "air_jumps": air_jumps,
        "has_wall_jump": tuning.wall_jump is not None,
        "run": run,
    }
