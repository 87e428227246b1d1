"""LDtk projects, from version 0.6: https://ldtk.io/json"""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE, MAX_LEVEL_BYTES
from fastmove._base.types import Point
from fastmove.levels.errors import LevelError, check_level_size, check_reach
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
_FLIPS = (0, FLIP_X, FLIP_Y, FLIP_X | FLIP_Y)  # by LDtk's own two bits


def level_names(path: str) -> list[str]:
    """A project's levels in order, each as "World/Level" if the project has worlds."""
    return [entry.name for entry in _entries(_read_project(path))]


def read_ldtk(path: str, name: str | None) -> LevelData:
    """The level called `name`, or the first, with its own top left at (0, 0)."""
    project = _read_project(path)
    entry = _choose(path, list(_entries(project)), name)
    level = entry.level
    if level["layerInstances"].value is None and level["externalRelPath"].value:
        level = _read_json(os.path.join(os.path.dirname(path), level["externalRelPath"].text()))

    instances = level["layerInstances"].items()[::-1]  # LDtk lists them from the front
    _check_layers(level, instances)
    definitions = _Definitions(project["defs"])
    layers = [_layer(instance, definitions) for instance in instances]

    # Each layer has its own grid. The level takes the finest, by preference an IntGrid's.
    grids = [(layer.kind != "intgrid", layer.tile_size[0]) for layer in layers if layer.ids.size]
    grid = min(grids)[1] if grids else float(project["defaultGridSize"].integer(1))
    width, height = (math.ceil(level[side].integer(1) / grid) for side in ("pxWid", "pxHei"))
    check_level_size(str(level), width, height)
    check_reach(str(level), (0, 0, width * grid, height * grid))
    return LevelData(
        source=path,
        name=entry.name,
        size=(width, height),
        tile_size=(grid, grid),
        layers=layers,
        properties={"world_position": entry.position} | _fields(level),
    )


@dataclass(slots=True)
class _Node:
    """A JSON value that knows its place, to name it when it is not what it should be."""

    value: Any
    file: str
    place: str = ""

    def __str__(self) -> str:
        return f"{self.file}: {self.place.removeprefix('.') or 'the top level'}"

    def __getitem__(self, key: str) -> "_Node":
        return self.get(key, None)

    def get(self, key: str, default: Any) -> "_Node":
        value = self.of(dict, "an object").get(key)
        return _Node(default if value is None else value, self.file, f"{self.place}.{key}")

    def refuse(self, expected: str) -> NoReturn:
        if self.value is None:
            raise LevelError(f"{self} is missing; it must be {expected}")
        raise LevelError(f"{self} must be {expected}, not {show(self.value)}")

    def of(self, kind: type[Kind], expected: str) -> Kind:
        return self.value if type(self.value) is kind else self.refuse(expected)

    def text(self) -> str:
        return self.of(str, "text")

    def items(self) -> list["_Node"]:
        values = enumerate(self.of(list, "a list"))
        return [_Node(value, self.file, f"{self.place}[{index}]") for index, value in values]

    def integer(self, low: int, high: int = MAX_COORDINATE) -> int:
        if type(self.value) is not int or not low <= self.value <= high:
            self.refuse(f"a whole number from {low:,} to {high:,}")
        return self.value

    def number(self) -> float:
        if type(self.value) not in (int, float) or not abs(self.value) <= MAX_COORDINATE:
            self.refuse(f"a number within {MAX_COORDINATE:,} of zero")
        return float(self.value)

    def point(self) -> Point:
        if len(pair := self.items()) != 2:
            self.refuse("[x, y]")
        return pair[0].number(), pair[1].number()


def _read_json(path: str) -> _Node:
    try:
        with open_bytes(path) as file:
            return _Node(json.load(file, parse_float=_finite, parse_constant=_finite), path)
    except LevelError:
        raise
    except RecursionError:
        raise LevelError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise LevelError(f"{path} cannot be read as JSON: {error}") from None


def _finite(digits: str) -> float:
    return checks.number("every number", float(digits))


def _read_project(path: str) -> _Node:
    project = _read_json(path)
    if project["defs"].value is None:
        raise LevelError(
            f"{path} is not an LDtk project, since it has no 'defs'; for a level saved "
            "separately, load its project's .ldtk file and pass name="
        )
    return project


class _Entry(NamedTuple):
    name: str
    level: _Node
    position: Point  # in its world


