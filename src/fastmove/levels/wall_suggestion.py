"""The likeliest walls of a level that does not mark them plainly, for an error to suggest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastmove._base.types import BoolArray
from fastmove.levels.model import LevelData, LevelLayer, TileInfo
from fastmove.levels.selection import Select, is_true, tile_counts
from fastmove.levels.wall_names import Meaning, meaning


class _Candidate(NamedTuple):
    rank: Meaning
    select: Select
    weight: int  # how many tiles it holds, which ranks layers whose names say nothing


def likely_walls(level: LevelData) -> list[Select]:
    """Every layer named as blocking, and the best of the rest. They never close every cell."""
    candidates = [*_by_property(level), *filter(None, map(_by_layer, level.layers))]
    candidates.sort(key=lambda each: (each.rank, each.weight), reverse=True)
    chosen: list[Select] = []
    closed = np.zeros(level.size[::-1], bool)
    least = Meaning.UNKNOWN
    for rank, select, _ in candidates:
        if rank < least:
            break
        with_this = closed | _closed_cells(level, select)
        if with_this.all():
            continue
        chosen.append(select)
        closed = with_this
        if rank < Meaning.GROUND:  # a guess, and one is enough
            break
        least = Meaning.WALL if rank == Meaning.BLOCKING else rank
    order = {layer.name: place for place, layer in enumerate(level.layers)}
    return sorted(chosen, key=lambda select: order.get(select.layer or "", -1))


def _used_tiles(layer: LevelLayer) -> dict[int, TileInfo]:
    return {id: layer.tiles.get(id, TileInfo()) for id in tile_counts(layer)}


def _by_property(level: LevelData) -> Iterator[_Candidate]:
    names = {
        name
        for layer in level.layers
        for owner in (layer, *layer.objects, *_used_tiles(layer).values())
        for name, value in owner.properties.items()  # type: ignore[attr-defined]
        if isinstance(value, bool | str) and is_true(value)
    }
    for name in sorted(names):
        if (rank := meaning(name)) >= Meaning.WALL:
            yield _Candidate(rank, Select(property=name), 0)


def _by_layer(layer: LevelLayer) -> _Candidate | None:
    rank = max(meaning(layer.own_name), meaning(layer.type) if layer.type else Meaning.PASSABLE)
    return _of_objects(layer, rank) if layer.kind == "objects" else _of_tiles(layer, rank)


def _of_objects(layer: LevelLayer, rank: Meaning) -> _Candidate | None:
    solid = [thing for thing in layer.objects if thing.outline not in ("point", "text")]
    if rank < Meaning.GROUND:  # then only a class can say that an object is a wall
        best = max((thing.type for thing in solid), key=meaning, default="")
        if meaning(best) < Meaning.WALL:
            return None
        return _Candidate(Meaning.WALL, Select(layer=layer.name, type=best), 0)
    kept = {thing.tile or thing.id for thing in solid if meaning(thing.type) != Meaning.PASSABLE}
    others = dict.fromkeys(thing.tile or thing.id for thing in layer.objects)
    select = Select(layer=layer.name, exclude_ids=[id for id in others if id not in kept])
    return _Candidate(rank, select, 0) if kept else None


def _of_tiles(layer: LevelLayer, rank: Meaning) -> _Candidate | None:
    used = _used_tiles(layer)
    meanings = {id: meaning(info.type) for id, info in used.items()}
    kept = [id for id in used if meanings[id] != Meaning.PASSABLE]
    named = [id for id in kept if meanings[id] >= Meaning.WALL]
    shaped = [id for id in kept if used[id].shapes]
    if layer.ids.all() and len(kept) == len(used):  # some of its tiles must be floor
        kept = named or shaped
    elif named and rank < Meaning.GROUND:
        kept = [id for id in kept if meanings[id] >= Meaning.GROUND]
    elif rank == Meaning.PASSABLE:
        return None
    if not kept:
        return None
    if layer.kind == "intgrid" and (named or rank >= Meaning.WALL):
        rank = max(rank, Meaning.COLLISION)  # an IntGrid is never mere art
    elif named or shaped:
        rank = max(rank, Meaning.GROUND)
    select = Select(layer=layer.name, ids=None if len(kept) == len(used) else kept)
    return _Candidate(rank, select, int(np.isin(layer.ids, kept).sum()))


def _closed_cells(level: LevelData, select: Select) -> BoolArray:
    """The level's cells under the chosen tiles and upright boxes. Other outlines leave gaps."""
    closed = np.zeros(level.size[::-1], bool)
    for layer in level.layers:
        if select.layer not in (None, layer.name):
            continue
        ids = [id for id in _used_tiles(layer) if select._matches_tile(layer, id)]
        if ids:
            cells = np.isin(layer.ids, ids)
            closed |= cells if cells.shape == closed.shape else cells.all()
        for thing in layer.objects:
            upright = thing.outline in ("rect", "tile") and not thing.rotation
            if upright and select._matches_object(layer, thing):
                x, y, width, height = thing.rect
                closed[_span(level, 1, y, height), _span(level, 0, x, width)] = True
    return closed


def _span(level: LevelData, axis: int, start: float, length: float) -> slice:
    """The cells along an axis that an interval overlaps."""
    start, size = start - level.origin[axis], level.tile_size[axis]
    return slice(max(math.floor(start / size), 0), max(math.ceil((start + length) / size), 0))
