"""Turns the chosen tiles and objects of a level, or of several, into a World."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastmove._base import checks
from fastmove.collision.shapes import ALL, LADDER, ONE_WAY, Ladder, Shape, checked_shape
from fastmove.collision.tile_layer import TileLayer
from fastmove.collision.world import World
from fastmove.levels.building.loose_parts import FLIP_COUNT, cell_codes, covered_tiles, overhangs
from fastmove.levels.building.merging import ByIdAndFlip, Joined, ShapedLayer, joined_layers
from fastmove.levels.building.pasting import keep_new_ids
from fastmove.levels.building.pieces import Piece
from fastmove.levels.building.shaping import Part, Role, Shaper, TileShapes, flipped_shapes
from fastmove.levels.building.trapezoids import PieceBudget
from fastmove.levels.contents import stacked_tiles, tile_counts
from fastmove.levels.errors import LevelError, Within
from fastmove.levels.model import LevelData, LevelLayer, LevelObject
from fastmove.levels.numbering import numbered_names
from fastmove.levels.walls.collision_layers import DEFAULT_BITS, CollisionLayers
from fastmove.levels.walls.selection import Select, check_matches

Overrides: TypeAlias = Mapping[Any, Shape | Sequence[Shape] | None]  # by id, range or Select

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
    """What one call has chosen as walls. `build_grid` takes its walls from one too."""

    level: LevelData
    roles: dict[Role, list[Select]]  # an earlier role beats a later one
    overrides: dict[Select, list[Shape]]
    collision_layers: CollisionLayers
    parts: Sequence[LevelData] = ()  # a project's levels, if `level` joins their layers
    budget: PieceBudget = field(default_factory=PieceBudget)
    _used_overrides: set[Select] = field(default_factory=set)

    def world(self, bounded: Any) -> World:
        if self.level.orientation == "hexagonal":
            raise LevelError(
                f"{self.level.source} is hexagonal, and a World's tiles are rectangles; "
                "use level.grid(), which gives a Grid of hexes"
            )
        layers, of_tiles, of_objects = self.walls()
        sides = [*bounded] if isinstance(bounded, Iterator) else bounded
        world = self.assemble(layers, of_tiles + of_objects, sides)
        if any(level.pixel_size for level in self.parts or [self.level]):
            with Within(self.level.source):
                _bound_cut_cells(world, self.level, sides)
        return world

    def walls(
        self, *, for_grid: bool = False
    ) -> tuple[list[TileLayer], list[PartGroup], list[PartGroup]]:
        """The tile layers, the parts of tiles that those cannot hold, and the parts of objects."""
        for role, selection in self.roles.items():
            for select in selection:
                check_matches(self.level, role, select)
        shaped: list[ShapedLayer] = []
        of_tiles: list[PartGroup] = []
        of_objects: list[PartGroup] = []
        for level, layer, shaper in self._each_layer(for_grid):
            with Within(f"{level.source}: layer {layer.name!r}"):
                bits = self._layer_bits(layer)
                if layer.ids.size:
                    placed = self._placed_shapes(layer, shaper)
                    shaped.append(ShapedLayer(layer, placed, shaper, bits, level.name))
                    parts = [*overhangs(layer, placed, self.budget), *covered_tiles(layer, placed)]
                    of_tiles.append(PartGroup(parts, bits))
                for thing in layer.objects:
                    with Within("object", thing.id):
                        group = self._object_group(layer, thing, shaper)
                    if group.parts:
                        of_objects.append(group)
        layers = [self._tile_layer(joined) for joined in joined_layers(shaped)]
        for built, name in zip(
            layers, numbered_names([each.name or "" for each in layers]), strict=True
        ):
            built.name = name
        self.collision_layers.check_used(self.level.source)
        if unused := [
            key for key in self.overrides if not (key.optional or key in self._used_overrides)
        ]:
            source = self.level.source
            raise LevelError(
                f"shapes has {unused[0]}, which matches nothing that is chosen in {source}"
            )
        return layers, of_tiles, of_objects

    def assemble(self, layers: list[TileLayer], groups: list[PartGroup], bounded: Any) -> World:
        """A world of the layers, with a static for each part that is a block or a slope."""
        blanks = [  # so that the world has each level's extent
            TileLayer(np.zeros(level.size[::-1], np.int8), level.tile_size, {}, origin=level.origin)
            for level in self.parts or [self.level]
            if all(level.size) and not any(layer.ids.size for layer in level.layers)
        ]
        world = World(layers + blanks, bounded=bounded)
        with Within(self.level.source):
            for parts, bits, source in groups:
                for part in parts:
                    if isinstance(part, Piece):
                        world.add_static(*part, collision_layer=bits, source=source)
        return world

    def _each_layer(self, for_grid: bool) -> Iterator[tuple[LevelData, LevelLayer, Shaper]]:
        """Each layer, with its level and that level's shaper. The levels share their budgets."""
        for_unplaced = PieceBudget()
        for level in self.parts or [self.level]:
            shaper = Shaper(level, for_grid=for_grid)
            shaper.budget, shaper.for_unplaced.budget = self.budget, for_unplaced
            yield from ((level, layer, shaper) for layer in level.layers)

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

    def _placed_shapes(self, layer: LevelLayer, shaper: Shaper) -> ByIdAndFlip:
        keys = {(tile, 0) for tile in tile_counts(layer)}
        keys.update((tile.id, tile.flip) for tile in stacked_tiles(layer))
        if layer.flips is not None:
            codes = np.unique(cell_codes(layer)[(layer.flips > 0) & (layer.ids != 0)])
            keys.update(divmod(code, FLIP_COUNT) for code in codes.tolist())
        return {key: self._tile_shapes(layer, *key, shaper) for key in sorted(keys)}

    def _tile_layer(self, joined: Joined) -> TileLayer:
        """Ids that the layer lacks get their shapes too, for the game to put there later."""
        named = {
            id
            for select in chain(self.overrides, *self.roles.values())
            for ids in (vars(select)["ids"] or (), vars(select)["exclude_ids"])
            for id in ids[:_MAX_RANGE_IDS]
            if isinstance(id, int) and id > 0
        }
        by_id = {tile: own for (tile, flip), own in joined.shapes.items() if not flip}
        for layer, _, shaper, *_ in joined.members:
            for tile in sorted((layer.tiles.keys() | named) - by_id.keys()):
                by_id[tile] = []
                with suppress(LevelError):  # a flaw in a tile that is not placed stops nothing
                    by_id[tile] = self._tile_shapes(layer, tile, 0, shaper.for_unplaced).inside
        layer, _, shaper, bits, _ = joined.members[0]
        with Within(f"{self.level.source}: layer {layer.name!r}"):
            others = self._tile_shapes(layer, _UNUSED_ID, 0, shaper).inside
            shapes: dict[Any, list[Shape]] = {range(1, _UNUSED_ID): others} if others else {}
            shapes |= {
                tile: own
                for tile, own in by_id.items()
                if tile and (own != others or tile >= _UNUSED_ID)
            }
            if joined.flips is not None:
                shapes |= {
                    (tile, flip): own
                    for (tile, flip), own in joined.shapes.items()
                    if flip and (own or by_id.get(tile))
                }
            built = TileLayer(
                joined.ids,
                layer.tile_size,
                shapes,
                name=layer.name,
                origin=joined.origin,
                flips=joined.flips,
                collision_layer=bits,
            )
        if self.parts:
            keep_new_ids(built, joined.new_ids)
        return built

    def _tile_shapes(self, layer: LevelLayer, tile: int, flip: int, shaper: Shaper) -> TileShapes:
        role, override = self._choose(lambda select: select._matches_tile(layer, tile))
        if role is None or override is not None:
            flipped = (flipped_shapes(shape, flip, layer.tile_size) for shape in override or ())
            return TileShapes([shape for each in flipped for shape in each], [])
        with Within("tile", tile):
            return shaper.of_tile(layer, tile, flip, role)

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


def _bound_cut_cells(world: World, level: LevelData, bounded: Any) -> None:
    """A world's edges are its layers', so wall off what their last cells have beyond the level."""
    if isinstance(bounded, Iterable):
        sides = [bounded] if isinstance(bounded, str) else list(bounded)
    else:
        sides = ["right", "bottom"] if bounded else []
    left, top, width, height = world.rect
    right, bottom = level.rect[0] + level.rect[2], level.rect[1] + level.rect[3]
    if "right" in sides and right < left + width:
        world.add_static((right, top, left + width - right, height), collision_layer=ALL)
    if "bottom" in sides and bottom < top + height:
        world.add_static((left, bottom, width, top + height - bottom), collision_layer=ALL)


def _in_role(shape: Shape, role: Role) -> Shape:
    """The user's shape, made one-way or a ladder if the thing was chosen as one."""
    if role == "solid" or isinstance(shape, Ladder):
        return shape
    if role == "ladders":
        return LADDER
    return ONE_WAY if getattr(shape, "ceiling", False) else replace(shape, one_way=True)
