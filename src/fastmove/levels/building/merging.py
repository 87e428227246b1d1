"""Joins the tile layers of several levels, so that a sweep does not slow with their number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base.limits import MAX_CELLS, MAX_SIDE
from fastmove.collision.shapes import Shape
from fastmove.levels.building.shaping import Shaper, TileShapes
from fastmove.levels.model import LevelLayer

ByIdAndFlip: TypeAlias = dict[tuple[int, int], TileShapes]
LayerKey: TypeAlias = tuple[str, str, tuple[float, float], tuple[int, ...]]

_MAX_SPREAD = 16  # how many times its levels' own cells a joined layer may have
_VARIANT_STEP = 2**32  # added to an id for each other set of shapes that it has in other levels


class ShapedLayer(NamedTuple):
    """One level's tile layer, with the shapes of the tiles that it places."""

    layer: LevelLayer
    placed: ByIdAndFlip
    shaper: Shaper
    bits: int
    level: str  # its name


class Joined(NamedTuple):
    """The cells of layers that have become one."""

    ids: NDArray[Any]
    flips: NDArray[np.uint8] | None
    origin: tuple[float, float]
    shapes: dict[tuple[int, int], list[Shape]]  # by id and flip
    members: list[ShapedLayer]
    new_ids: dict[LayerKey, dict[int, int]]  # for each layer pasted, the ids that changed


def layer_key(level: str, layer: LevelLayer) -> LayerKey:
    """Tells a level's layer from any other, in plain data that a saved world can keep."""
    return level, layer.name, layer.origin, layer.ids.shape


def joined_layers(layers: Sequence[ShapedLayer]) -> Iterator[Joined]:
    """Layers become one if they share a name and a collision layer, and their cells line up."""
    solid_bits = {each.layer.name: each.bits for each in layers if _has_shapes(each)}
    alike = defaultdict(list)
    for each in layers:
        name, (x, y), (width, height) = each.layer.name, each.layer.origin, each.layer.tile_size
        bits = each.bits if _has_shapes(each) else solid_bits.get(name, each.bits)
        alike[name, bits, width, height, x % width, y % height].append(each._replace(bits=bits))
    cells = sum(each.layer.ids.size for each in layers)
    for members in alike.values():
        for cluster in _clusters(members, min(_MAX_SPREAD, MAX_CELLS / cells)):
            yield from _joined(cluster)


def _has_shapes(member: ShapedLayer) -> bool:
    return any(own.inside for own in member.placed.values())


def _boxes(members: list[ShapedLayer]) -> NDArray[np.int64]:
    """Each layer's left, top, right and bottom, in cells from the top left of them all."""
    origins = np.array([each.layer.origin for each in members])
    corners = np.rint((origins - origins.min(axis=0)) / members[0].layer.tile_size).astype(np.int64)
    return np.hstack([corners, corners + [each.layer.ids.shape[::-1] for each in members]])


def _clusters(members: list[ShapedLayer], spread: float) -> Iterator[list[ShapedLayer]]:
    """Halve the space until no part is mostly empty, or too large for a layer."""
    boxes = _boxes(members)
    width, height = boxes[:, 2:].max(axis=0).tolist()
    own = sum(each.layer.ids.size for each in members)
    if len(members) == 1 or (width * height <= spread * own and max(width, height) <= MAX_SIDE):
        yield members
        return
    middles = boxes[:, :2] + boxes[:, 2:]
    along = middles[:, np.ptp(middles, axis=0).argmax()]
    if not np.ptp(along):
        along = np.arange(len(members))
    is_before = along <= (along.min() + along.max()) // 2
    for half in is_before, ~is_before:
        yield from _clusters([members[index] for index in np.flatnonzero(half)], spread)


def _joined(members: list[ShapedLayer]) -> Iterator[Joined]:
    """One layer of them all, and then each that would hide another's tile, by itself."""
    if len(members) == 1:
        layer, placed, *_ = members[0]
        own = {key: each.inside for key, each in placed.items()}
        key = layer_key(members[0].level, layer)
        yield Joined(layer.ids, layer.flips, layer.origin, own, members, {key: {}})
        return
    boxes = _boxes(members)
    ids = np.zeros(boxes[:, 2:].max(axis=0)[::-1], np.int64)
    has_flips = any(each.layer.flips is not None for each in members)
    flips = np.zeros(ids.shape, np.uint8) if has_flips else None
    shapes: dict[tuple[int, int], list[Shape]] = {}
    apart, new_ids = [], {}
    for member, (left, top, right, bottom) in zip(members, boxes.tolist(), strict=True):
        cells, filled = np.s_[top:bottom, left:right], member.layer.ids != 0
        changed = _add_tiles(member, shapes)
        own_ids = renumbered(member.layer.ids, changed)
        own_flips = 0 if member.layer.flips is None else member.layer.flips
        differs = (ids[cells] != own_ids) | (flips is not None and flips[cells] != own_flips)
        if (filled & (ids[cells] != 0) & differs).any():
            apart.append(member)
            continue
        new_ids[layer_key(member.level, member.layer)] = changed
        np.copyto(ids[cells], own_ids, where=filled)
        if flips is not None:
            np.copyto(flips[cells], np.asarray(own_flips, np.uint8), where=filled)
    x, y = (min(each.layer.origin[axis] for each in members) for axis in (0, 1))
    yield Joined(ids, flips, (x, y), shapes, members, new_ids)
    for member in apart:
        yield from _joined([member])


def _add_tiles(member: ShapedLayer, shapes: dict[tuple[int, int], list[Shape]]) -> dict[int, int]:
    """Add a layer's tiles to `shapes`, and give the new id of each whose own was taken."""
    by_tile: dict[int, dict[int, list[Shape]]] = defaultdict(dict)
    for (tile, flip), own in member.placed.items():
        by_tile[tile][flip] = own.inside
    new_ids = {}
    for tile, by_flip in by_tile.items():
        id = tile
        while any(shapes.get((id, flip), own) != own for flip, own in by_flip.items()):
            id += _VARIANT_STEP
        shapes.update({(id, flip): own for flip, own in by_flip.items()})
        if id != tile:
            new_ids[tile] = id
    return new_ids


def renumbered(ids: NDArray[Any], new_ids: dict[int, int]) -> NDArray[Any]:
    if not new_ids:
        return ids
    old_ids, cells = np.unique(ids, return_inverse=True)
    table = np.array([new_ids.get(old, old) for old in old_ids.tolist()], np.int64)
    return table[cells].reshape(ids.shape)
