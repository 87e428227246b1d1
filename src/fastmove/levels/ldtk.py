"""LDtk projects, from version 0.6: https://ldtk.io/json"""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE, MAX_LEVEL_BYTES
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import LevelError, Within, check_bounds, check_level_size
from fastmove.levels.fields import Record
from fastmove.levels.files import open_bytes
from fastmove.levels.model import (
    FLIP_X,
    FLIP_Y,
    LevelData,
    LevelLayer,
    LevelObject,
    Properties,
    TileInfo,
)

Kind = TypeVar("Kind")

_MAX_ID = 2**31 - 1
_MAX_TILE = _MAX_ID - 1  # LDtk counts tiles from 0, which here is empty, so each id gains 1
_FLIPS = (0, FLIP_X, FLIP_Y, FLIP_X | FLIP_Y)  # indexed by LDtk's two flip bits
_LAYER_TYPES = ("IntGrid", "Entities", "Tiles", "AutoLayer")


class _LevelEntry(NamedTuple):
    name: str
    record: Record
    position: Point  # in its world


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
        definitions = _Definitions(_without_nulls(fields.child(project, "defs")))
    entry = _choose_level(path, entries, name)
    level, level_path = entry.record, path
    if "layerInstances" not in level and level.get("externalRelPath"):
        with Within(path):
            level_path = os.path.join(os.path.dirname(path), fields.text(level, "externalRelPath"))
        level = _read_json(level_path)

    with Within(level_path), Within("level", entry.name):
        layers = _read_layers(level, definitions)
        # Each layer has its own grid. The level takes the finest, by preference an IntGrid's.
        grids = [(each.kind != "intgrid", each.tile_size[0]) for each in layers if each.ids.size]
        grid = min(grids)[1] if grids else float(_positive(project, "defaultGridSize"))
        width, height = (math.ceil(_positive(level, side) / grid) for side in ("pxWid", "pxHei"))
        check_level_size("it", width, height)
        check_bounds((0, 0, width * grid, height * grid))
        return LevelData(
            source=path,
            name=entry.name,
            size=(width, height),
            tile_size=(grid, grid),
            layers=layers,
            properties={"world_position": entry.position} | _read_properties(level),
        )


def _read_json(path: str) -> Record:
    if "\0" in path:
        raise LevelError(f"{path!r} cannot be read: it is not a file name")
    with open_bytes(path) as file, Within(path):
        try:
            document = json.load(file, parse_float=_finite, parse_constant=_finite)
        except ValueError as error:
            raise ValueError(f"it cannot be read as JSON: {error}") from None
        if not isinstance(document, dict):
            raise ValueError(f"the top level must be an object, not {show(document)}")
    return _without_nulls(document)


def _finite(digits: str) -> float:
    return checks.number("every number", float(digits))


def _without_nulls(record: Record) -> Record:
    """LDtk writes null for a field that has no value, which is the same as leaving it out."""
    return {key: value for key, value in record.items() if value is not None}


def _records(owner: Record, key: str, *, required: bool = False) -> list[Record]:
    return [_without_nulls(each) for each in fields.children(owner, key, required=required)]


def _positive(record: Record, key: str) -> int:
    return fields.whole(record, key, None, 1)


def _read_project(path: str) -> Record:
    project = _read_json(path)
    if "defs" not in project:
        raise LevelError(
            f"{path} is not an LDtk project, since it has no 'defs'; for a level saved "
            "separately, load its project's .ldtk file and pass name="
        )
    return project


def _list_levels(project: Record) -> Iterator[_LevelEntry]:
    # A project without worlds holds its levels and their layout itself.
    for world in _records(project, "worlds") or [project]:
        prefix = "" if world is project else fields.text(world, "identifier") + "/"
        layout = world.get("worldLayout")
        distance = 0.0  # linear layouts save no positions, so their levels go end to end
        for level in _records(world, "levels", required=True):
            with Within("level", level.get("identifier")):
                if layout == "LinearHorizontal":
                    position = distance, 0.0
                    distance += _positive(level, "pxWid")
                elif layout == "LinearVertical":
                    position = 0.0, distance
                    distance += _positive(level, "pxHei")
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


