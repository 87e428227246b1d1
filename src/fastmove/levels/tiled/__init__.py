"""Tiled's maps, as XML or JSON: https://doc.mapeditor.org/en/stable/reference/tmx-map-format/"""

from fastmove.levels.tiled.reader import read_tiled
from fastmove.levels.tiled.world import is_world, read_world

__all__ = ["is_world", "read_tiled", "read_world"]
