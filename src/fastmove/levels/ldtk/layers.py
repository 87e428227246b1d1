"""Reads the layers of an LDtk level: IntGrids, tiles, entities and the background."""

import math
import os
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE, MAX_LEVEL_BYTES
from fastmove.levels import fields
from fastmove.levels.colors import Rgba, parsed_color
from fastmove.levels.errors import Within, check_bounds, check_level_size
from fastmove.levels.fields import Record
from fastmove.levels.ldtk.definitions import Definitions, Tileset
from fastmove.levels.ldtk.entity_art import EntityArt
from fastmove.levels.ldtk.records import MAX_ID, MAX_TILE, positive, read_properties, records
from fastmove.levels.model import FLIP_X, FLIP_Y, LayerImage, LevelLayer, LevelObject, PlacedTile

_FLIPS = {0: 0, 1: FLIP_X, 2: FLIP_Y, 3: FLIP_X | FLIP_Y}  # by LDtk's two flip bits
_LAYER_TYPES = ("IntGrid", "Entities", "Tiles", "AutoLayer")
_BACKGROUND = "Background image"  # LDtk allows no space in the name of a layer of its own


def read_background(level: Record, project: Record) -> Rgba | None:
    """The colour behind a level: its own, or else its project's default."""
    return parsed_color(level.get("__bgColor", project.get("defaultLevelBgColor")))


def read_layers(level: Record, definitions: Definitions) -> list[LevelLayer]:
    """From the back to the front, which is the reverse of LDtk's order."""
    instances = records(level, "layerInstances", required=True)[::-1]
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

    layers, art = [], EntityArt(definitions)
    if level.get("bgRelPath") and "__bgPos" in level:  # which is null if LDtk lacked the image
        with Within("background"):
            layers.append(_background_layer(level, definitions.folder))
    for name, instance in zip(names, instances, strict=True):
        with Within("layer", name):
            layers.append(_read_layer(name, instance, definitions, art))
    return layers


def _background_layer(level: Record, folder: str) -> LevelLayer:
    place = fields.child(level, "__bgPos")
    crop = place.get("cropRect")
    if not isinstance(crop, list) or len(crop) != 4:
        raise ValueError(f"cropRect must be [x, y, width, height], not {show(crop)}")
    x, y, width, height = (fields.number({"cropRect": each}, "cropRect", None, 0) for each in crop)
    (left, top), scale = fields.point(place, "topLeftPx"), fields.point(place, "scale")
    if min(scale) <= 0:
        raise ValueError(f"scale must be above 0, not {show(place['scale'])}")
    repeats = level.get("bgPos") == "Repeat"
    if repeats:  # one copy is aligned with the level at the pivot
        left = (positive(level, "pxWid") - width) * fields.number(level, "bgPivotX", 0.5)
        top = (positive(level, "pxHei") - height) * fields.number(level, "bgPivotY", 0.5)
    # A source is whole pixels, so it takes in those that the crop cuts through.
    column, row = math.floor(x), math.floor(y)
    right, bottom = (math.ceil(round(edge, 3)) for edge in (x + width, y + height))
    image = LayerImage(
        path=os.path.abspath(os.path.join(folder, fields.text(level, "bgRelPath"))),
        source=(column, row, right - column, bottom - row),
        scale=(1.0, 1.0) if repeats else scale,
        repeats=(repeats, repeats),
    )
    origin = left - (x - column) * scale[0], top - (y - row) * scale[1]
    return LevelLayer(
        name=_BACKGROUND, own_name=_BACKGROUND, kind="image", origin=origin, image=image
    )


def _shape(instance: Record) -> tuple[int, int]:
    width, height = positive(instance, "__cWid"), positive(instance, "__cHei")
    check_level_size("it", width, height)
    return height, width


def _read_layer(
    name: str, instance: Record, definitions: Definitions, art: EntityArt
) -> LevelLayer:
    kind = fields.choice(instance, "__type", _LAYER_TYPES)
    grid = float(positive(instance, "__gridSize"))
    x, y = (fields.number(instance, f"__pxTotalOffset{axis}") for axis in "XY")
    layer = LevelLayer(
        name=name,
        own_name=name,
        kind="objects",
        visible=fields.flag(instance, "visible", True),
        opacity=fields.number(instance, "__opacity", 1, 0, 1),
        origin=(x, y),
        tile_size=(grid, grid),
    )
    if "layerDefUid" in instance:
        layer = replace(layer, parallax=definitions.parallax(instance, "layerDefUid"))
    if kind == "Entities":
        objects, pictures = [], []
        for index, entity in enumerate(records(instance, "entityInstances", required=True)):
            with Within("entity", index):
                objects.append(_read_entity(entity, index, layer, definitions))
                pictures += art.pictures(entity, objects[-1].rect)
        sheets = art.sheets(pictures)
        return replace(layer, objects=tuple(objects), pictures=tuple(pictures), sheets=sheets)

    height, width = shape = _shape(instance)
    check_bounds((x, y, width * grid, height * grid))
    if kind == "IntGrid":
        values = definitions.values(instance, "layerDefUid")
        layer = replace(layer, kind="intgrid", ids=_int_grid(instance, shape), tiles=values)
    else:
        layer = replace(layer, kind="tiles")
    return _with_tiles(layer, instance, definitions)


