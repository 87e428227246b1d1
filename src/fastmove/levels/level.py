"""`Level` and `load_level`: a map from Tiled or LDtk."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from fastmove._base import checks, state
from fastmove._base.limits import check_size
from fastmove._base.types import FloatArray, Indexable, Point, Rect
from fastmove.collision.world import World
from fastmove.collision.zones import Zone
from fastmove.levels import migrations, model
from fastmove.levels.building.grid import build_grid
from fastmove.levels.building.shaping import Role
from fastmove.levels.building.world import Overrides, WorldBuilder, checked_overrides
from fastmove.levels.building.zones import build_zones
from fastmove.levels.colors import Rgba
from fastmove.levels.contents import sheet_of
from fastmove.levels.errors import LevelError, Within
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.ldtk import is_ldtk, read_ldtk
from fastmove.levels.model import (
    NO_INFO,
    LevelData,
    LevelLayer,
    LevelObject,
    Orientation,
    Properties,
    Source,
)
from fastmove.levels.picture import draw_picture
from fastmove.levels.sprites import Sprite, colored_sprites, source_of
from fastmove.levels.tiled import is_world, read_tiled
from fastmove.levels.walls import default_walls
from fastmove.levels.walls.collision_layers import BitsBySelector, CollisionLayers
from fastmove.levels.walls.selection import Select, Selector, selects
from fastmove.paths._path import Path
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
        """The width and height of one tile, in pixels. An isometric level's are square."""
        return self._data.tile_size

    @property
    def orientation(self) -> Orientation:
        """`"orthogonal"`, `"isometric"` or `"hexagonal"`."""
        return self._data.orientation

    @property
    def rect(self) -> Rect:
        """The extent in the world, as `(x, y, width, height)`. It may not start at (0, 0)."""
        return self._data.rect

    @property
    def properties(self) -> Properties:
        """The custom properties. An LDtk level also has `"world_position"`."""
        return self._data.properties

    @property
    def background(self) -> Rgba | None:
        """The colour behind it, as `(red, green, blue, alpha)` from 0 to 255, or None."""
        return self._data.background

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
        return dict(self._data.tiles.get(checks.integer("id", id), NO_INFO).properties)

    def tile_image(self, id: int, layer: str | None = None) -> tuple[str, Source] | None:
        """Where a tile's art is.

        Args:
            id: The tile's id, as in `LevelLayer.ids` or `LevelObject.tile`.
            layer: The name of its layer. Only an LDtk level with several tilesets needs it.

        Returns:
            The path of the image and the tile's `(x, y, width, height)` in it, or None if the
            tile has no art or does not exist.

        Raises:
            LevelError: If no layer is named `layer`, the answer differs from layer to layer, or
                the level was saved by 0.1.0, which kept no art.
            TypeError: If `id` is not a whole number, or `layer` is not a string or None.
        """
        id, layers = checks.integer("id", id), self._layers_with_art(layer)
        with Within(self._data.source):
            sheets = {sheet for each in layers if (sheet := sheet_of(each, id))}
            found = {(sheet.image, source_of(sheet, id)) for sheet in sheets}
            if len(found) > 1:
                raise ValueError(f"tile {id} differs from layer to layer, so name its layer")
        return found.pop() if found else None

    def picture(self, layer: str | None = None, time: float = 0) -> Image.Image:
        """Draw the level as its editor does, with tints, transparent colours and the background.

        Args:
            layer: The name of one layer, visible or not, to draw alone with no background. By
                default, every visible layer.
            time: The seconds since its animations began.

        Returns:
            A new Pillow image in RGBA, of the same size for every layer. Its `info["origin"]` is
            the screen position of its top left.

        Raises:
            LevelError: As for `sprites`, or if an image cannot be read, or the picture would have
                more than 2**26 pixels.
            TypeError: If `layer` is not a string or None, or `time` is not a number.
            ValueError: If `time` is not finite.
        """
        shown, time = self._layers_to_draw(layer), checks.number("time", time)
        with Within(self._data.source):
            return draw_picture(self._data, shown, time, self.background if layer is None else None)

    def sprites(self, layer: str | None = None, time: float = 0) -> list[Sprite]:
        """What to draw: a `Sprite` for each placed tile, visible tile object and layer's image.

        Args:
            layer: The name of one layer, visible or not. By default, every visible layer.
            time: The seconds since its animations began.

        Returns:
            The sprites, from the back to the front, placed as in the editor's picture.

        Raises:
            LevelError: If no layer is named `layer`, a layer uses a missing tileset or template,
                an image of unstated size cannot be read, images repeat more than 2**20 times,
                or the level was saved by 0.1.0, which kept no art.
            TypeError: If `layer` is not a string or None, or `time` is not a number.
            ValueError: If `time` is not finite.
        """
        shown, time = self._layers_to_draw(layer), checks.number("time", time)
        with Within(self._data.source):
            return [sprite for sprite, _, _ in colored_sprites(self._data, shown, time)]

    def to_screen(self, points: Indexable) -> FloatArray:
        """Where points of the level are in the editor's picture. Only isometric levels differ.

        Args:
            points: One `(x, y)`, or a sequence or array of them.

        Returns:
            A new array of the same shape.

        Raises:
            TypeError: If `points` does not hold numbers.
            ValueError: If `points` has the wrong shape, or is not finite.
        """
        x, y = _coordinates(points)
        diamond = self._data.isometric
        return np.stack(diamond.to_screen(x, y) if diamond else (x, y), axis=-1)

    def from_screen(self, points: Indexable) -> FloatArray:
        """Where points of the editor's picture are in the level. It undoes `to_screen`.

        Args:
            points: One `(x, y)`, or a sequence or array of them.

        Returns:
            A new array of the same shape.

        Raises:
            TypeError: If `points` does not hold numbers.
            ValueError: If `points` has the wrong shape, or is not finite.
        """
        x, y = _coordinates(points)
        diamond = self._data.isometric
        return np.stack(diamond.from_screen(x, y) if diamond else (x, y), axis=-1)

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
            LevelError: If no layer is named `layer`, or the objects to be searched use a missing
                tileset or template.
            TypeError: If an argument is not a string or None.
        """
        select, layers = Select(layer=layer, name=name, type=type), self._layers_named(layer)
        self._check_flaws(each for each in layers if each.objects)
        return [
            thing
            for each in layers
            for thing in each.objects
            if select._matches_object(each, thing)
        ]

    def zones(self, selector: Selector) -> list[Zone]:
        """Make a `Zone` of each chosen object, for a `Sensor` or a `Walker`.

        Points, text, lines and other objects with no area are left out, and so are the tiles of
        tile layers.

        Args:
            selector: A layer's name, a `Select`, or a list of them.

        Returns:
            The zones, in the order of `find`. Each has its object's name and outline, and that
            object as its `source`.

        Raises:
            LevelError: If a selector matches no object, unless it names an empty layer, or a
                chosen layer lacks a file.
            TypeError: If `selector` has the wrong type.
        """
        chosen = selects("selector", selector)  # which refuses None
        return build_zones(self._data, self._checked_selects("selector", chosen))

    def wall_rule(self) -> Select:
        """The walls that `world` and `grid` use when `solid` is left out.

        The level must mark them in exactly one way: a layer named `collision`, `collisions`,
        `walls` or `solid` that holds one kind of thing; a boolean tile property `collides` or
        `solid`; or an IntGrid that defines one value, unless it is named for something else.
        There are none if they would leave out another layer that is named as blocking.

        Returns:
            A `Select` that matches the walls.

        Raises:
            LevelError: If the walls are not marked in just one way. It lists the candidates.
        """
        return self._wall_rule("world")

    def world(
        self,
        *,
        solid: Selector | None = None,
        one_way: Selector | None = None,
        ladders: Selector | None = (),
        shapes: Overrides | None = None,
        collision_layers: BitsBySelector | None = None,
        bounded: bool | str | Iterable[str] = False,
    ) -> World:
        """Build a `World` with every tile layer, and statics for the chosen objects.

        A selector is a layer's name, a `Select`, or a list of them. Where several match,
        `ladders` beats `one_way`, which beats `solid`. An object's statics have it as their
        `source`.

        Args:
            solid: A selector for the walls, by default `wall_rule()`. `[]` means none.
            one_way: A selector for the floors that block only from above.
            ladders: A selector for the ladders.
            shapes: Replaces the shapes of chosen things. A key is an id, a tuple or range of ids,
                or a `Select`, and a value is a shape, a list of shapes or None. If the level has
                no `wall_rule()`, the keys also stand in for a missing `solid`.
            collision_layers: The layer bits of chosen things, which are otherwise 1. A key is a
                layer's name, a `Select` or a tuple of them, and the last that matches wins.
            bounded: Which edges of the world block, as for `World`.

        Returns:
            A new world, whose layers have the names of the level's.

        Raises:
            LevelError: If the walls are unclear, a selector or a key matches nothing,
                `collision_layers` splits a tile layer, the chosen shapes pass a limit, a chosen
                layer lacks a file, or the level is hexagonal.
            TypeError: If a selector, a shape or a collision layer has the wrong type.
            ValueError: If `bounded` names an unknown edge, or a collision layer does not fit 32
                bits.
        """
        builder = self._builder("world", solid, shapes, one_way, ladders, collision_layers)
        return builder.world(bounded)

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
            LevelError: As for `world` (but a hexagonal level gives a hex grid), or if the grid
                would be too large.
            TypeError: If a selector, a shape or an option has the wrong type.
            ValueError: If `Grid` refuses an option, or `hex` is not the level's own.
        """
        return build_grid(self._builder("grid", solid, shapes), options)

    def _wall_rule(self, method: str) -> Select:
        """An error suggests a call of `method`, or of `grid` for hexes, which make no world."""
        advise = partial(default_walls.advise_call, "grid" if self._data.hex else method)
        return default_walls.wall_rule(self._data, advise)

    def _builder(
        self,
        method: str,
        solid: Selector | None,
        shapes: Overrides | None,
        one_way: Selector | None = None,
        ladders: Selector | None = None,
        collision_layers: BitsBySelector | None = None,
    ) -> WorldBuilder:
        bits = CollisionLayers({} if collision_layers is None else collision_layers)
        overrides = checked_overrides({} if shapes is None else shapes)
        if solid is None:
            try:
                solid = self._wall_rule(method)
            except LevelError:
                if not overrides:
                    raise
                solid = list(overrides)  # `shapes` alone then chooses the walls
        chosen: dict[Role, Selector | None] = {
            "ladders": ladders,
            "one_way": one_way,
            "solid": solid,
        }
        roles = {role: self._checked_selects(role, selector) for role, selector in chosen.items()}
        return WorldBuilder(self._data, roles, overrides, bits)

    def _layers_named(self, layer: str | None) -> list[LevelLayer]:
        """The layers with a name, or all of them for None."""
        checks.optional("layer", layer, str)
        found = [each for each in self._data.layers if layer in (None, each.name, each.own_name)]
        if layer is not None and not found:
            raise LevelError(f"{self._data.source} has no layer {layer!r}, only {[*self.layers]}")
        return found

    def _layers_with_art(self, layer: str | None) -> list[LevelLayer]:
        if not self._data.has_art:
            raise LevelError(
                f"this level was saved by fastmove 0.1.0, so it lacks art; load "
                f"{self._data.source} again"
            )
        return self._layers_named(layer)

    def _layers_to_draw(self, layer: str | None) -> list[LevelLayer]:
        shown = [each for each in self._layers_with_art(layer) if each.visible or layer is not None]
        self._check_flaws(shown)
        return shown

    def _check_flaws(self, layers: Iterable[LevelLayer]) -> None:
        for layer in layers:
            if layer.flaw:
                raise LevelError(f"{self._data.source}: layer {layer.name!r}: {layer.flaw}")

    def _checked_selects(self, role: str, selector: Selector | None) -> list[Select]:
        """A selector as a list, once no layer that it could match lacks a file."""
        chosen = selects(role, () if selector is None else selector)
        self._check_flaws(
            layer
            for layer in self._data.layers
            if any(select._matches_layer(layer) for select in chosen)
        )
        return chosen

    def __repr__(self) -> str:
        return f"<Level {self.name!r}, {self.size[0]}x{self.size[1]} tiles>"

    def _fields(self) -> state.State:
        return vars(self._data) | {
            "layers": [layer.__getstate__() for layer in self._data.layers],
            "tiles": model.packed_tiles(self._data.tiles),
        }

    def _load(self, fields: state.State) -> None:
        check_size("the saved Level is damaged: it", *fields["size"])
        unpacked: state.State = {
            "layers": [LevelLayer._restored(layer) for layer in fields["layers"]],
            "tiles": model.unpacked_tiles(fields["tiles"]),
        }
        self._data = LevelData(**fields | unpacked)

    def _check_loaded(self) -> None:
        state.require("Level", isinstance(self._data.render_order, str), "it has no render order")
        is_bounded = all(abs(each) < 2**62 for each in self._data.drawn_cells or ())
        state.require("Level", is_bounded, "its picture is out of range")
        for layer in self._data.layers:
            layer._check_loaded()