class _Definitions:
    """Finds the definition whose uid is in a field. Each is read once, however often it is used."""

    def __init__(self, definitions: Record) -> None:
        self.entity = _index(definitions, "entities", lambda entity: entity)
        self.values = _index(definitions, "layers", _named_values)
        self.tags = _index(definitions, "tilesets", _tagged_tiles)


def _index(
    definitions: Record, section: str, read: Callable[[Record], Kind]
) -> Callable[[Record, str], Kind]:
    place = f"defs.{section}"
    with Within(place):
        records = _records(definitions, section)
        by_uid = {fields.whole(each, "uid", None, 0, _MAX_ID): each for each in records}

    @cache
    def read_once(uid: int) -> Kind:
        with Within(f"{place}, uid", uid):
            return read(by_uid[uid])

    def find(record: Record, key: str) -> Kind:
        uid = fields.whole(record, key, None, 0, _MAX_ID)
        if uid not in by_uid:
            raise ValueError(f"{key} must be the uid of one of {place}, not {uid}")
        return read_once(uid)

    return find


def _named_values(layer: Record) -> dict[int, TileInfo]:
    # Before 0.8, a value was its place in the list.
    return {
        fields.whole(item, "value", place, 1, _MAX_ID): TileInfo(
            type=fields.text(item, "identifier", "")
        )
        for place, item in enumerate(_records(layer, "intGridValues", required=True), 1)
    }


def _tagged_tiles(tileset: Record) -> dict[int, TileInfo]:
    tiles: dict[int, TileInfo] = {}
    for tag in fields.children(tileset, "enumTags"):
        name = fields.text(tag, "enumValueId")
        for tile in fields.whole_numbers(tag, "tileIds", _MAX_TILE):
            tiles.setdefault(tile + 1, TileInfo()).properties[name] = True
    return tiles


def _read_layers(level: Record, definitions: _Definitions) -> list[LevelLayer]:
    """From the back to the front, which is the reverse of LDtk's order."""
    instances = _records(level, "layerInstances", required=True)[::-1]
    names = [fields.text(instance, "__identifier") for instance in instances]
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"it has {count} layers named {show(name)}")

    # A few bytes can declare a vast empty layer, so the size of the file is no bound.
    cells = 0
    for name, instance in zip(names, instances, strict=True):
        if instance.get("__type") != "Entities":
            with Within("layer", name):
                cells += math.prod(_shape(instance))
    if 4 * cells > MAX_LEVEL_BYTES:
        raise ValueError(
            f"it has {cells:,} cells in its layers; the limit is {MAX_LEVEL_BYTES // 4:,}"
        )

    layers = []
    for name, instance in zip(names, instances, strict=True):
        with Within("layer", name):
            layers.append(_read_layer(name, instance, definitions))
    return layers


def _shape(instance: Record) -> tuple[int, int]:
    width, height = _positive(instance, "__cWid"), _positive(instance, "__cHei")
    check_level_size("it", width, height)
    return height, width


def _read_layer(name: str, instance: Record, definitions: _Definitions) -> LevelLayer:
    kind = fields.choice(instance, "__type", _LAYER_TYPES)
    grid = float(_positive(instance, "__gridSize"))
    x, y = (fields.number(instance, f"__pxTotalOffset{axis}") for axis in "XY")
    layer = LevelLayer(
        name=name,
        own_name=name,
        kind="objects",
        visible=fields.flag(instance, "visible", True),
        origin=(x, y),
        tile_size=(grid, grid),
    )
    if kind == "Entities":
        objects = []
        for index, entity in enumerate(_records(instance, "entityInstances", required=True)):
            with Within("entity", index):
                objects.append(_read_entity(entity, index, layer, definitions))
        return replace(layer, objects=tuple(objects))

    height, width = shape = _shape(instance)
    check_bounds((x, y, width * grid, height * grid))
    if kind == "IntGrid":
        values = definitions.values(instance, "layerDefUid")
        return replace(layer, kind="intgrid", ids=_int_grid(instance, shape), tiles=values)
    key = "gridTiles" if kind == "Tiles" else "autoLayerTiles"
    tiles = fields.children(instance, key, required=True)
    with Within(key):
        ids, flips = _top_tiles(tiles, shape, grid)
    tags = definitions.tags(instance, "__tilesetDefUid") if "__tilesetDefUid" in instance else {}
    return replace(layer, kind="tiles", ids=ids, flips=flips, tiles=tags)