def _entries(project: _Node) -> Iterator[_Entry]:
    # A project without worlds is laid out as one itself.
    for world in project.get("worlds", []).items() or [project]:
        prefix = "" if world is project else world["identifier"].text() + "/"
        layout = world["worldLayout"].value
        distance = 0.0  # linear layouts save no positions, so their levels go end to end
        for level in world["levels"].items():
            if layout == "LinearHorizontal":
                position = distance, 0.0
                distance += level["pxWid"].integer(1)
            elif layout == "LinearVertical":
                position = 0.0, distance
                distance += level["pxHei"].integer(1)
            else:
                position = level["worldX"].number(), level["worldY"].number()
            yield _Entry(prefix + level["identifier"].text(), level, position)


def _choose(path: str, entries: list[_Entry], name: str | None) -> _Entry:
    if not entries:
        raise LevelError(f"{path} has no levels")
    if name is None:
        return entries[0]
    found = [entry for entry in entries if name in (entry.name, entry.level["identifier"].value)]
    if len(found) != 1:
        choices = ", ".join(repr(entry.name) for entry in found or entries)
        problem = "several levels" if found else "no level"
        raise LevelError(f"{path} has {problem} named {name!r}; pass one of {choices}")
    return found[0]


class _Definitions:
    """Finds what a uid refers to. Each definition is read once, however many layers share it."""

    def __init__(self, definitions: _Node) -> None:
        self.entity = _index(definitions.get("entities", []), lambda entity: entity)
        self.values = _index(definitions.get("layers", []), _named_values)
        self.tags = _index(definitions.get("tilesets", []), _tagged_tiles)


def _index(definitions: _Node, read: Callable[[_Node], Kind]) -> Callable[[_Node], Kind]:
    by_uid = {item["uid"].integer(0, _MAX_ID): item for item in definitions.items()}
    read_once = cache(lambda uid: read(by_uid[uid]))

    def find(reference: _Node) -> Kind:
        if reference.integer(0, _MAX_ID) not in by_uid:
            reference.refuse(f"the uid of one of {definitions.place.removeprefix('.')}")
        return read_once(reference.value)

    return find


def _named_values(layer: _Node) -> dict[int, TileInfo]:
    # Before 0.8, a value was its place in the list.
    return {
        item.get("value", place).integer(1, _MAX_ID): TileInfo(
            type=item.get("identifier", "").text()
        )
        for place, item in enumerate(layer["intGridValues"].items(), 1)
    }


def _tagged_tiles(tileset: _Node) -> dict[int, TileInfo]:
    tiles: dict[int, TileInfo] = {}
    for tag in tileset.get("enumTags", []).items():
        name = tag["enumValueId"].text()
        for tile in tag["tileIds"].items():
            tiles.setdefault(_tile_id(tile), TileInfo()).properties[name] = True
    return tiles


def _tile_id(tile: _Node) -> int:
    return tile.integer(0, _MAX_ID - 1) + 1  # LDtk's start at 0, which here is empty


def _check_layers(level: _Node, instances: list[_Node]) -> None:
    for name, count in Counter(item["__identifier"].text() for item in instances).items():
        if count > 1:
            raise LevelError(f"{level} has {count} layers named {show(name)}")
    # A few bytes can declare a vast empty layer, so the size of the file is no bound.
    cells = sum(math.prod(_shape(item)) for item in instances if item["__type"].value != "Entities")
    if 4 * cells > MAX_LEVEL_BYTES:
        raise LevelError(
            f"{level} has {cells:,} cells in its layers; the limit is {MAX_LEVEL_BYTES // 4:,}"
        )


def _shape(instance: _Node) -> tuple[int, int]:
    width, height = instance["__cWid"].integer(1), instance["__cHei"].integer(1)
    check_level_size(str(instance), width, height)
    return height, width


