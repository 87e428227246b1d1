"""Reads a Tiled world: https://doc.mapeditor.org/en/stable/manual/worlds/"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from fastmove._base.checks import show
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.files import open_bytes
from fastmove.levels.model import LevelData
from fastmove.levels.project_data import Place
from fastmove.levels.tiled.documents import Documents
from fastmove.levels.tiled.reader import read_tiled
from fastmove.levels.tiled.world_patterns import matching_maps


def is_world(path: str) -> bool:
    return path.lower().endswith(".world")


def read_world(path: str) -> Iterator[tuple[LevelData, Place]]:
    """Each map, in its own coordinates. They share their tilesets' files, and their limits."""
    folder, documents = os.path.dirname(path) or os.curdir, Documents()
    with open_bytes(path) as file, Within(path):
        positions = _positions(fields.parse_json(file.read()), folder)
    for (map_path, position), name in zip(
        positions.items(), _names(positions, folder), strict=True
    ):
        with Within(path):
            level = read_tiled(map_path, documents)
        properties = {"world_position": position} | level.properties
        yield replace(level, name=name, properties=properties), Place(position)


def _positions(world: Record, folder: str) -> dict[str, Point]:
    """By each map's path. As in Tiled, a pattern places only the maps that have no place yet."""
    positions: dict[str, Point] = {}
    for index, entry in enumerate(fields.children(world, "maps")):
        with Within(f"maps[{index}]"):
            position = fields.number(entry, "x", 0), fields.number(entry, "y", 0)
            name = fields.text(entry, "fileName")
            first = positions.setdefault(_path(folder, name), position)
            if first != position:
                raise ValueError(
                    f"{show(name)} is listed twice, at {first} and at {position}; a map has one "
                    "place, so save a copy under another name"
                )
    patterns = fields.children(world, "patterns")
    if patterns:
        for name, position in matching_maps(patterns, folder):
            positions.setdefault(_path(folder, name), position)
    if not positions:
        cause = "no map in its folder matches its patterns" if patterns else "it lists no maps"
        raise ValueError(cause)
    return positions


def _path(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def _names(paths: dict[str, Point], folder: str) -> list[str]:
    """Each file's stem or, where those clash, its path from the world's folder."""
    stems = [os.path.splitext(os.path.basename(path))[0] for path in paths]
    uses = Counter(stems)
    return [
        stem if uses[stem] == 1 else os.path.relpath(path, folder).replace(os.sep, "/")
        for stem, path in zip(stems, paths, strict=True)
    ]
