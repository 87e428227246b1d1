"""Finds a level's walls where it says plainly what they are, and lists the candidates where not."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from fastmove.levels.contents import describe, is_filled, tile_counts
from fastmove.levels.errors import LevelError, error_of_lines
from fastmove.levels.model import NO_INFO, LevelData, LevelLayer
from fastmove.levels.walls.names import Meaning, meaning, object_meaning
from fastmove.levels.walls.selection import Select
from fastmove.levels.walls.suggestion import likely_walls

# Given the likeliest walls, which may be none, it says how to choose them in its caller's terms.
Advise: TypeAlias = Callable[[list[Select]], str]

CHOOSING_ADVICE = "Choose them, leaving out any ladders, ledges or water"

_WALL_NAMES = ("walls", "solid")
_COLLISION_NAMES = ("collision", "collisions")
_PROPERTIES = ("collides", "solid")


def wall_rule(level: LevelData, advise: Advise) -> Select:
    """The walls that a level marks plainly. If it does not, the error lists what it holds."""
    if rule := plain_rule(level):
        return rule
    filled = [layer for layer in level.layers if is_filled(layer)]
    clear, _ = _marked_walls(level)
    lines = [
        f"{level.source} does not say plainly which of these are its walls:"
        if filled
        else f"{level.source} has no tiles or objects.",
        *(f"  layer {layer.name!r}, {describe(layer)}" for layer in filled),
        *(f"  tiles with the property {each.property!r}" for each in clear if each.property),
        advise(likely_walls(level)),
    ]
    raise error_of_lines(lines)


def advise_call(method: str, likely: list[Select]) -> str:
    """Advice that ends in a call of one of `Level`'s methods, ready to paste."""
    choices = [
        repr(each.layer) if each == Select(layer=each.layer) else f"fm.{each}" for each in likely
    ]
    solid = choices[0] if len(choices) == 1 else f"[{', '.join(choices)}]"
    advice = (
        CHOOSING_ADVICE
        if likely
        else "No layer looks like walls. Choose some tiles with fm.Select(ids=...), or go without"
    )
    return f"{advice}, for example with level.{method}(solid={solid})"


def plain_rule(level: LevelData) -> Select | None:
    """The walls, if the level marks them in exactly one way."""
    clear, doubtful = _marked_walls(level)
    if len(clear) != 1 or doubtful or _misses_blocking_layer(level, clear[0]):
        return None
    if level.lacks_project and isinstance(clear[0].property, str):
        _check_classes(level, clear[0].property)
    return clear[0]


def _marked_walls(level: LevelData) -> tuple[list[Select], list[Select]]:
    """What a level marks clearly as walls, and what it marks doubtfully."""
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
    return list(dict.fromkeys(clear)), doubtful


def _check_classes(level: LevelData, property: str) -> None:
    """Refuse to guess whether a placed tile's class would have set a property."""
    unknown = {
        info.type
        for layer in level.layers
        for id in np.unique(layer.ids).tolist()
        if (info := layer.tiles.get(id)) and info.type and property not in info.properties
    }
    if unknown:
        raise LevelError(
            f"{level.source} has tiles of the classes {sorted(unknown)}, which may set "
            f"{property!r}, and no .tiled-project file is in its folder or above. Put the "
            f"project there, or pass solid=fm.Select(property={property!r}) to ignore classes"
        )


def _holds_passable(layer: LevelLayer, used: dict[int, int]) -> bool:
    types = {layer.tiles[id].type for id in used.keys() & layer.tiles}
    return Meaning.PASSABLE in {*map(meaning, types), *map(object_meaning, layer.objects)}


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
        return {layer.tiles.get(id, NO_INFO).type for id in used}
    return set(used)
