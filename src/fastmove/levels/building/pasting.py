"""Writes a level's tiles again into the layers that were joined from it."""

import numpy as np

from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world import World
from fastmove.levels.building.merging import LayerKey, layer_key, renumbered
from fastmove.levels.errors import LevelError
from fastmove.levels.model import LevelData, LevelLayer

_NEW_IDS = "_joined_ids"  # an attribute added to a TileLayer, so that copies and saves keep it


def keep_new_ids(layer: TileLayer, new_ids: dict[LayerKey, dict[int, int]]) -> None:
    setattr(layer, _NEW_IDS, new_ids)


def paste_level(world: World, level: LevelData) -> None:
    """`level` is in world coordinates. Nothing changes unless all its layers have a place."""
    pastes = []
    for layer in (each for each in level.layers if each.ids.size):
        key = layer_key(level.name, layer)
        target = next((each for each in world.layers if key in getattr(each, _NEW_IDS, ())), None)
        if target is None:
            raise LevelError(
                f"{level.source}: this world has no place for its layer {layer.name!r}; build the "
                "world with project.world, from levels that include this one"
            )
        pastes.append((target, layer, getattr(target, _NEW_IDS)[key]))
    for paste in pastes:
        _paste_layer(*paste)


def _paste_layer(target: TileLayer, layer: LevelLayer, new_ids: dict[int, int]) -> None:
    left, top = target.cell_at(np.add(layer.origin, np.divide(layer.tile_size, 2)))
    ids, (height, width) = renumbered(layer.ids, new_ids), layer.ids.shape
    flips = np.zeros(ids.shape, np.uint8) if layer.flips is None else layer.flips.copy()
    cells = np.s_[top : top + height, left : left + width]
    # An empty cell may lie over another level's tile, which stays.
    is_empty = ids == 0
    ids = np.where(is_empty, target._tiles.ids[cells], ids)
    flips[is_empty] = 0 if target._flips is None else target._flips[cells][is_empty]
    target.set_tiles((left, top), ids)  # which clears every flip
    target._put_tiles_back(
        {
            (left + x, top + y): (ids.item(y, x), flips.item(y, x))
            for y, x in np.argwhere(flips).tolist()
        }
    )
