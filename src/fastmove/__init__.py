"""The movement engine for 2D games and simulations."""

import importlib as _importlib
import typing as _typing

from fastmove._base.snapshots import Snapshot, snapshot
from fastmove.characters.buttons import Buttons
from fastmove.characters.clock import FixedStep
from fastmove.characters.footprint import Footprint
from fastmove.characters.gait import Gait, Perspective, Pose
from fastmove.characters.navigation.jump_map import JumpMap, JumpRoute
from fastmove.characters.navigation.pilots import Pilots
from fastmove.characters.platformer import Platformer
from fastmove.characters.platformers import Platformers
from fastmove.characters.topdown import TopDown
from fastmove.characters.tuning import PlatformerTuning
from fastmove.characters.walker import Walker, WalkEvent
from fastmove.collision._body import Body
from fastmove.collision.bodies import Bodies
from fastmove.collision.colliders import Platform, Static
from fastmove.collision.hits import ProjectileHits, RayHit, RayHits
from fastmove.collision.projectiles import Projectiles
from fastmove.collision.rects import flip_y, overlapping_pairs, push_out
from fastmove.collision.results import Contact, Tile
from fastmove.collision.sensor import Sensor
from fastmove.collision.shapes import ALL, LADDER, ONE_WAY, SOLID, Block, Ladder, Slope
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world import World
from fastmove.collision.zones import Zone
from fastmove.crowd.crowd import Crowd
from fastmove.fleet.fleet import Fleet
from fastmove.fleet.plan import Plan
from fastmove.formation.formation import Formation, Hit
from fastmove.paths._path import Path
from fastmove.paths.fields.flow_field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.results import Area, Route
from fastmove.paths.status import Status

# A game that uses neither levels nor drawing does not wait for them to load.
if _typing.TYPE_CHECKING:
    from fastmove.drawing import draw
    from fastmove.levels import (
        Level,
        LevelError,
        LevelLayer,
        LevelObject,
        Project,
        Select,
        Sprite,
        load_csv,
        load_level,
        load_mask,
        load_movingai,
        load_project,
        parse_tiles,
    )
else:

    def __getattr__(name: str) -> object:
        if name in ("levels", "drawing"):
            return _importlib.import_module(f"fastmove.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'fastmove' has no attribute {name!r}")
        package = __getattr__("drawing" if name == "draw" else "levels")
        value = globals()[name] = getattr(package, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "ALL",
    "LADDER",
    "ONE_WAY",
    "SOLID",
    "Area",
    "Block",
    "Bodies",
    "Body",
    "Buttons",
    "Contact",
    "Crowd",
    "FixedStep",
    "Fleet",
    "FlowField",
    "Footprint",
    "Formation",
    "Gait",
    "Grid",
    "Hit",
    "JumpMap",
    "JumpRoute",
    "Ladder",
    "Level",
    "LevelError",
    "LevelLayer",
    "LevelObject",
    "Path",
    "Perspective",
    "Pilots",
    "Plan",
    "Platform",
    "Platformer",
    "PlatformerTuning",
    "Platformers",
    "Pose",
    "Project",
    "ProjectileHits",
    "Projectiles",
    "RayHit",
    "RayHits",
    "Route",
    "Select",
    "Sensor",
    "Slope",
    "Snapshot",
    "Sprite",
    "Static",
    "Status",
    "Tile",
    "TileLayer",
    "TopDown",
    "WalkEvent",
    "Walker",
    "World",
    "Zone",
    "draw",
    "flip_y",
    "load_csv",
    "load_level",
    "load_mask",
    "load_movingai",
    "load_project",
    "overlapping_pairs",
    "parse_tiles",
    "push_out",
    "snapshot",
]
