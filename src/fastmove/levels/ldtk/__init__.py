"""LDtk projects, from version 0.6: https://ldtk.io/json"""

from fastmove.levels.ldtk.reader import is_ldtk, level_names, read_ldtk

__all__ = ["is_ldtk", "level_names", "read_ldtk"]
