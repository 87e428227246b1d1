"""Maps from files, images and text."""

from fastmove.levels.errors import LevelError
from fastmove.levels.mask import load_mask
from fastmove.levels.movingai import Scenario, load_movingai, load_scenarios
from fastmove.levels.text import parse_tiles

__all__ = ["LevelError", "Scenario", "load_mask", "load_movingai", "load_scenarios", "parse_tiles"]
