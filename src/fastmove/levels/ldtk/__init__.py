"""LDtk projects, from version 0.5: https://ldtk.io/json"""

from fastmove.levels.ldtk.reader import is_ldtk, read_ldtk, read_ldtk_project

__all__ = ["is_ldtk", "read_ldtk", "read_ldtk_project"]
