"""The likeliest walls of a level that does not mark them plainly, for an error to suggest."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from fastmove._base.types import BoolArray
from fastmove.levels.contents import used_tiles
from fastmove.levels.model import LevelData, LevelLayer, LevelObject
from fastmove.levels.walls.names import Meaning, meaning, object_meaning
from fastmove.levels.walls.selection import Select, is_true

_MOST_CLASSES = 12  # or names, of one layer's objects, which bounds the work and the message


class _Candidate(NamedTuple):
    rank: Meaning
    select: Select
    weight: int = 0  # how many tiles it holds, which ranks layers whose names say nothing
    has_art: bool = True  # False for bare outlines, which are drawn for nothing but collision


def likely_walls(level: LevelData) -> list[Select]:
    """A level's likeliest walls, in the order of its layers."""
    return [each.select for each in _best_candidates(level)]


def likely_shared_walls(levels: list[LevelData], marked: list[Select]) -> list[Select]:
    """What is `marked`, and each level's likeliest walls. A mere guess is a last resort."""
    found = [each for level in levels for each in _best_candidates(level)]
    named = [*marked, *(each.select for each in found if each.rank >= Meaning.GROUND)]
    alike: dict[Select, list[Select]] = {}
    for select in named or [each.select for each in found]:
        alike.setdefault(replace(select, ids=None, exclude_ids=()), []).append(select)
    return [_merged_select(whole, parts) for whole, parts in alike.items()]


def _merged_select(whole: Select, parts: list[Select]) -> Select:
    """One selector for several that differ from `whole` only in their ids."""
    ids = dict.fromkeys(id for part in parts for id in vars(part)["ids"] or ())
    excluded = [vars(part)["exclude_ids"] for part in parts if part.ids is None]
    if not excluded:
        return replace(whole, ids=list(ids))
    by_all = set(excluded[0]).intersection(*excluded).difference(ids)
    return replace(whole, exclude_ids=[id for id in excluded[0] if id in by_all])


def _best_candidates(level: LevelData) -> list[_Candidate]:
    """The best named candidates, and any of bare outlines. They never close every cell.

    A candidate with a weaker name than the best is otherwise taken to be only the walls' art.
    """
    candidates = [*_by_property(level), *chain.from_iterable(map(_by_layer, level.layers))]
    candidates.sort(key=lambda each: (each.rank, each.weight), reverse=True)
    chosen: dict[Select, _Candidate] = {}
    closed = np.zeros(level.size[::-1], bool)
    least = Meaning.UNKNOWN
    for candidate in candidates:
        rank, select, _, has_art = candidate
        if (rank < least and has_art) or select in chosen:
            continue
        with_this = closed | _closed_cells(level, select)
        if with_this.all():
            continue
        chosen[select] = candidate
        closed = with_this
        if rank < Meaning.GROUND:  # a guess, and one is enough
            break
        least = max(least, Meaning.WALL if rank == Meaning.BLOCKING else rank)
    order = {layer.name: place for place, layer in enumerate(level.layers)}
    return sorted(chosen.values(), key=lambda each: order.get(each.select.layer or "", -1))


def _by_property(level: LevelData) -> Iterator[_Candidate]:
    names = {
        name
        for layer in level.layers
        for owner in (layer, *layer.objects, *used_tiles(layer).values())
        for name, value in owner.properties.items()  # type: ignore[attr-defined]
        if isinstance(value, bool | str) and is_true(value)
    }
    for name in sorted(names):
        if (rank := meaning(name)) >= Meaning.WALL:
            yield _Candidate(rank, Select(property=name))


def _by_layer(layer: LevelLayer) -> Iterator[_Candidate]:
    rank = max(meaning(layer.own_name), meaning(layer.type) if layer.type else Meaning.PASSABLE)
    if layer.kind == "objects":
        yield from _of_objects(layer, rank)
    elif candidate := _of_tiles(layer, rank):
        yield candidate


def _of_objects(layer: LevelLayer, rank: Meaning) -> Iterator[_Candidate]:
    solid = [thing for thing in layer.objects if thing.outline not in ("point", "text")]
    if rank < Meaning.GROUND:  # then only a class or a name can say that an object is a wall
        art_types = {thing.type for thing in solid if thing.tile}
        types = dict.fromkeys(thing.type for thing in solid)
        for type in [each for each in types if meaning(each) >= Meaning.WALL][:_MOST_CLASSES]:
            select = Select(layer=layer.name, type=type)
            yield _Candidate(Meaning.WALL, select, has_art=type in art_types)
        if named := [thing for thing in solid if _is_named_wall(thing)]:
            yield from _of_named_walls(layer, named)
    elif walls := [thing for thing in solid if object_meaning(thing) != Meaning.PASSABLE]:
        kept = set(_ids(walls))
        others = [id for id in _ids(layer.objects) if id not in kept]
        by_names = _by_names(layer, walls) if len(walls) < len(layer.objects) else []
        has_art = all(thing.tile for thing in walls)
        for select in by_names or [Select(layer=layer.name, exclude_ids=others)]:
            yield _Candidate(rank, select, has_art=has_art)


def _of_named_walls(layer: LevelLayer, walls: list[LevelObject]) -> list[_Candidate]:
    """A bare outline is what its name says. A sprite named "block" is only a guess, taken whole."""
    by_ids = Select(layer=layer.name, ids=_ids(walls))
    selects = _by_names(layer, walls) or [by_ids]
    if all(thing.tile for thing in walls):
        return [_Candidate(Meaning.GENERIC, selects[0] if len(selects) == 1 else by_ids)]
    return [_Candidate(Meaning.WALL, select, has_art=False) for select in selects]


def _is_named_wall(thing: LevelObject) -> bool:
    return not thing.type and object_meaning(thing) >= Meaning.WALL


def _by_names(layer: LevelLayer, walls: list[LevelObject]) -> list[Select]:
    """A selector for each of their names, if a few names of walls tell them from the rest."""
    names = dict.fromkeys(thing.name for thing in walls)
    matched = sum(thing.name in names for thing in layer.objects)
    if len(names) > _MOST_CLASSES or matched > len(walls) or not all(map(_is_named_wall, walls)):
        return []
    return [Select(name=name) for name in names]


def _ids(things: Iterable[LevelObject]) -> list[int | str]:
    """What a Select knows them by."""
    return list(dict.fromkeys(thing.tile or thing.id for thing in things))


def _of_tiles(layer: LevelLayer, rank: Meaning) -> _Candidate | None:
    used = used_tiles(layer)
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
        if not select._matches_layer(layer):
            continue
        ids = [id for id in used_tiles(layer) if select._matches_tile(layer, id)]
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
