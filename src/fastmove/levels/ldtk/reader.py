"""Reads one level of an LDtk project, or all of them."""

import math
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from fastmove._base.limits import MAX_COORDINATE, MAX_LEVEL_BYTES
from fastmove.levels import fields
from fastmove.levels.errors import LevelError, Within, check_bounds, check_level_size
from fastmove.levels.fields import Record
from fastmove.levels.files import open_bytes
from fastmove.levels.ldtk.definitions import Definitions
from fastmove.levels.ldtk.layers import read_background, read_layers
from fastmove.levels.ldtk.records import (
    positive,
    read_json,
    read_properties,
    records,
    without_nulls,
)
from fastmove.levels.model import LevelData, LevelLayer, TileInfo
from fastmove.levels.project_data import Place, check_total


class _LevelEntry(NamedTuple):
    name: str
    record: Record
    place: Place


def is_ldtk(path: str) -> bool:
    """Whether a file is LDtk's. Both editors can save as .json, so there the content decides."""
    ending = os.path.splitext(path)[1].lower()
    if ending != ".json":
        return ending in (".ldtk", ".ldtkl")
    with open_bytes(path) as file:
        return re.search(rb'"layerInstances"\s*:', file.read()) is not None


def read_ldtk(path: str, name: str | None) -> LevelData:
    """The level called `name`, or the first, with its own top left at (0, 0)."""
    project = _ProjectFile(path)
    return project.read_level(_choose_level(path, project.entries, name))


def read_ldtk_project(path: str) -> Iterator[tuple[LevelData, Place]]:
    """Each level in order, named "World/Level" if the project has worlds."""
    project = _ProjectFile(path)
    for entry in project.entries:
        yield project.read_level(entry), entry.place


class _ProjectFile:
    """A project that has been parsed, and whose levels have yet to be read."""

    def __init__(self, path: str) -> None:
        self._path, self._record = path, _read_project(path)
        self._bytes = os.path.getsize(path)
        with Within(path):
            self.entries = list(_list_levels(self._record))
            self._definitions = Definitions(without_nulls(fields.child(self._record, "defs")), path)
        if not self.entries:
            raise LevelError(f"{path} has no levels")

    def read_level(self, entry: _LevelEntry) -> LevelData:
        level, level_path = entry.record, self._path
        if "layerInstances" not in level and level.get("externalRelPath"):
            level, level_path = self._read_external(entry)
        with Within(level_path), Within("level", entry.name):
            layers = read_layers(level, self._definitions)
            # Each layer has its own grid. The level takes the finest, by preference an IntGrid's.
            grids = [
                (each.kind != "intgrid", each.tile_size[0]) for each in layers if each.ids.size
            ]
            grid = min(grids)[1] if grids else float(positive(self._record, "defaultGridSize"))
            pixels = float(positive(level, "pxWid")), float(positive(level, "pxHei"))
            width, height = (math.ceil(side / grid) for side in pixels)
            check_level_size("it", width, height)
            check_bounds((0, 0, width * grid, height * grid))
            sizes = {grid, *(size for _, size in grids)}
            cuts_cells = any(side % size for side in pixels for size in sizes)
            return LevelData(
                source=self._path,
                name=entry.name,
                size=(width, height),
                tile_size=(grid, grid),
                pixel_size=pixels if cuts_cells else None,
                background=read_background(level, self._record),
                layers=layers,
                tiles=_shared_tiles(layers),
                properties={"world_position": entry.place.position} | read_properties(level),
            )

    def _read_external(self, entry: _LevelEntry) -> tuple[Record, str]:
        """A level that is saved in a file of its own, and that file's path."""
        with Within(self._path):
            relative = fields.text(entry.record, "externalRelPath")
        path = os.path.join(os.path.dirname(self._path), relative)
        level = read_json(path)
        self._bytes += os.path.getsize(path)
        with Within(f"{self._path}: level", entry.name):
            check_total(self._bytes, MAX_LEVEL_BYTES, "bytes of files")
        return level, path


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
        world_name = "" if world is project else fields.text(world, "identifier")
        levels, layout = records(world, "levels", required=True), world.get("worldLayout")
        if layout is None and not any("worldX" in level for level in levels):
            layout = "LinearHorizontal"  # as the editor opens a file from before 0.6
        distance = 0.0  # linear layouts save no positions, so their levels go end to end
        for level in levels:
            with Within("level", level.get("identifier")):
                if layout == "LinearHorizontal":
                    position = distance, 0.0
                    distance += positive(level, "pxWid")
                elif layout == "LinearVertical":
                    position = 0.0, distance
                    distance += positive(level, "pxHei")
                else:
                    position = fields.number(level, "worldX"), fields.number(level, "worldY")
                depth = fields.whole(level, "worldDepth", 0, -MAX_COORDINATE)
                place = Place(position, depth, world_name, fields.text(level, "iid", ""))
                name = fields.text(level, "identifier")
            yield _LevelEntry(f"{world_name}/{name}" if world_name else name, level, place)


def _choose_level(path: str, entries: list[_LevelEntry], name: str | None) -> _LevelEntry:
    if name is None:
        return entries[0]
    found = [
        each
        for each in entries
        if name in (each.name, each.record["identifier"], each.record.get("iid"))
    ]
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
