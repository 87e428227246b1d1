"""What a layer holds: which tiles it uses, how often, and where their art is."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fastmove.levels.model import NO_INFO, LevelLayer, LevelObject, PlacedTile, TileInfo, TileSheet

_MOST_LISTED = 12


def stacked_tiles(layer: LevelLayer) -> Sequence[PlacedTile]:
    """Every tile of an LDtk layer. An IntGrid has none: its tiles are only art for its values."""
    return layer.placed if layer.kind == "tiles" else ()


def is_filled(layer: LevelLayer) -> bool:
    """Whether it has any objects, or any cell that is not empty."""
    return bool(layer.objects or layer.ids.any())


def tile_counts(layer: LevelLayer) -> dict[int, int]:
    """How often each id occurs, leaving out the empty one. Tiles under others count too."""
    every = [tile.id for tile in stacked_tiles(layer)] or layer.ids
    ids, counts = np.unique(every, return_counts=True)
    return {id: count for id, count in zip(ids.tolist(), counts.tolist(), strict=True) if id}


def used_tiles(layer: LevelLayer) -> dict[int, TileInfo]:
    return {id: layer.tiles.get(id, NO_INFO) for id in tile_counts(layer)}


def sheet_of(layer: LevelLayer, id: int) -> TileSheet | None:
    index = bisect_right(layer.sheets, id, key=lambda sheet: sheet.first)
    return layer.sheets[index - 1] if index and id < layer.sheets[index - 1].stop else None


def describe(*layers: LevelLayer) -> str:
    """What a layer holds, or several of one kind together, on one line."""
    layer = layers[0]
    if layer.kind == "image":
        return "an image" if layer.image else "no image"
    if layer.kind == "objects":
        noun = "objects"
        counts = Counter(_label(thing) for each in layers for thing in each.objects)
    else:
        noun, counts = "cells" if layer.kind == "intgrid" else "tiles", Counter()
        for each in layers:
            for id, count in tile_counts(each).items():
                type = each.tiles.get(id, NO_INFO).type
                counts[f"id {id} {type!r}" if type else f"id {id}"] += count
    parts = [f"{label} x{count:,}" for label, count in counts.most_common(_MOST_LISTED)]
    if len(counts) > _MOST_LISTED:
        parts.append(f"{len(counts) - _MOST_LISTED} more")
    return f"{counts.total():,} {noun}" + (f": {', '.join(parts)}" if parts else "")


def _label(thing: LevelObject) -> str:
    if thing.type:
        return repr(thing.type)
    return f"named {thing.name!r}" if thing.name else "untyped"
