"""The public face of a level from an editor."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fastmove._base import checks, state
from fastmove._base.types import Point, Rect
from fastmove.collision.scene._queries import open_cells
from fastmove.collision.tile_layer import checked_tile_size
from fastmove.collision.world import World
from fastmove.levels import default_walls, saving
from fastmove.levels.build_world import Overrides, Role, WorldBuilder, checked_overrides
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.ldtk import read_ldtk
from fastmove.levels.model import LevelData, LevelLayer, LevelObject, Properties, TileInfo
from fastmove.levels.selection import Select, Selector, selects
from fastmove.levels.tiled import read_tiled
from fastmove.paths.frame import SNAP
from fastmove.paths.grid import Grid


class _Layers(dict[str, LevelLayer]):
    def __missing__(self, name: str) -> LevelLayer:
        raise KeyError(f"no layer is named {name!r}; the names are {list(self)}")


class Level(state.Saved):
    """A map from Tiled or LDtk, in the editor's pixels with y pointing down."""

    __module__ = "fastmove"
    _OWN = frozenset({"_data"})

    def __init__(self, data: LevelData) -> None:
        self._data = checks.instance("data", data, LevelData)

    @property
    def name(self) -> str:
        return self._data.name

    @property
    def size(self) -> tuple[int, int]:
        """In tiles."""
        return self._data.size

    @property
    def tile_size(self) -> Point:
        return self._data.tile_size

    @property
    def rect(self) -> Rect:
        """In the world. An infinite map's can start anywhere."""
        (width, height), (across, down) = self.size, self.tile_size
        return *self._data.origin, width * across, height * down

    @property
    def properties(self) -> Properties:
        return self._data.properties

    @property
    def layers(self) -> dict[str, LevelLayer]:
        """By name, from the back to the front."""
        return _Layers((layer.name, layer) for layer in self._data.layers)

    def tile_properties(self, id: int) -> Properties:
        return dict(self._data.tiles.get(checks.integer("id", id), TileInfo()).properties)

    def find(
        self, *, layer: str | None = None, name: str | None = None, type: str | None = None
    ) -> list[LevelObject]:
        """The objects that match all that is given."""
        select, layers = Select(layer=layer, name=name, type=type), self._data.layers
        if layer is not None and not any(layer in (each.name, each.own_name) for each in layers):
            raise LevelError(f"{self._data.source} has no layer {layer!r}, only {[*self.layers]}")
        return [
            thing for each in layers for thing in each.objects if select._takes_object(each, thing)
        ]

    def wall_rule(self) -> Select:
        """What `solid` defaults to. Raises, listing the candidates, unless that is plain."""
        return default_walls.wall_rule(self._data)

    def world(
        self,
        *,
        solid: Selector | None = None,
        one_way: Selector | None = None,
        ladders: Selector | None = (),
        shapes: Overrides | None = None,
        bounded: bool | str | Iterable[str] = False,
    ) -> World:
        """Every tile layer, and a static for each chosen object.

        A selector is a layer's name, a Select, or a list of them. `ladders` beats `one_way`, which
        beats `solid`. `shapes` overrides the shapes of chosen things, by id, range or Select.
        """
        builder = self._builder(solid, shapes)
        others: dict[Role, list[Select]] = {
            "ladders": selects("ladders", () if ladders is None else ladders),
            "one_way": selects("one_way", () if one_way is None else one_way),
        }
        return replace(builder, roles=others | builder.roles).world(bounded)

    def grid(
        self, *, solid: Selector | None = None, shapes: Overrides | None = None, **options: Any
    ) -> Grid:
        """A Grid over the level, closed wherever a solid tile or object is. `options` go to it."""
        world = replace(self._builder(solid, shapes), whole_tiles=True).world(False)
        frames = {(layer.rect, layer.tile_size) for layer in world.layers if layer.has_shapes}
        extent, size = (
            frames.pop() if len(frames) == 1 and not world.statics else (self.rect, self.tile_size)
        )
        size = checked_tile_size("cell_size", options.pop("cell_size", size))
        width, height = (math.ceil(extent[2 + axis] / size[axis] - SNAP) for axis in (0, 1))
        check_level_size(f"the grid of {self._data.source}", width, height)
        walkable = open_cells(
            world._registry.scene, 1, extent[:2], size, range(width), range(height)
        )
        options.setdefault("origin", extent[:2])
        return Grid(walkable, cell_size=size, **options)

    def _builder(self, solid: Selector | None, shapes: Overrides | None) -> WorldBuilder:
        overrides = checked_overrides({} if shapes is None else shapes)
        if solid is None:
            try:
                solid = self.wall_rule()
            except LevelError:
                if not overrides:
                    raise
                solid = list(overrides)  # the user has said what is what
        return WorldBuilder(self._data, {"solid": selects("solid", solid)}, overrides)

    def __repr__(self) -> str:
        return f"<Level {self.name!r}, {self.size[0]}x{self.size[1]} tiles>"

    def _fields(self) -> state.State:
        return saving.save(self._data)

    def _load(self, fields: state.State) -> None:
        self._data = saving.load(fields)


def load_level(path: FilePath, *, name: str | None = None) -> Level:
    """A Tiled map, or a level of a project whose file ends in .ldtk: the first, or that `name`."""
    source = file_name(path)
    if source.lower().endswith((".ldtk", ".ldtkl")):
        return Level(read_ldtk(source, checks.optional("name", name, str)))
    if name is not None:
        raise ValueError(f"name picks a level of an .ldtk project, and {source} is not one")
    return Level(read_tiled(source))