def _coordinates(points: Indexable) -> FloatArray:
    """The x and the y of one point, or of each of several."""
    if isinstance(points, Path):
        raise TypeError("a Path holds cells, not points: convert each with grid.center_of")
    if checks.is_pair("points", points):
        return np.array(checks.point("points", points))
    return checks.rows("points", points, 2, "two numbers").T


def load_level(path: FilePath, *, name: str | None = None) -> Level:
    """Read a Tiled map, or one level of an LDtk project.

    Args:
        path: An LDtk project, or a Tiled map in XML or JSON. A `.json` file's content says
            which. The tilesets, templates and level files that it refers to are read too.
        name: Which level of an LDtk project, as `"Level"` or `"World/Level"`. By default, the
            first.

    Returns:
        The level.

    Raises:
        LevelError: If a file is missing, malformed or too large, or `name` does not pick exactly
            one level.
        TypeError: If `path` is not a string or a path, or `name` is not a string.
        ValueError: If `name` is given for a Tiled map.

    Example:
        >>> level = fm.load_level("docs/examples/cave.tmx")
        >>> world = level.world(solid="Ground")
        >>> [start] = level.find(name="start")
        >>> level.size, start.name
        ((16, 7), 'start')
    """
    source = file_name(path)
    if is_world(source):
        raise LevelError(f"{source} is a Tiled world of many maps; read it with load_project")
    if is_ldtk(source):
        return Level(read_ldtk(source, checks.optional("name", name, str)))
    if name is not None:
        raise ValueError(f"name picks a level of an .ldtk project, and {source} is not one")
    return Level(read_tiled(source))