def _layer(instance: _Node, definitions: _Definitions) -> LevelLayer:
    name = instance["__identifier"].text()
    grid = float(instance["__gridSize"].integer(1))
    layer = LevelLayer(
        name=name,
        own_name=name,
        kind="objects",
        visible=instance.get("visible", True).of(bool, "true or false"),
        origin=(instance["__pxTotalOffsetX"].number(), instance["__pxTotalOffsetY"].number()),
        tile_size=(grid, grid),
    )
    if instance["__type"].value != "Entities":
        height, width = _shape(instance)
        check_reach(str(instance), (*layer.origin, width * grid, height * grid))
    match instance["__type"].value:
        case "Entities":
            entities = enumerate(instance["entityInstances"].items())
            objects = (_entity(entity, index, layer, definitions) for index, entity in entities)
            return replace(layer, objects=tuple(objects))
        case "IntGrid":
            values = definitions.values(instance["layerDefUid"])
            return replace(layer, kind="intgrid", ids=_int_grid(instance), tiles=values)
        case "Tiles" | "AutoLayer" as kind:
            tiles = instance["gridTiles" if kind == "Tiles" else "autoLayerTiles"]
            ids, flips = _top_tiles(tiles, _shape(instance), grid)
            tileset = instance["__tilesetDefUid"]
            tags = {} if tileset.value is None else definitions.tags(tileset)
            return replace(layer, kind="tiles", ids=ids, flips=flips, tiles=tags)
        case _:
            instance["__type"].refuse("'IntGrid', 'Entities', 'Tiles' or 'AutoLayer'")


def _int_grid(instance: _Node) -> NDArray[np.int32]:
    height, width = _shape(instance)
    dense, sparse = instance["intGridCsv"], instance["intGrid"]
    if dense.value is None and sparse.value is not None:  # before 0.8, when values began at 0
        ids = np.zeros((height, width), np.int32)
        for cell in sparse.items():
            ids.flat[cell["coordId"].integer(0, ids.size - 1)] = _tile_id(cell["v"])
        return ids
    values = dense.of(list, "a list")
    if len(values) != width * height:
        raise LevelError(f"{dense} has {len(values):,} values, but its layer is {width}x{height}")
    for index, value in enumerate(values):
        if type(value) is not int or not 0 <= value <= _MAX_ID:
            _Node(value, dense.file, f"{dense.place}[{index}]").integer(0, _MAX_ID)  # raises
    return np.array(values, np.int32).reshape(height, width)


def _top_tiles(
    tiles: _Node, shape: tuple[int, int], grid: float
) -> tuple[NDArray[np.int32], NDArray[np.uint8] | None]:
    ids, flips = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
    for tile in tiles.items():  # from the bottom of each stack
        # Rules can nudge a tile off the grid, or stamp it past the edge of the level.
        x, y = (math.floor(pixels / grid + 0.5) for pixels in tile["px"].point())
        if 0 <= y < shape[0] and 0 <= x < shape[1]:
            ids[y, x] = _tile_id(tile["t"])
            flips[y, x] = _FLIPS[tile["f"].integer(0, 3)]
    return ids, flips if flips.any() else None


def _entity(entity: _Node, index: int, layer: LevelLayer, definitions: _Definitions) -> LevelObject:
    if entity["width"].value is None:  # before 0.8, its definition gave the size and the pivot
        sized = definitions.entity(entity["defUid"])
        pivot = sized["pivotX"].number(), sized["pivotY"].number()
    else:
        sized, pivot = entity, entity["__pivot"].point()
    width, height = float(sized["width"].integer(0)), float(sized["height"].integer(0))
    x, y = entity["px"].point()
    left, top = layer.origin[0] + x - pivot[0] * width, layer.origin[1] + y - pivot[1] * height
    check_reach(str(entity), (left, top, width, height))
    identifier = entity["__identifier"].text()
    return LevelObject(
        id=entity.get("iid", f"{layer.name}/{index}").text(),
        name=identifier,
        type=identifier,
        layer=layer.name,
        rect=(left, top, width, height),
        properties=_fields(entity),
    )


def _fields(owner: _Node) -> Properties:
    fields = owner.get("fieldInstances", []).items()
    return {field["__identifier"].text(): _field_value(field["__value"]) for field in fields}


def _field_value(node: _Node) -> Any:
    if isinstance(node.value, list):
        return [_single_value(item) for item in node.items()]
    return _single_value(node)


def _single_value(node: _Node) -> Any:
    """A plain value, a point as its cell, or the flat record of a tile or of a reference."""
    parts = node.value if isinstance(node.value, dict) else {"": node.value}
    if any(isinstance(part, list | dict) for part in parts.values()):
        node.refuse("a value with none nested in it")
    if parts.keys() == {"cx", "cy"}:
        return node["cx"].integer(-MAX_COORDINATE), node["cy"].integer(-MAX_COORDINATE)
    return node.value
