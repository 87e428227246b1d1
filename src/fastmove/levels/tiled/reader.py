"""A whole map."""

import os
from functools import partial

from fastmove._base.checks import show
from fastmove._base.limits import MAX_CELLS, MAX_COORDINATE
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.fields import Record, Within
from fastmove.levels.model import LevelData, LevelLayer
from fastmove.levels.tiled import tile_data
from fastmove.levels.tiled.documents import Budget, Documents
from fastmove.levels.tiled.layers import Layer, flatten, unique_names
from fastmove.levels.tiled.objects import ObjectReader
from fastmove.levels.tiled.properties import read_properties
from fastmove.levels.tiled.tile_data import Area, Chunk
from fastmove.levels.tiled.tilesets import Catalog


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
    catalog = Catalog(level, path, documents, tile_size)
    objects = ObjectReader(documents, path, catalog.find_tile)
    found = flatten(level, documents.entries)
    named = dict(zip(unique_names(found), found, strict=True))
    area, plans = _survey(level, named)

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
                tiles=catalog.infos,
            )
            if name in plans:
                bounds, chunks = plans[name]
                # Early versions could move a layer by whole tiles.
                x, y = (fields.whole(layer.record, axis, 0, -MAX_COORDINATE) for axis in "xy")
                moved = bounds._replace(x=bounds.x + x, y=bounds.y + y)
                origin = _corner(moved, tile_size, layer.offset)
                ids, flips = tile_data.read_cells(layer.record, chunks, bounds)
                catalog.check(ids)
                layers.append(make_layer(kind="tiles", origin=origin, ids=ids, flips=flips))
            else:
                fields.check_reach((*layer.offset, 0, 0))
                placed = objects.read_all(layer.record, name, layer.offset)
                layers.append(make_layer(kind="objects", origin=layer.offset, objects=placed))

    return LevelData(
        source=path,
        name=os.path.splitext(os.path.basename(path))[0],
        size=(area.width, area.height),
        tile_size=tile_size,
        origin=_corner(area, tile_size, (0.0, 0.0)),
        layers=layers,
        tiles=catalog.infos,
        properties=read_properties(level),
    )


def _survey(
    level: Record, layers: dict[str, Layer]
) -> tuple[Area, dict[str, tuple[Area, list[Chunk]]]]:
    """The level's area, and each tile layer's bounds and chunks, checked before any is decoded."""
    infinite = fields.flag(level, "infinite", False)
    chunked = {}
    for name, layer in layers.items():
        if layer.record["type"] == "tilelayer":
            with Within("layer", name):
                chunked[name] = tile_data.find_chunks(layer.record, infinite)
    infinite |= any("chunks" in layers[name].record for name in chunked)

    areas = [chunk.area for chunks in chunked.values() for chunk in chunks]
    area = tile_data.enclosing(areas) if infinite and areas else tile_data.area_of(level)
    budget, plans = Budget(MAX_CELLS, "cells in all its layers"), {}
    for name, chunks in chunked.items():
        bounds = area if infinite else chunks[0].area
        budget.spend(max(bounds.size, sum(chunk.area.size for chunk in chunks)))  # they may overlap
        plans[name] = bounds, chunks
    return area, plans


def _corner(area: Area, tile_size: Point, offset: Point) -> Point:
    """The top left of an area in the world, within which all of it must lie."""
    x, y = offset[0] + area.x * tile_size[0], offset[1] + area.y * tile_size[1]
    fields.check_reach((x, y, area.width * tile_size[0], area.height * tile_size[1]))
    return x, y