def _int_grid(instance: Record, shape: tuple[int, int]) -> NDArray[np.int32]:
    if "intGridCsv" not in instance and "intGrid" in instance:  # before 0.8: sparse, and from 0
        ids = np.zeros(shape, np.int32)
        for cell in fields.children(instance, "intGrid"):
            index = fields.whole(cell, "coordId", None, 0, ids.size - 1)
            ids.flat[index] = fields.whole(cell, "v", None, 0, _MAX_TILE) + 1
        return ids
    values = fields.whole_numbers(instance, "intGridCsv", _MAX_ID)
    if len(values) != math.prod(shape):
        raise ValueError(
            f"intGridCsv has {len(values):,} values, but its layer is {shape[1]}x{shape[0]}"
        )
    return np.array(values, np.int32).reshape(shape)


def _top_tiles(
    tiles: list[Record], shape: tuple[int, int], grid: float
) -> tuple[NDArray[np.int32], NDArray[np.uint8] | None]:
    """The id and flip of the topmost tile in each cell. LDtk lists stacked tiles from below."""
    ids, flips = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
    for tile in tiles:
        # Auto-layer rules can move a tile off the grid, or past the edge of the level.
        x, y = (math.floor(pixels / grid + 0.5) for pixels in fields.point(tile, "px"))
        if 0 <= y < shape[0] and 0 <= x < shape[1]:
            ids[y, x] = fields.whole(tile, "t", None, 0, _MAX_TILE) + 1
            flips[y, x] = _FLIPS[fields.whole(tile, "f", None, 0, 3)]
    return ids, flips if flips.any() else None


def _read_entity(
    entity: Record, index: int, layer: LevelLayer, definitions: _Definitions
) -> LevelObject:
    if "width" in entity:
        sized, pivot = entity, fields.point(entity, "__pivot")
    else:  # before 0.8, its definition gave the size and the pivot
        sized = definitions.entity(entity, "defUid")
        pivot = fields.number(sized, "pivotX"), fields.number(sized, "pivotY")
    width, height = float(fields.whole(sized, "width")), float(fields.whole(sized, "height"))
    x, y = fields.point(entity, "px")
    left, top = layer.origin[0] + x - pivot[0] * width, layer.origin[1] + y - pivot[1] * height
    check_bounds((left, top, width, height))
    identifier = fields.text(entity, "__identifier")
    return LevelObject(
        id=fields.text(entity, "iid", f"{layer.name}/{index}"),
        name=identifier,
        type=identifier,
        layer=layer.name,
        rect=(left, top, width, height),
        properties=_read_properties(entity),
    )


def _read_properties(owner: Record) -> Properties:
    """The custom fields of a level or an entity."""
    properties = {}
    for field in fields.children(owner, "fieldInstances"):
        name, value = fields.text(field, "__identifier"), field.get("__value")
        with Within("field", name):
            if isinstance(value, list):
                properties[name] = [_field_value(item) for item in value]
            else:
                properties[name] = _field_value(value)
    return properties


def _field_value(value: Any) -> Any:
    """A plain value, a point as its cell, or the flat record of a tile or of a reference."""
    parts = value if isinstance(value, dict) else {"": value}
    if any(isinstance(part, list | dict) for part in parts.values()):
        raise ValueError(f"it must be a value with none nested in it, not {show(value)}")
    if parts.keys() == {"cx", "cy"}:
        return tuple(fields.whole(parts, key, None, -MAX_COORDINATE) for key in ("cx", "cy"))
    return value
