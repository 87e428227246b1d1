"""Tiled's maps, as XML or JSON: https://doc.mapeditor.org/en/stable/reference/tmx-map-format/"""

from fastmove.levels.tiled.reader import read_tiled

__all__ = ["read_tiled"]
