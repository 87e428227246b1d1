"""The definitions of a project's layers, tilesets and entities, which its levels refer to."""

import math
import os
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeVar

from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.ldtk.records import MAX_ID, MAX_TILE, positive, records
from fastmove.levels.model import TileInfo, TileSheet

Kind = TypeVar("Kind")


class Tileset(NamedTuple):
    tags: dict[int, TileInfo]
    sheet: TileSheet | None  # None if it has no art file, as the editor's own icons have none


class Definitions:
    """Finds the definition whose uid is in a field. Each is read once, however often it is used."""

    def __init__(self, definitions: Record, project_path: str) -> None:
        self.folder = folder = os.path.dirname(project_path)
        self.entity = _index(definitions, "entities", lambda entity: entity)
        self.values = _index(definitions, "layers", _named_values)
        self.pivot = _index(definitions, "layers", _tile_pivot)
        self.parallax = _index(definitions, "layers", _parallax)
        self.tileset = _index(
            definitions, "tilesets", lambda each: Tileset(_tagged_tiles(each), _sheet(each, folder))
        )


def _index(
    definitions: Record, section: str, read: Callable[[Record], Kind]
) -> Callable[[Record, str], Kind]:
    place = f"defs.{section}"
    with Within(place):
        listed = records(definitions, section)
        by_uid = {fields.whole(each, "uid", None, 0, MAX_ID): each for each in listed}

    @cache
    def read_once(uid: int) -> Kind:
        with Within(f"{place}, uid", uid):
            return read(by_uid[uid])

    def find(record: Record, key: str) -> Kind:
        uid = fields.whole(record, key, None, 0, MAX_ID)
        if uid not in by_uid:
            raise ValueError(f"{key} must be the uid of one of {place}, not {uid}")
        return read_once(uid)

    return find


def _named_values(layer: Record) -> dict[int, TileInfo]:
    # Before 0.8, a value was its place in the list.
    return {
        fields.whole(item, "value", place, 1, MAX_ID): TileInfo(
            type=fields.text(item, "identifier", "")
        )
        for place, item in enumerate(records(layer, "intGridValues", required=True), 1)
    }


def _tagged_tiles(tileset: Record) -> dict[int, TileInfo]:
    tiles: dict[int, TileInfo] = {}
    for tag in fields.children(tileset, "enumTags"):
        name = fields.text(tag, "enumValueId")
        for tile in fields.whole_numbers(tag, "tileIds", MAX_TILE):
            tiles.setdefault(tile + 1, TileInfo()).properties[name] = True
    return tiles


def _tile_pivot(layer: Record) -> Point:
    return fields.number(layer, "tilePivotX", 0), fields.number(layer, "tilePivotY", 0)


def _parallax(layer: Record) -> Point:
    """LDtk's factor is the share of the camera's movement that a layer follows."""
    x, y = (1 - fields.number(layer, f"parallaxFactor{axis}", 0) for axis in "XY")
    return x, y


def _sheet(tileset: Record, folder: str) -> TileSheet | None:
    if not (image := fields.text(tileset, "relPath", "")):
        return None
    size = positive(tileset, "tileGridSize")
    padding, spacing = fields.whole(tileset, "padding", 0), fields.whole(tileset, "spacing", 0)
    columns, rows = (  # the editor counts a tile that the image's edge cuts short
        max(math.ceil((fields.whole(tileset, side) - 2 * padding) / (size + spacing)), 1)
        for side in ("pxWid", "pxHei")
    )
    return TileSheet(
        first=1,
        stop=1 + columns * rows,
        image=os.path.abspath(os.path.join(folder, image)),
        size=(size, size),
        columns=columns,
        corner=(padding, padding),
        spacing=spacing,
        from_top=True,
    )
