"""Turns the chosen tiles and objects of a level into a World."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove.collision.shapes import LADDER, ONE_WAY, Ladder, Shape, Slope, checked_shape
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world import World
from fastmove.levels.building.pieces import Piece
from fastmove.levels.building.shaping import Part, Role, Shaper, TileShapes, flipped_shapes
from fastmove.levels.contents import stacked_tiles, tile_counts
from fastmove.levels.errors import LevelError, Within
from fastmove.levels.model import LevelData, LevelLayer, LevelObject
from fastmove.levels.walls.collision_layers import DEFAULT_BITS, CollisionLayers
from fastmove.levels.walls.selection import Select, check_matches

Overrides: TypeAlias = Mapping[Any, Shape | Sequence[Shape] | None]  # by id, range or Select
_ByIdAndFlip: TypeAlias = dict[tuple[int, int], TileShapes]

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


class PartGroup(NamedTuple):
    """The parts of one object, or those that one tile layer cannot hold."""

    parts: list[Part]
    collision_layer: int = DEFAULT_BITS
    source: LevelObject | None = None


@dataclass
class WorldBuilder:
    level: LevelData
    roles: dict[Role, list[Select]]  # an earlier role beats a later one
    overrides: dict[Select, list[Shape]]
    collision_layers: CollisionLayers
    _used_overrides: set[Select] = field(default_factory=set)

    def world(self, bounded: Any) -> World:
        if self.level.orientation == "hexagonal":
            raise LevelError(
                f"{self.level.source} is hexagonal, and a World's tiles are rectangles; "
                "use level.grid(), which gives a Grid of hexes"
            )
        layers, of_tiles, of_objects = self.walls(Shaper(self.level))
        return self.assemble(layers, of_tiles + of_objects, bounded)

    def walls(self, shaper: Shaper) -> tuple[list[TileLayer], list[PartGroup], list[PartGroup]]:
        """The tile layers, the parts of tiles that those cannot hold, and the parts of objects."""
        for role, selection in self.roles.items():
            for select in selection:
                check_matches(self.level, role, select)
        layers: list[TileLayer] = []
        of_tiles: list[PartGroup] = []
        of_objects: list[PartGroup] = []
        for layer in self.level.layers:
            with Within(f"{self.level.source}: layer {layer.name!r}"):
                bits = self._layer_bits(layer)
                if layer.ids.size:
                    placed = self._placed_shapes(layer, shaper)
                    layers.append(self._layer(layer, placed, shaper, bits))
                    parts = list(_overhangs(layer, placed, shaper))
                    parts += self._covered_tiles(layer, placed, shaper)
                    of_tiles.append(PartGroup(parts, bits))
                for thing in layer.objects:
                    with Within("object", thing.id):
                        group = self._object_group(layer, thing, shaper)
                    if group.parts:
                        of_objects.append(group)
        self.collision_layers.check_used(self.level.source)
        if unused := [key for key in self.overrides if key not in self._used_overrides]:
            source = self.level.source
            raise LevelError(
                f"shapes has {unused[0]}, which matches nothing that is chosen in {source}"
            )
        return layers, of_tiles, of_objects

    def assemble(self, layers: list[TileLayer], groups: list[PartGroup], bounded: Any) -> World:
        """A world of the layers, with a static for each part that is a block or a slope."""
        level = self.level
        if not layers and all(level.size):  # so that the world has the level's extent
            empty = np.zeros(level.size[::-1], np.int8)
            layers = [TileLayer(empty, level.tile_size, {}, origin=level.origin)]
        world = World(layers, bounded=bounded)
        with Within(level.source):
            for parts, bits, source in groups:
                for part in parts:
                    if isinstance(part, Piece):
                        world.add_static(*part, collision_layer=bits, source=source)
        return world

    def _layer_bits(self, layer: LevelLayer) -> int:
        """The collision layer of a layer's tiles."""
        if not self.collision_layers:
            return DEFAULT_BITS
        tiles = tile_counts(layer)
        if not tiles and not layer.objects:
            return self.collision_layers.of_empty_layer(layer)
        selection = list(chain(*self.roles.values()))
        chosen = [
            tile for tile in tiles if any(each._matches_tile(layer, tile) for each in selection)
        ]
        return self.collision_layers.of_tiles(layer, chosen)

    def _placed_shapes(self, layer: LevelLayer, shaper: Shaper) -> _ByIdAndFlip:
        keys = {(tile, 0) for tile in tile_counts(layer)}
        keys.update((tile.id, tile.flip) for tile in stacked_tiles(layer))
        if layer.flips is not None:
            codes = np.unique(_codes(layer)[(layer.flips > 0) & (layer.ids != 0)])
            keys.update(divmod(code, 8) for code in codes.tolist())
        return {key: self._tile_shapes(layer, *key, shaper) for key in sorted(keys)}

    def _layer(
        self, layer: LevelLayer, placed: _ByIdAndFlip, shaper: Shaper, bits: int
    ) -> TileLayer:
        """Ids that the layer lacks get their shapes too, for the game to put there later."""
        named = {
            id
            for select in chain(self.overrides, *self.roles.values())
            for ids in (vars(select)["ids"] or (), vars(select)["exclude_ids"])
            for id in ids[:_MAX_RANGE_IDS]
            if isinstance(id, int) and id > 0
        }
        by_id = {tile: own.inside for (tile, flip), own in placed.items() if not flip}
        for tile in sorted((layer.tiles.keys() | named) - by_id.keys()):
            by_id[tile] = []
            with suppress(LevelError):  # a flaw in a tile that is not placed stops nothing
                by_id[tile] = self._tile_shapes(layer, tile, 0, shaper.for_unplaced).inside
        others = self._tile_shapes(layer, _UNUSED_ID, 0, shaper).inside
        shapes: dict[Any, list[Shape]] = {range(1, _UNUSED_ID): others} if others else {}
        shapes |= {tile: own for tile, own in by_id.items() if tile and own != others}
        if layer.flips is not None:
            shapes |= {
                (tile, flip): own.inside
                for (tile, flip), own in placed.items()
                if flip and (own.inside or by_id.get(tile))
            }
        return TileLayer(
            layer.ids,
            layer.tile_size,
            shapes,
            name=layer.name,
            origin=layer.origin,
            flips=layer.flips,
            collision_layer=bits,
        )

    def _tile_shapes(self, layer: LevelLayer, tile: int, flip: int, shaper: Shaper) -> TileShapes:
        role, override = self._choose(lambda select: select._matches_tile(layer, tile))
        if role is None or override is not None:
            flipped = (flipped_shapes(shape, flip, layer.tile_size) for shape in override or ())
            return TileShapes([shape for each in flipped for shape in each], [])
        with Within("tile", tile):
            return shaper.of_tile(layer, tile, flip, role)

    def _covered_tiles(
        self, layer: LevelLayer, placed: _ByIdAndFlip, shaper: Shaper
    ) -> Iterator[Part]:
        """The shapes of tiles that lie under another in their cell, which holds only one."""
        width, height = layer.tile_size
        for tile in stacked_tiles(layer):
            if not any(own := placed[tile.id, tile.flip]):
                continue
            x, y = int(tile.x // width), int(tile.y // height)
            if 0 <= y < layer.ids.shape[0] and 0 <= x < layer.ids.shape[1]:
                flip = 0 if layer.flips is None else int(layer.flips[y, x])
                top = placed.get((int(layer.ids[y, x]), flip))
                if top != own:
                    rect = layer.origin[0] + x * width, layer.origin[1] + y * height, width, height
                    yield from (Piece(rect, shape) for shape in own.inside)
                    yield from (part.moved(*rect[:2]) for part in own.outside)

    def _object_group(self, layer: LevelLayer, thing: LevelObject, shaper: Shaper) -> PartGroup:
        role, override = self._choose(lambda select: select._matches_object(layer, thing))
        if role is None:
            return PartGroup([])
        parts: list[Part]
        if override is None:
            parts = shaper.of_object(thing, role)
        else:
            parts = [Piece(thing.rect, shape) for shape in override]
        return PartGroup(parts, self.collision_layers.of_object(layer, thing), thing)

    def _choose(self, matches: Callable[[Select], bool]) -> tuple[Role | None, list[Shape] | None]:
        """The role of something, and the shapes that the user gave it."""
        role = next((role for role, group in self.roles.items() if any(map(matches, group))), None)
        keys = list(filter(matches, self.overrides))
        if role is None or not keys:
            return role, None
        self._used_overrides.update(keys)
        narrowest = min(keys, key=lambda key: len(vars(key)["ids"] or range(_UNUSED_ID)))
        return role, [_in_role(shape, role) for shape in self.overrides[narrowest]]


def _in_role(shape: Shape, role: Role) -> Shape:
    """The user's shape, made one-way or a ladder if the thing was chosen as one."""
    if role == "solid" or isinstance(shape, Ladder):
        return shape
    if role == "ladders":
        return LADDER
    return ONE_WAY if getattr(shape, "ceiling", False) else replace(shape, one_way=True)


def _codes(layer: LevelLayer) -> NDArray[np.int64]:
    """Each cell's id and flip, as id * 8 + flip."""
    return layer.ids.astype(np.int64) * 8 + (0 if layer.flips is None else layer.flips)


def _overhangs(layer: LevelLayer, placed: _ByIdAndFlip, shaper: Shaper) -> Iterator[Part]:
    """The parts of tiles that reach outside their cells, at each cell that has such a tile."""
    parts = {tile * 8 + flip: own.outside for (tile, flip), own in placed.items() if own.outside}
    if not parts:
        return
    (width, height), (left, top), codes = layer.tile_size, layer.origin, _codes(layer)
    # Blocks that meet along a row are joined, so the unit is a run of equal cells.
    chosen, changes = np.isin(codes, list(parts)), codes[:, 1:] != codes[:, :-1]
    firsts = chosen & np.pad(changes, ((0, 0), (1, 0)), constant_values=True)
    lasts = chosen & np.pad(changes, ((0, 0), (0, 1)), constant_values=True)
    shaper.budget.spend(int(firsts.sum()))
    rows, starts = np.nonzero(firsts)
    runs = np.column_stack([codes[firsts], rows, starts, np.nonzero(lasts)[1] + 1]).tolist()
    apart = {code: sum(not _joins_in_a_row(part, width) for part in parts[code]) for code in parts}
    shaper.budget.spend(
        sum(
            len(parts[code]) - 1 + apart[code] * (stop - start - 1) for code, _, start, stop in runs
        )
    )
    for code, row, start, stop in runs:
        for part in parts[code]:
            first = part.moved(left + start * width, top + row * height)
            if isinstance(first, Piece) and _joins_in_a_row(part, width):
                x, y, across, down = first.rect
                yield Piece((x, y, across + (stop - start - 1) * width, down), first.shape)
            else:
                yield from (first.moved(step * width, 0) for step in range(stop - start))


def _joins_in_a_row(part: Part, pitch: float) -> bool:
    """Whether copies of a part, `pitch` apart along a row, make one long block."""
    return isinstance(part, Piece) and not isinstance(part.shape, Slope) and part.rect[2] >= pitch
