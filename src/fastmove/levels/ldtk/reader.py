"""Finds a level in an LDtk project, and reads it."""

import math
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import LevelError, Within, check_bounds, check_level_size
from fastmove.levels.fields import Record
from fastmove.levels.files import open_bytes
from fastmove.levels.ldtk.definitions import Definitions
from fastmove.levels.ldtk.layers import read_layers
from fastmove.levels.ldtk.records import (
    positive,
    read_json,
    read_properties,
    records,
    without_nulls,
)
from fastmove.levels.model import LevelData, LevelLayer, TileInfo


class _LevelEntry(NamedTuple):
    name: str
    record: Record
    position: Point  # in its world


def is_ldtk(path: str) -> bool:
    """Whether a file is LDtk's. Both editors can save as .json, so there the content decides."""
    ending = os.path.splitext(path)[1].lower()
    if ending != ".json":
        return ending in (".ldtk", ".ldtkl")
    with open_bytes(path) as file:
        return re.search(rb'"layerInstances"\s*:', file.read()) is not None


def level_names(path: str) -> list[str]:
    """A project's levels in order, each as "World/Level" if the project has worlds."""
    project = _read_project(path)
    with Within(path):
        return [entry.name for entry in _list_levels(project)]


def read_ldtk(path: str, name: str | None) -> LevelData:
    """The level called `name`, or the first, with its own top left at (0, 0)."""
    project = _read_project(path)
    with Within(path):
        entries = list(_list_levels(project))
        definitions = Definitions(without_nulls(fields.child(project, "defs")), path)
    entry = _choose_level(path, entries, name)
    level, level_path = entry.record, path
    if "layerInstances" not in level and level.get("externalRelPath"):
        with Within(path):
            level_path = os.path.join(os.path.dirname(path), fields.text(level, "externalRelPath"))
        level = read_json(level_path)

    with Within(level_path), Within("level", entry.name):
        layers = read_layers(level, definitions)
        # Each layer has its own grid. The level takes the finest, by preference an IntGrid's.
        grids = [(each.kind != "intgrid", each.tile_size[0]) for each in layers if each.ids.size]
        grid = min(grids)[1] if grids else float(positive(project, "defaultGridSize"))
        width, height = (math.ceil(positive(level, side) / grid) for side in ("pxWid", "pxHei"))
        check_level_size("it", width, height)
        check_bounds((0, 0, width * grid, height * grid))
        return LevelData(
            source=path,
            name=entry.name,
            size=(width, height),
            tile_size=(grid, grid),
            layers=layers,
            tiles=_shared_tiles(layers),
            properties={"world_position": entry.position} | read_properties(level),
        )


def _read_project(path: str) -> Record:
    project = read_json(path)
    if "defs" not in project:
        raise LevelError(
            f"{path} is not an LDtk project, since it has no 'defs'; for a level saved "
            "separately, load its project's .ldtk file and pass name="
        )
    return project


def _list_levels(project: Record) -> Iterator[_LevelEntry]:
    # A project without worlds holds its levels and their layout itself.
    for world in records(project, "worlds") or [project]:
        prefix = "" if world is project else fields.text(world, "identifier") + "/"
        layout = world.get("worldLayout")
        distance = 0.0  # linear layouts save no positions, so their levels go end to end
        for level in records(world, "levels", required=True):
            with Within("level", level.get("identifier")):
                if layout == "LinearHorizontal":
                    position = distance, 0.0
                    distance += positive(level, "pxWid")
                elif layout == "LinearVertical":
                    position = 0.0, distance
                    distance += positive(level, "pxHei")
                else:
                    position = fields.number(level, "worldX"), fields.number(level, "worldY")
                name = prefix + fields.text(level, "identifier")
            yield _LevelEntry(name, level, position)


def _choose_level(path: str, entries: list[_LevelEntry], name: str | None) -> _LevelEntry:
    if not entries:
        raise LevelError(f"{path} has no levels")
    if name is None:
        return entries[0]
    found = [entry for entry in entries if name in (entry.name, entry.record["identifier"])]
    if len(found) != 1:
        choices = ", ".join(repr(entry.name) for entry in found or entries)
        problem = "several levels" if found else "no level"
        raise LevelError(f"{path} has {problem} named {name!r}; pass one of {choices}")
    return found[0]


def _shared_tiles(layers: list[LevelLayer]) -> dict[int, TileInfo]:
    """Each tileset counts its ids from 1, so they are level-wide only if just one is in use."""
    filled = (layer for layer in layers if layer.kind == "tiles" and layer.placed)
    used = [layer for layer in filled if layer.sheets or layer.tiles]
    alike = all((each.sheets, each.tiles) == (used[0].sheets, used[0].tiles) for each in used)
    return used[0].tiles if used and alike else {}
