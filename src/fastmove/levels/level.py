"""`Level` and `load_level`: a map from Tiled or LDtk."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fastmove._base import checks, state
from fastmove._base.types import Point, Rect
from fastmove.collision.world import World
from fastmove.levels import default_walls, migrations, model
from fastmove.levels.build_grid import build_grid
from fastmove.levels.build_world import Overrides, Role, WorldBuilder, checked_overrides
from fastmove.levels.errors import LevelError
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.ldtk import is_ldtk, read_ldtk
from fastmove.levels.model import LevelData, LevelLayer, LevelObject, Properties, TileInfo
from fastmove.levels.selection import Select, Selector, selects
from fastmove.levels.tiled import read_tiled
from fastmove.paths.grid import Grid


class _Layers(state.Saved, dict[str, LevelLayer]):
    """Layers by name, with an error that lists the names. Saves refer to this class by name."""

    _OWN = frozenset({"layers"})

    def _fields(self) -> state.State:
        return {"layers": dict(self)}

    def _load(self, fields: state.State) -> None:
        self.update(fields["layers"])

    def __missing__(self, name: str) -> LevelLayer:
        raise KeyError(f"no layer is named {name!r}; the names are {list(self)}")


class Level(state.Saved):
    """A map from Tiled or LDtk, in the editor's pixels with y pointing down.

    Get one from `load_level`, then make a `World` or a `Grid` of it.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_data"})
    _MIGRATIONS = (migrations.level_from_1,)

    def __init__(self, data: LevelData) -> None:
        self._data = checks.instance("data", data, LevelData)

    @property
    def name(self) -> str:
        """A Tiled map's file name without its suffix, or an LDtk level's name."""
        return self._data.name

    @property
    def size(self) -> tuple[int, int]:
        """The width and height, in tiles."""
        return self._data.size

    @property
    def tile_size(self) -> Point:
        """The width and height of one tile, in pixels."""
        return self._data.tile_size

    @property
    def rect(self) -> Rect:
        """The extent in the world, as `(x, y, width, height)`. It may not start at (0, 0)."""
        return self._data.rect

    @property
    def properties(self) -> Properties:
        """The custom properties. An LDtk level also has `"world_position"`."""
        return self._data.properties

    @property
    def layers(self) -> dict[str, LevelLayer]:
        """The layers by name, from the back to the front."""
        return _Layers((layer.name, layer) for layer in self._data.layers)

    def tile_properties(self, id: int) -> Properties:
        """The custom properties of a tile of a Tiled map.

        LDtk's ids differ from layer to layer, so for those see `LevelLayer.tiles`.

        Args:
            id: The tile's id, as in `LevelLayer.ids`.

        Returns:
            A new dict, which is empty if the tile has no properties or does not exist.

        Raises:
            TypeError: If `id` is not a whole number.
        """
        return dict(self._data.tiles.get(checks.integer("id", id), TileInfo()).properties)

    def find(
        self, *, layer: str | None = None, name: str | None = None, type: str | None = None
    ) -> list[LevelObject]:
        """The objects that match every argument given.

        Args:
            layer: The name of their layer.
            name: Their name.
            type: Their class in Tiled, or their identifier in LDtk.

        Returns:
            The objects, from the back layer to the front one. The list may be empty.

        Raises:
            LevelError: If no layer is named `layer`.
            TypeError: If an argument is not a string or None.
        """
        select, layers = Select(layer=layer, name=name, type=type), self._data.layers
        if layer is not None and not any(layer in (each.name, each.own_name) for each in layers):
            raise LevelError(f"{self._data.source} has no layer {layer!r}, only {[*self.layers]}")
        return [
            thing
            for each in layers
            for thing in each.objects
            if select._matches_object(each, thing)
        ]

    def wall_rule(self) -> Select:
        """The walls that `world` and `grid` use when `solid` is left out.

        The level must mark them in exactly one way: a layer named `collision`, `collisions`,
        `walls` or `solid` that holds one kind of thing; a boolean tile property `collides` or
        `solid`; or an IntGrid that defines one value.

        Returns:
            A `Select` that matches the walls.

        Raises:
            LevelError: If the walls are not marked in just one way. It lists the candidates.
        """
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
        """Build a `World` with every tile layer, and statics for the chosen objects.

        A selector is a layer's name, a `Select`, or a list of them. Where several match,
        `ladders` beats `one_way`, which beats `solid`.

        Args:
            solid: A selector for the walls, by default `wall_rule()`. `[]` means none.
            one_way: A selector for the floors that block only from above.
            ladders: A selector for the ladders.
            shapes: Replaces the shapes of chosen things. A key is an id, a tuple or range of ids,
                or a `Select`, and a value is a shape, a list of shapes or None. If the level has
                no `wall_rule()`, the keys also stand in for a missing `solid`.
            bounded: Which edges of the world block, as for `World`.

        Returns:
            A new world, whose layers have the names of the level's.

        Raises:
            LevelError: If the walls are unclear, a selector or a key of `shapes` matches nothing,
                or a chosen shape cannot be made of blocks and slopes.
            TypeError: If a selector or a shape has the wrong type.
            ValueError: If `bounded` names an unknown edge.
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
        """Build a `Grid` over the level, with a wall wherever a solid tile or object is.

        A solid tile closes its whole cell, and a line on the border of two cells closes the step
        between them. The cells are those of the one tile layer chosen, or else the level's.

        Args:
            solid: A selector for the walls, as for `world`.
            shapes: Replaces the shapes of chosen things, as for `world`.
            **options: Passed to `Grid`. A `cell_size` divides the same extent into other cells.

        Returns:
            A new, editable grid in world units.

        Raises:
            LevelError: As for `world`, or if the grid would be too large.
            TypeError: If a selector, a shape or an option has the wrong type.
            ValueError: If `Grid` refuses an option, or `hex` is given.
        """
        return build_grid(self._builder(solid, shapes), options)

    def _builder(self, solid: Selector | None, shapes: Overrides | None) -> WorldBuilder:
        overrides = checked_overrides({} if shapes is None else shapes)
        if solid is None:
            try:
                solid = self.wall_rule()
            except LevelError:
                if not overrides:
                    raise
                solid = list(overrides)  # `shapes` alone then chooses the walls
        return WorldBuilder(self._data, {"solid": selects("solid", solid)}, overrides)

    def __repr__(self) -> str:
        return f"<Level {self.name!r}, {self.size[0]}x{self.size[1]} tiles>"

    def _fields(self) -> state.State:
        return vars(self._data) | {
            "layers": [layer.__getstate__() for layer in self._data.layers],
            "tiles": model.packed_tiles(self._data.tiles),
        }

    def _load(self, fields: state.State) -> None:
        unpacked: state.State = {
            "layers": [LevelLayer._restored(layer) for layer in fields["layers"]],
            "tiles": model.unpacked_tiles(fields["tiles"]),
        }
        self._data = LevelData(**fields | unpacked)


def load_level(path: FilePath, *, name: str | None = None) -> Level:
    """Read a Tiled map, or one level of an LDtk project.

    Args:
        path: An LDtk project if it ends in `.ldtk`, and otherwise an orthogonal Tiled map in XML
            or JSON. The tilesets, templates and level files that it refers to are read too.
        name: Which level of an LDtk project, as `"Level"` or `"World/Level"`. By default, the
            first.

    Returns:
        The level.

    Raises:
        LevelError: If a file is missing, malformed or too large, or `name` does not pick exactly
            one level.
        TypeError: If `path` is not a string or a path, or `name` is not a string.
        ValueError: If `name` is given for a Tiled map.
    """
    source = file_name(path)
    if is_ldtk(source):
        return Level(read_ldtk(source, checks.optional("name", name, str)))
    if name is not None:
        raise ValueError(f"name picks a level of an .ldtk project, and {source} is not one")
    return Level(read_tiled(source))
