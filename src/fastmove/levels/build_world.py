"""Turns the chosen tiles and objects of a level into a World."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from fastmove._base import checks
from fastmove._base.types import Rect
from fastmove.collision.shapes import LADDER, ONE_WAY, SOLID, Block, Ladder, Shape, checked_shape
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world import World
from fastmove.levels import outlines
from fastmove.levels.default_walls import describe, tile_counts
from fastmove.levels.errors import LevelError, Within
from fastmove.levels.model import LevelData, LevelLayer, LevelObject
from fastmove.levels.outlines import UnsupportedShapeError
from fastmove.levels.selection import Select

Role: TypeAlias = Literal["ladders", "one_way", "solid"]
Overrides: TypeAlias = Mapping[Any, Shape | Sequence[Shape] | None]  # by id, range or Select

_FULL_TILE: dict[Role, Shape] = {"ladders": LADDER, "one_way": ONE_WAY, "solid": SOLID}
_UNUSED_ID = 2**40  # no level has it, so it stands for every id that nothing names
_MAX_RANGE_IDS = 4096  # how many ids of a range get their shapes even if no cell has them yet


def checked_overrides(shapes: Overrides) -> dict[Select, list[Shape]]:
    if not isinstance(shapes, Mapping):
        raise TypeError(f"shapes must be a dict such as {{7: fm.SOLID}}, not {checks.show(shapes)}")
    return {
        key if isinstance(key, Select) else Select(ids=key): [
            checked_shape(f"the shape for {key}", shape)
            for shape in (value if isinstance(value, list | tuple) else [value])
            if shape is not None
        ]
        for key, value in shapes.items()
    }


@dataclass
class WorldBuilder:
    level: LevelData
    roles: dict[Role, list[Select]]  # an earlier role beats a later one
    overrides: dict[Select, list[Shape]]
    whole_tiles: bool = False  # whether a tile's own collision shapes are ignored
    # The ids with unsupported shapes, keyed by their object layer (None for tiles) and message.
    _problems: dict[tuple[str | None, str], list[int | str]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _used_overrides: set[Select] = field(default_factory=set)

    def world(self, bounded: Any) -> World:
        level = self.level
        for role, selection in self.roles.items():
            for select in selection:
                self._check_matches(role, select)
        layers = [self._layer(layer) for layer in level.layers if layer.ids.size]
        statics = [
            piece
            for layer in level.layers
            for thing in layer.objects
            for piece in self._statics(layer, thing)
        ]
        self._check_shapes()
        if not layers and all(level.size):  # so that the world has the level's extent
            empty = np.zeros(level.size[::-1], np.int8)
            layers = [TileLayer(empty, level.tile_size, {}, origin=level.origin)]
        world = World(layers, bounded=bounded)
        with Within(level.source):
            for rect, shape in statics:
                world.add_static(rect, shape)
        return world

    def _check_matches(self, role: str, select: Select) -> None:
        layers = self.level.layers
        if not any(
            any(select._matches_object(layer, thing) for thing in layer.objects)
            or any(select._matches_tile(layer, tile) for tile in tile_counts(layer))
            for layer in layers
            if select.layer in (None, layer.name, layer.own_name)
        ):
            held = "".join(f"\n  layer {layer.name!r}, {describe(layer)}" for layer in layers)
            raise LevelError(f"{role}={select} matches nothing in {self.level.source}, of:{held}")

    def _layer(self, layer: LevelLayer) -> TileLayer:
        """Ids that the layer lacks get their shapes too, for the game to put there later."""
        used = tile_counts(layer)
        named = {
            id
            for select in (
                *self.overrides,
                *(each for group in self.roles.values() for each in group),
            )
            for ids in (vars(select)["ids"] or (), vars(select)["exclude_ids"])
            for id in ids[:_MAX_RANGE_IDS]
            if isinstance(id, int) and id > 0
        }
        shapes: dict[Any, list[Shape]] = {}
        if others := self._tile_shapes(layer, _UNUSED_ID, 0, used=False):
            shapes[range(1, _UNUSED_ID)] = others
        for tile in used.keys() | layer.tiles.keys() | named:
            if (own := self._tile_shapes(layer, tile, 0, used=tile in used)) != others:
                shapes[tile] = own
        if layer.flips is not None:
            flipped = np.unique((layer.ids.astype(np.int64) * 8 + layer.flips)[layer.flips > 0])
            for tile, flip in (divmod(each, 8) for each in flipped.tolist() if each >= 8):
                if own := self._tile_shapes(layer, tile, flip, used=True):
                    shapes[tile, flip] = own
        shapes.pop(0, None)
        with Within(f"{self.level.source}: layer {layer.name!r}"):
            return TileLayer(
                layer.ids,
                layer.tile_size,
                shapes,
                name=layer.name,
                origin=layer.origin,
                flips=layer.flips,
            )

    def _tile_shapes(self, layer: LevelLayer, tile: int, flip: int, *, used: bool) -> list[Shape]:
        role, override = self._choose(lambda select: select._matches_tile(layer, tile))
        info = layer.tiles.get(tile)
        try:
            if override is not None:
                return [shape for each in override for shape in _flipped(each, flip)]
            if role is None:
                return []
            if role == "ladders" or self.whole_tiles or info is None or not info.shapes:
                return [_FULL_TILE[role]]
            return [
                outlines.in_tile(piece)
                for figure in outlines.tile_figures(info, flip, layer.tile_size)
                for piece in outlines.pieces(figure, role == "one_way")
            ]
        except UnsupportedShapeError as what:
            if used:
                self._problems[
                    None, f"tile {{}} has {what}{', once it is flipped' * bool(flip)}"
                ].append(tile)
            return []

    def _statics(self, layer: LevelLayer, thing: LevelObject) -> list[tuple[Rect, Shape]]:
        role, override = self._choose(lambda select: select._matches_object(layer, thing))
        if role is None:
            return []
        if override is not None:
            return [(thing.rect, shape) for shape in override]
        try:
            info = None if role == "ladders" else self.level.tiles.get(thing.tile)
            pieces = [
                piece
                for figure in outlines.object_figures(thing, info)
                for piece in outlines.pieces(figure, role == "one_way")
            ]
            if role == "ladders" and any(shape != SOLID for _, shape in pieces):
                raise UnsupportedShapeError("a ladder that is not upright")
        except UnsupportedShapeError as what:
            noun = "tile object" if thing.tile else "object"
            self._problems[layer.name, f"{noun} {{}} is {what}"].append(thing.tile or thing.id)
            return []
        return [(rect, LADDER if role == "ladders" else shape) for rect, shape in pieces]

    def _choose(self, matches: Any) -> tuple[Role | None, list[Shape] | None]:
        """The role of something, and the shapes that the user gave it."""
        role = next((role for role, group in self.roles.items() if any(map(matches, group))), None)
        keys = list(filter(matches, self.overrides))
        if role is None or not keys:
            return role, None
        self._used_overrides.update(keys)
        narrowest = min(keys, key=lambda key: len(vars(key)["ids"] or range(_UNUSED_ID)))
        return role, [_in_role(shape, role) for shape in self.overrides[narrowest]]

    def _check_shapes(self) -> None:
        source = self.level.source
        for key in self.overrides.keys() - self._used_overrides:
            raise LevelError(f"shapes has {key}, which matches nothing that is chosen in {source}")
        lines, keys = [], defaultdict[str | None, dict[int | str, None]](dict)
        for (layer, text), ids in self._problems.items():
            lines.append(text.format(" or ".join(map(str, dict.fromkeys(ids)))) + ";")
            keys[layer] |= dict.fromkeys(ids)
        if lines:
            entries = ", ".join(
                f"{_key_text(layer, [*ids])}: fm.SOLID" for layer, ids in keys.items()
            )
            raise LevelError(
                "\n  ".join([f"{source} has shapes that no Slope or Block can express:", *lines])
                + f"\nSay what they are, as in shapes={{{entries}}}, or None for nothing"
            )


def _in_role(shape: Shape, role: Role) -> Shape:
    """The user's shape, made one-way or a ladder if the thing was chosen as one."""
    if role == "solid" or isinstance(shape, Ladder):
        return shape
    if role == "ladders":
        return LADDER
    return ONE_WAY if getattr(shape, "ceiling", False) else replace(shape, one_way=True)


def _key_text(layer: str | None, ids: list[int | str]) -> str:
    if layer is not None:
        return f"fm.{Select(layer=layer, ids=ids)}"
    return repr(ids[0] if len(ids) == 1 else tuple(ids))


def _flipped(shape: Shape, flip: int) -> list[Shape]:
    if not flip or isinstance(shape, Ladder):
        return [shape]
    figure = outlines.figure_of_shape(shape).mapped(
        lambda point: outlines.flipped(point, flip, (1, 1))
    )
    if isinstance(shape.one_way, str):
        rect = next(outlines.pieces(figure, False)).rect
        return [Block(*rect, one_way=outlines.flipped_face(shape.one_way, flip))]
    return [outlines.in_tile(piece) for piece in outlines.pieces(figure, shape.one_way)]
