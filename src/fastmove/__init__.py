"""The movement engine for 2D games and simulations."""

from fastmove.collision._body import Body
from fastmove.collision.bodies import Bodies
from fastmove.collision.fixtures import Platform, Static
from fastmove.collision.layer import TileLayer
from fastmove.collision.rects import flip_y, overlapping_pairs, push_out
from fastmove.collision.reports import Contact, RayHit, Tile
from fastmove.collision.shapes import ALL, LADDER, ONE_WAY, SOLID, Block, Ladder, Slope
from fastmove.collision.world import World
from fastmove.draw import draw
from fastmove.levels import LevelError, load_mask, load_movingai, parse_tiles
from fastmove.paths._path import Path
from fastmove.paths.area import Area
from fastmove.paths.field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.route import Route
from fastmove.paths.status import Status

__all__ = [
    "ALL",
    "LADDER",
    "ONE_WAY",
    "SOLID",
    "Area",
    "Block",
    "Bodies",
    "Body",
    "Contact",
    "FlowField",
    "Grid",
    "Ladder",
    "LevelError",
    "Path",
    "Platform",
    "RayHit",
    "Route",
    "Slope",
    "Static",
    "Status",
    "Tile",
    "TileLayer",
    "World",
    "draw",
    "flip_y",
    "load_mask",
    "load_movingai",
    "overlapping_pairs",
    "parse_tiles",
    "push_out",
]
