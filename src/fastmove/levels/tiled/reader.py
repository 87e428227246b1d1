"""Reads a Tiled map into a `LevelData`."""

import math
import os
from dataclasses import replace
from typing import Any

import numpy as np

from fastmove._base.limits import MAX_CELLS, MAX_COORDINATE
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.colors import parsed_color
from fastmove.levels.errors import Within, check_bounds
from fastmove.levels.fields import Record
from fastmove.levels.model import LayerImage, LevelData, LevelLayer
from fastmove.levels.tiled import layout, tile_data
from fastmove.levels.tiled.classes import Classes
from fastmove.levels.tiled.documents import Budget, Documents, referenced_path
from fastmove.levels.tiled.layers import Layer, flatten, unique_names
from fastmove.levels.tiled.objects import ObjectReader, top_id
from fastmove.levels.tiled.tile_data import CellRect, Chunk
from fastmove.levels.tiled.tileset_table import TilesetTable
from fastmove.levels.tiled.tilesets import transparent_color

_CHUNK_SIDE = 16  # cells; an infinite map grows by such squares in the editor


def read_tiled(path: str, documents: Documents | None = None) -> LevelData:
    """A map, with the tilesets and templates that it refers to. Maps may share `documents`."""
    documents = documents or Documents()
    level = documents.read(path, "map")
    with Within(path):
        return _read_level(level, path, documents)


def _read_level(record: Record, path: str, documents: Documents) -> LevelData:
    level = layout.empty_level(record, path, os.path.splitext(os.path.basename(path))[0])
    classes = Classes(path, documents)
    found = flatten(record, classes, documents.entries)
    named = dict(zip(unique_names(found), found, strict=True))
    rect, plans = _plan_tile_layers(record, named)

    contents: dict[str, dict[str, Any]] = {}  # by name, the fields of each kind of LevelLayer
    top = 0
    for name, layer in named.items():
        with Within("layer", name):
            if name in plans:
                contents[name] = _read_cells(level, layer, *plans[name])
                top = max(top, int(contents[name]["ids"].max()))
            else:
                top = max(top, top_id(layer.record))

    tilesets = TilesetTable(record, level, documents, classes, top)
    objects = ObjectReader(documents, classes, path, tilesets.find_tile, level.isometric)
    for name, layer in named.items():
        with Within("layer", name):
            if name in plans:
                contents[name]["flaw"] = tilesets.check_ids(contents[name]["ids"])
            else:
                origin = layout.world_offset(level, layer.offset)
                check_bounds((*origin, 0, 0))
                if layer.record["type"] == "imagelayer":
                    contents[name] = {"kind": "image", "image": _read_image(layer.record, path)}
                else:
                    group = objects.read_all(layer.record, name, origin)
                    contents[name] = group._asdict() | {"kind": "objects"}
                contents[name]["origin"] = origin

    sheets = tuple(tilesets.sheets)  # templates may have added to them
    layers = [
        LevelLayer(
            name=name,
            own_name=layer.path[-1],
            type=fields.text(layer.record, "class", ""),
            properties=layer.properties,
            visible=layer.visible,
            opacity=layer.opacity,
            tint=layer.tint,
            parallax=layer.parallax,
            animations=tilesets.animations,
            tile_size=level.tile_size,
            tiles=tilesets.infos,
            sheets=sheets,
            **contents[name],
        )
        for name, layer in named.items()
    ]
    drawn = rect
    if fields.flag(record, "infinite", False):
        if not level.hex:
            rect = _extended_to_objects(rect, layers, level.tile_size)
        drawn = _painted_chunks(drawn, layers) or rect
    defaults = classes.defaults(fields.text(record, "class", ""), "map")
    has_classes = _has_class_defaults(record) and any(info.type for info in tilesets.infos.values())
    level = replace(
        layout.with_cells(level, rect),
        layers=layers,
        tiles=tilesets.infos,
        properties=defaults | classes.properties(record),
        background=parsed_color(record.get("backgroundcolor")),
        drawn_cells=layout.with_cells(level, drawn).screen_rect,
        margins=layout.offset_margins([named[name].offset for name in plans]),
        lacks_project=has_classes and classes.project is None,
    )
    check_bounds(level.rect)
    return level


def _read_cells(
    level: LevelData, layer: Layer, bounds: CellRect, chunks: list[Chunk]
) -> dict[str, Any]:
    # Early versions could move a layer by whole tiles.
    column, row = (fields.whole(layer.record, axis, 0, -MAX_COORDINATE) for axis in "xy")
    left, top = layout.cell_origin(level, bounds.x + column, bounds.y + row)
    x, y = layout.world_offset(level, layer.offset)
    origin = left + x, top + y
    check_bounds((*origin, bounds.width * level.tile_size[0], bounds.height * level.tile_size[1]))
    gids = tile_data.decode_layer(layer.record, chunks, bounds)
    turns = tile_data.take_rotations(gids) if level.hex else ()
    ids, flips = tile_data.split_flips(gids)
    return {"kind": "tiles", "origin": origin, "ids": ids, "flips": flips, "turns": turns}


def _read_image(layer: Record, path: str) -> LayerImage | None:
    if not layer.get("image"):
        return None
    width, height = fields.whole(layer, "imagewidth", 0), fields.whole(layer, "imageheight", 0)
    return LayerImage(
        path=referenced_path(layer, "image", path),
        source=(0, 0, width, height) if width and height else None,
        repeats=(fields.flag(layer, "repeatx", False), fields.flag(layer, "repeaty", False)),
        transparent=transparent_color(layer),
    )


def _painted_chunks(cells: CellRect, layers: list[LevelLayer]) -> CellRect | None:
    """The editor's bounds of an infinite map whose tile layers span `cells`, if it has tiles."""
    painted = np.zeros((cells.height, cells.width), bool)
    for layer in layers:
        if layer.kind == "tiles":
            painted |= layer.ids != 0
    if not painted.any():
        return None
    (left, right), (top, bottom) = (
        ((np.flatnonzero(painted.any(axis))[[0, -1]] + first) // _CHUNK_SIDE).tolist()
        for axis, first in enumerate((cells.x, cells.y))
    )
    chunks = left, top, right - left + 1, bottom - top + 1
    return CellRect(*(_CHUNK_SIDE * each for each in chunks))


def _has_class_defaults(record: Record) -> bool:
    """Whether a map is from Tiled 1.9 or later, where a tile's class can hold its properties."""
    major, _, minor = str(record.get("version")).partition(".")
    return major == "1" and minor.isdecimal() and float(minor) >= 9


def _extended_to_objects(cells: CellRect, layers: list[LevelLayer], tile_size: Point) -> CellRect:
    """An infinite map's cells, with those under its objects, unless that makes too many."""
    rects, (across, down) = [cells], tile_size
    for layer in layers:
        for x, y, width, height in (thing.rect for thing in layer.objects):
            column, row = math.floor(x / across), math.floor(y / down)
            columns, rows = math.ceil((x + width) / across), math.ceil((y + height) / down)
            rects.append(CellRect(column, row, max(columns - column, 1), max(rows - row, 1)))
    try:
        return tile_data.enclosing(rects)
    except ValueError:  # a stray object far away is no reason to refuse the map
        return cells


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