def _int_grid(instance: Record, shape: tuple[int, int]) -> NDArray[np.int32]:
    if "intGridCsv" not in instance and "intGrid" in instance:  # before 0.8: sparse, and from 0
        ids = np.zeros(shape, np.int32)
        for cell in fields.children(instance, "intGrid"):
            index = fields.whole(cell, "coordId", None, 0, ids.size - 1)
            ids.flat[index] = fields.whole(cell, "v", None, 0, MAX_TILE) + 1
        return ids
    values = fields.whole_numbers(instance, "intGridCsv", MAX_ID)
    if len(values) != math.prod(shape):
        raise ValueError(
            f"intGridCsv has {len(values):,} values, but its layer is {shape[1]}x{shape[0]}"
        )
    return np.array(values, np.int32).reshape(shape)


def _with_tiles(layer: LevelLayer, instance: Record, definitions: Definitions) -> LevelLayer:
    """The layer with its tiles. Those of an IntGrid are only art, and leave its values alone."""
    by_hand = instance["__type"] == "Tiles"
    key = "gridTiles" if by_hand else "autoLayerTiles"
    tiles = fields.children(instance, key, required=layer.kind == "tiles")
    with Within(key):
        placed = _placed_tiles(tiles)
    tags, sheet = (
        definitions.tileset(instance, "__tilesetDefUid")
        if "__tilesetDefUid" in instance and (placed or layer.kind == "tiles")
        else Tileset({}, None)
    )
    if layer.kind == "tiles":
        ids, flips = _top_tiles(placed, _shape(instance), layer.tile_size[0])
        layer = replace(layer, ids=ids, flips=flips, tiles=tags)
    if sheet and by_hand and (spare := layer.tile_size[0] - sheet.size[0]):
        x, y = definitions.pivot(instance, "layerDefUid")  # aligns a tile of another size
        sheet = sheet._replace(offset=(spare * x, spare * y))
    return replace(layer, placed=placed, sheets=(sheet,) if sheet else ())


def _placed_tiles(tiles: list[Record]) -> tuple[PlacedTile, ...]:
    try:
        return _plain_tiles(tiles)
    except (KeyError, TypeError, ValueError, OverflowError):  # find the tile, and name its fault
        return tuple(map(_checked_tile, tiles))


def _plain_tiles(tiles: list[Record]) -> tuple[PlacedTile, ...]:
    """Tiles as the editor writes them, checked a column at a time since there are thousands."""
    if not tiles:
        return ()
    xs, ys = zip(*[tile["px"] for tile in tiles], strict=True)
    ids = [tile["t"] + 1 for tile in tiles]
    flips = [_FLIPS[tile["f"]] for tile in tiles]
    opacities = [tile.get("a", 1) for tile in tiles]
    if not (
        {*map(type, xs), *map(type, ys), *map(type, ids)} == {int}
        and all(-MAX_COORDINATE <= each <= MAX_COORDINATE for each in {*xs, *ys})
        and all(1 <= id <= MAX_ID for id in set(ids))
        and all(0 <= opacity <= 1 for opacity in set(opacities))
    ):
        raise ValueError
    return tuple(map(PlacedTile._make, zip(ids, xs, ys, flips, opacities, strict=True)))


def _checked_tile(tile: Record) -> PlacedTile:
    id = fields.whole(tile, "t", None, 0, MAX_TILE) + 1
    flip = _FLIPS[fields.whole(tile, "f", None, 0, 3)]
    return PlacedTile(id, *fields.point(tile, "px"), flip, fields.number(tile, "a", 1, 0, 1))


def _top_tiles(
    placed: tuple[PlacedTile, ...], shape: tuple[int, int], grid: float
) -> tuple[NDArray[np.int32], NDArray[np.uint8] | None]:
    """The id and flip of the topmost tile in each cell. LDtk lists stacked tiles from below."""
    ids, flips = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
    for id, left, top, flip, _ in placed:
        # Auto-layer rules can move a tile off the grid, or past the edge of the level.
        x, y = math.floor(left / grid + 0.5), math.floor(top / grid + 0.5)
        if 0 <= y < shape[0] and 0 <= x < shape[1]:
            ids[y, x], flips[y, x] = id, flip
    return ids, flips if flips.any() else None


def _read_entity(
    entity: Record, index: int, layer: LevelLayer, definitions: Definitions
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
        properties=read_properties(entity),
    )
