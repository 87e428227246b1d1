"""Maps from files, images and text."""

from fastmove.levels.ascii_map import parse_tiles
from fastmove.levels.csv_map import load_csv
from fastmove.levels.errors import LevelError
from fastmove.levels.level import Level, load_level
from fastmove.levels.mask.loader import load_mask
from fastmove.levels.model import LevelLayer, LevelObject
from fastmove.levels.movingai import Scenario, load_movingai, load_scenarios
from fastmove.levels.project import Project, load_project
from fastmove.levels.sprites import Sprite
from fastmove.levels.walls.selection import Select

__all__ = [
    "Level",
    "LevelError",
    "LevelLayer",
    "LevelObject",
    "Project",
    "Scenario",
    "Select",
    "Sprite",
    "load_csv",
    "load_level",
    "load_mask",
    "load_movingai",
    "load_project",
    "load_scenarios",
    "parse_tiles",
]
