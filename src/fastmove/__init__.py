"""The movement engine for 2D games and simulations."""

from fastmove.draw import draw
from fastmove.levels import LevelError, load_mask, load_movingai, parse_tiles
from fastmove.paths._path import Path
from fastmove.paths.area import Area
from fastmove.paths.field import FlowField
from fastmove.paths.grid import Grid
from fastmove.paths.route import Route
from fastmove.paths.status import Status

__all__ = [
    "Area",
    "FlowField",
    "Grid",
    "LevelError",
    "Path",
    "Route",
    "Status",
    "draw",
    "load_mask",
    "load_movingai",
    "parse_tiles",
]
