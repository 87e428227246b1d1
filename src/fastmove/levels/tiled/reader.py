"""Reads a Tiled map into a `LevelData`."""

import os
from functools import partial

from fastmove._base.checks import show
from fastmove._base.limits import MAX_CELLS, MAX_COORDINATE
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import LevelData, LevelLayer
from fastmove.levels.tiled import tile_data
from fastmove.levels.tiled.documents import Budget, Documents
from fastmove.levels.tiled.layers import Layer, flatten, unique_names
from fastmove.levels.tiled.objects import ObjectReader
from fastmove.levels.tiled.properties import read_properties
from fastmove.levels.tiled.tile_data import CellRect, Chunk
from fastmove.levels.tiled.tilesets import TilesetTable


def read_tiled(path: str) -> LevelData:
    """An orthogonal map, with the tilesets and templates that it refers to."""
    documents = Documents()
    level = documents.read(path, "map")
    with Within(path):
        return _read_level(level, path, documents)


def _read_level(level: Record, path: str, documents: Documents) -> LevelData:
    orientation = fields.text(level, "orientation")
    if orientation != "orthogonal":
        raise ValueError(f"its orientation is {show(orientation)}; only orthogonal maps are read")
    tile_size = (
        fields.number(level, "tilewidth", None, 1),
        fields.number(level, "tileheight", None, 1),
    )
    tilesets = TilesetTable(level, path, documents, tile_size)
    objects = ObjectReader(documents, path, tilesets.find_tile)
    found = flatten(level, documents.entries)
    named = dict(zip(unique_names(found), found, strict=True))
    rect, plans = _plan_tile_layers(level, named)

    layers = []
    for name, layer in named.items():
        with Within("layer", name):
            make_layer = partial(
                LevelLayer,
                name=name,
                own_name=layer.path[-1],
                type=fields.text(layer.record, "class", ""),
                properties=layer.properties,
                visible=layer.visible,
                tile_size=tile_size,
                tiles=tilesets.infos,
            )
            if name in plans:
                bounds, chunks = plans[name]
                # Early versions could move a layer by whole tiles.
                x, y = (fields.whole(layer.record, axis, 0, -MAX_COORDINATE) for axis in "xy")
                moved = bounds._replace(x=bounds.x + x, y=bounds.y + y)
                origin = _world_origin(moved, tile_size, layer.offset)
                ids, flips = tile_data.decode_layer(layer.record, chunks, bounds)
                tilesets.check_ids(ids)
                layers.append(make_layer(kind="tiles", origin=origin, ids=ids, flips=flips))
            else:
                check_bounds((*layer.offset, 0, 0))
                placed = objects.read_all(layer.record, name, layer.offset)
                layers.append(make_layer(kind="objects", origin=layer.offset, objects=placed))

    return LevelData(
        source=path,
        name=os.path.splitext(os.path.basename(path))[0],
        size=(rect.width, rect.height),
        tile_size=tile_size,
        origin=_world_origin(rect, tile_size, (0.0, 0.0)),
        layers=layers,
        tiles=tilesets.infos,
        properties=read_properties(level),
    )


def _plan_tile_layers(
    level: Record, layers: dict[str, Layer]
) -> tuple[CellRect, dict[str, tuple[CellRect, list[Chunk]]]]:
    """The level's area, and each tile layer's bounds and chunks, checked before any is decoded."""
    infinite = fields.flag(level, "infinite", False)
    chunked = {}
    for name, layer in layers.items():
        if layer.record["type"] == "tilelayer":
            with Within("layer", name):
                chunked[name] = tile_data.find_chunks(layer.record, infinite)
    infinite |= any("chunks" in layers[name].record for name in chunked)

    rects = [chunk.rect for chunks in chunked.values() for chunk in chunks]
    rect = tile_data.enclosing(rects) if infinite and rects else tile_data.rect_of(level)
    budget, plans = Budget(MAX_CELLS, "cells in all its layers"), {}
    for name, chunks in chunked.items():
        bounds = rect if infinite else chunks[0].rect
        budget.spend(max(bounds.size, sum(chunk.rect.size for chunk in chunks)))  # they may overlap
        plans[name] = bounds, chunks
    return rect, plans


def _world_origin(rect: CellRect, tile_size: Point, offset: Point) -> Point:
    """The world position of a rect's top left. All of the rect must be within the limits."""
    x, y = offset[0] + rect.x * tile_size[0], offset[1] + rect.y * tile_size[1]
    check_bounds((x, y, rect.width * tile_size[0], rect.height * tile_size[1]))
    return x, y
