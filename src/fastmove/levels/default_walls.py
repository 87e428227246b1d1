"""Finds a level's walls where it says plainly what they are, and lists the candidates where not."""

from collections import Counter

from fastmove.levels.errors import LevelError
from fastmove.levels.model import LevelData, LevelLayer, TileInfo
from fastmove.levels.selection import Select, tile_counts
from fastmove.levels.wall_names import Meaning, meaning
from fastmove.levels.wall_suggestion import likely_walls

__all__ = ["describe", "tile_counts", "wall_rule"]

_WALL_NAMES = ("walls", "solid")
_COLLISION_NAMES = ("collision", "collisions")
_PROPERTIES = ("collides", "solid")
_MOST_LISTED = 12


def wall_rule(level: LevelData) -> Select:
    clear: list[Select] = []
    doubtful: list[Select] = []
    for layer in level.layers:
        name, used = layer.own_name.casefold(), tile_counts(layer)
        if name in _WALL_NAMES + _COLLISION_NAMES and (used or layer.objects):
            plain = len(_kinds(layer, used)) == 1 and not _holds_passable(layer, used)
            (clear if plain else doubtful).append(Select(layer=layer.name))
        elif layer.kind == "intgrid" and used:
            (clear if _is_wall_grid(layer) else doubtful).append(Select(layer=layer.name))
        clear += [
            Select(property=key)
            for key in _PROPERTIES
            if any(layer.tiles[id].properties.get(key) is True for id in used.keys() & layer.tiles)
        ]
    clear = list(dict.fromkeys(clear))
    if len(clear) == 1 and not doubtful and not _misses_blocking_layer(level, clear[0]):
        return clear[0]
    raise LevelError(_ambiguity_message(level, clear + doubtful))


def _holds_passable(layer: LevelLayer, used: dict[int, int]) -> bool:
    types = {thing.type for thing in layer.objects}
    types.update(layer.tiles[id].type for id in used.keys() & layer.tiles)
    return Meaning.PASSABLE in map(meaning, types)


def _is_wall_grid(layer: LevelLayer) -> bool:
    """Whether an IntGrid defines one value, and the two names suggest walls or say nothing."""
    if len(layer.tiles) != 1:
        return False
    (value,) = layer.tiles.values()
    least, most = sorted((meaning(layer.own_name), meaning(value.type)))
    return least >= Meaning.GENERIC or (least == Meaning.UNKNOWN and most >= Meaning.GROUND)


def _misses_blocking_layer(level: LevelData, rule: Select) -> bool:
    """Whether the rule takes nothing from a layer whose name says that it blocks."""
    for layer in level.layers:
        if meaning(layer.own_name) >= Meaning.COLLISION:
            taken = [rule._matches_tile(layer, id) for id in tile_counts(layer)]
            taken += [rule._matches_object(layer, thing) for thing in layer.objects]
            if taken and not any(taken):
                return True
    return False


def _kinds(layer: LevelLayer, used: dict[int, int]) -> set[object]:
    """The kinds of thing in a layer: classes, or in a collision layer or an IntGrid, ids."""
    if layer.kind == "objects":
        return {(thing.type, thing.outline in ("point", "text")) for thing in layer.objects}
    if layer.kind == "tiles" and layer.own_name.casefold() in _WALL_NAMES:
        return {layer.tiles.get(id, TileInfo()).type for id in used}
    return set(used)


def describe(layer: LevelLayer) -> str:
    """What a layer holds, on one line."""
    if layer.kind == "objects":
        noun = "objects"
        counts = Counter(repr(thing.type) if thing.type else "untyped" for thing in layer.objects)
    else:
        noun, counts = "cells" if layer.kind == "intgrid" else "tiles", Counter()
        for id, count in tile_counts(layer).items():
            type = layer.tiles.get(id, TileInfo()).type
            counts[f"id {id} {type!r}" if type else f"id {id}"] = count
    parts = [f"{label} x{count:,}" for label, count in counts.most_common(_MOST_LISTED)]
    if len(counts) > _MOST_LISTED:
        parts.append(f"{len(counts) - _MOST_LISTED} more")
    return f"{counts.total():,} {noun}" + (f": {', '.join(parts)}" if parts else "")


def _ambiguity_message(level: LevelData, candidates: list[Select]) -> str:
    filled = [layer for layer in level.layers if layer.objects or layer.ids.any()]
    if not filled:
        return f"{level.source} has no tiles or objects; solid=[] gives a level with no walls"
    calls = [
        repr(each.layer) if each == Select(layer=each.layer) else f"fm.{each}"
        for each in likely_walls(level)
    ]
    call = calls[0] if len(calls) == 1 else f"[{', '.join(calls)}]"
    method = "grid" if level.hex else "world"  # hexes make no world
    advice = (
        "Choose them, leaving out any ladders, ledges or water"
        if calls
        else "No layer looks like walls. Choose some tiles with fm.Select(ids=...), or go without"
    )
    return "\n".join(
        [
            f"{level.source} does not say plainly which of these are its walls:",
            *(f"  layer {layer.name!r}, {describe(layer)}" for layer in filled),
            *(
                f"  tiles with the property {each.property!r}"
                for each in candidates
                if each.property
            ),
            f"{advice}, for example with level.{method}(solid={call})",
        ]
    )
