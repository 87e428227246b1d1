"""The movement engine for 2D games and simulations."""

from fastmove.draw import draw
from fastmove.levels import LevelError, load_mask, load_movingai, parse_tiles
from fastmove.paths.grid import Grid
from fastmove.paths.results import Path, Status

__all__ = [
    "Grid",
    "LevelError",
    "Path",
    "Status",
    "draw",
    "load_mask",
    "load_movingai",
    "parse_tiles",
]
