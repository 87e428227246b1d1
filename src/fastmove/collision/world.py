"""The public face of a level that bodies move through."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.geometry import distance_between
from fastmove._base.types import FloatArray, Point, PointLike, Rect, RectLike
from fastmove.collision import migrations, saving, world_grid
from fastmove.collision._body import Body, checked_size, handle
from fastmove.collision.bodies import Anchor, Bodies, checked_sizes
from fastmove.collision.colliders import Platform, Static
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.registry import Registry
from fastmove.collision.results import RayHit, Tile
from fastmove.collision.scene import _queries
from fastmove.collision.scene._scene import SIDES
from fastmove.collision.shapes import ALL, ONE_WAY, SOLID, Shape, checked_bits, checked_shape
from fastmove.collision.tile_layer import TileLayer, checked_tile_size
from fastmove.paths.grid import Grid

_Kind = TypeVar("_Kind", Static, Platform)


class World(state.Saved):
    """Tile layers, statics, platforms, and the bodies that move among them.

    Beyond the layers is open space. `bounded` puts walls round their extent instead: True for all
    four sides, or some of "left", "top", "right" and "bottom".
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_registry"})
    _MIGRATIONS = (migrations.world_from_1,)

    def __init__(
        self,
        layers: TileLayer | Iterable[TileLayer] = (),
        *,
        bounded: bool | str | Iterable[str] = False,
    ) -> None:
        listed = tuple(layers) if isinstance(layers, Iterable) else (layers,)
        if not all(isinstance(layer, TileLayer) for layer in listed):
            raise TypeError(f"layers must be TileLayers, not {checks.show(layers)}")
        if len(set(listed)) < len(listed):
            raise ValueError(f"layers holds the same layer twice: {checks.show(layers)}")
        if isinstance(bounded, Iterable):
            names = [bounded] if isinstance(bounded, str) else bounded
            sides = tuple(checks.choice("a side in bounded", side, SIDES) for side in names)
        else:
            sides = SIDES if checks.flag("bounded", bounded) else ()
        if sides and not listed:
            raise ValueError("a bounded world needs a layer, to say where its edges are")
        self._registry = Registry(listed, sides)

    @property
    def layers(self) -> tuple[TileLayer, ...]:
        return self._registry.layers

    @property
    def statics(self) -> list[Static]:
        return [each for each in self._registry.fixtures.values() if isinstance(each, Static)]

    @property
    def platforms(self) -> list[Platform]:
        return [each for each in self._registry.fixtures.values() if isinstance(each, Platform)]

    @property
    def rect(self) -> Rect:
        """The extent of the layers or, with none, of the statics."""
        rects = [layer.rect for layer in self.layers] or [each.rect for each in self.statics]
        return world_grid.union(rects or [(0.0, 0.0, 0.0, 0.0)])

    @property
    def tile_size(self) -> Point | None:
        """The smallest tile of the layers with shapes, or else of any. None with no layers."""
        layers = [layer for layer in self.layers if layer.has_shapes] or self.layers
        widths, heights = [[layer.tile_size[axis] for layer in layers] for axis in (0, 1)]
        return (min(widths), min(heights)) if layers else None

    def layer(self, name: str) -> TileLayer:
        """The first layer with this name."""
        names = [layer.name for layer in self.layers]
        if name not in names:
            raise ValueError(f"no layer is named {checks.show(name)}; the names are {names}")
        return self.layers[names.index(name)]

    def add_static(
        self, rect: RectLike, shape: Shape = SOLID, *, collision_layer: int = 1
    ) -> Static:
        """A shape stretched over any rect, which may be a line with no width or no height."""
        return self._add(Static, rect, checked_shape("shape", shape), collision_layer)

    def add_platform(
        self, rect: RectLike, *, one_way: bool = False, collision_layer: int = 1
    ) -> Platform:
        """A box that the game moves with `platform.move`."""
        shape = ONE_WAY if checks.flag("one_way", one_way) else SOLID
        return self._add(Platform, rect, shape, collision_layer)

    def _add(self, kind: type[_Kind], rect: RectLike, shape: Shape, collision_layer: int) -> _Kind:
        rect, bits = (
            checks.bounded_rect("rect", rect),
            checked_bits("collision_layer", collision_layer),
        )
        fixture = kind(self, self._registry.new_serial(), rect, shape, bits)
        fixture._enter()
        return fixture

    def add_body(
        self,
        position: PointLike,
        size: float | PointLike,
        *,
        anchor: Anchor = "center",
        collision_mask: int = ALL,
        floating: bool = False,
        squeeze_speed: float | None = None,
    ) -> Body:
        """A box with its `anchor` at `position`.

        A `floating` body is for top-down games: it slides along slopes on both axes, and follows
        no floor. `squeeze_speed` is how fast it leaves a solid; by default, 4 tiles a second.
        """
        positions = np.array([checks.point("position", position)])
        sizes = np.array([checked_size(size)])
        store = self._add_store(positions, sizes, anchor, collision_mask, floating, squeeze_speed)
        store.lone = True
        return handle(self, store, 0)

    def add_bodies(
        self,
        positions: ArrayLike,
        size: ArrayLike,
        *,
        anchor: Anchor = "center",
        collision_mask: int = ALL,
        floating: bool = False,
        squeeze_speed: float | None = None,
    ) -> Bodies:
        """Many bodies that move in one call, with one size for all or a (width, height) each."""
        places = checks.rows("positions", positions, 2, "(x, y)")
        sizes = checked_sizes(size, len(places))
        store = self._add_store(places, sizes, anchor, collision_mask, floating, squeeze_speed)
        return Bodies(self, store)

    def _add_store(
        self,
        positions: FloatArray,
        sizes: FloatArray,
        anchor: str,
        mask: int,
        floating: bool,
        squeeze_speed: float | None,
    ) -> BodyStore:
        anchor = checks.choice("anchor", anchor, _step.ANCHORS)
        mask, floating = checked_bits("collision_mask", mask), checks.flag("floating", floating)
        if squeeze_speed is not None:
            squeeze_speed = checks.positive("squeeze_speed", squeeze_speed, 10**12)
        store = BodyStore(self._registry.scene, self._registry.new_serial(), len(positions))
        _step.set_up(store, sizes, mask, floating, squeeze_speed)
        _step.place_all(store, np.arange(store.count, dtype=np.int64), positions, anchor)
        self._registry.stores[store.serial] = store
        return store

    def raycast(
        self, start: PointLike, end: PointLike, *, collision_mask: int = ALL
    ) -> RayHit | None:
        """The first shape on a segment. One-way shapes count only from above, and ladders never."""
        start, end = checks.point("start", start), checks.point("end", end)
        mask = checked_bits("collision_mask", collision_mask)
        hit = _queries.cast(self._registry.scene, start, end, mask)
        if hit is None:
            return None
        point, normal, *numbers = hit
        distance, length = distance_between(start, point), distance_between(start, end)
        fraction = min(distance / length, 1.0) if length else 0.0
        return RayHit(*self._registry.describe(*numbers), normal, point, distance, fraction)

    def tiles_in(self, rect: RectLike, *, layer: TileLayer | str | None = None) -> list[Tile]:
        """Every tile that a rect overlaps, with a shape or not, layer by layer and row by row."""
        rect = checks.rect("rect", rect)
        if layer is not None and layer not in self.layers:
            layer = self.layer(layer)  # type: ignore[arg-type]
        return [
            Tile(each, (x, y), each._tiles.ids.item(y, x))
            for each in self.layers
            if layer in (None, each) and rect[2] and rect[3]
            for columns, rows in [each._tiles.cells_in(*rect)]
            for y in rows
            for x in columns
        ]

    def grid(
        self, *, collision_mask: int = ALL, cell_size: float | PointLike | None = None
    ) -> Grid:
        """A Grid of the cells that no solid tile or static overlaps, which follows later edits.

        The same arguments give the same grid.
        """
        stage, mask = self._registry, checked_bits("collision_mask", collision_mask)
        solid = [each for each in self.layers if each.has_shapes and each.collision_layer & mask]
        layers = solid or self.layers
        if cell_size is None:
            size = world_grid.shared_tile_size(layers)
        else:
            size = checked_tile_size("cell_size", cell_size)
        for follower in stage.followers:
            if (follower.mask, follower.grid.cell_size) == (mask, size):
                return follower.grid
        extent = self.rect
        if layers and size == layers[0].tile_size:
            extent = world_grid.aligned(extent, layers[0].origin, size)
        return self._follow(mask, world_grid.new_grid(stage.scene, mask, extent, size))

    def _follow(self, mask: int, grid: world_grid.WorldGrid) -> Grid:
        grid._saved_as = self._saved_part, ("Grid", len(self._registry.followers))
        self._registry.followers.append(world_grid.Follower(self._registry.scene, mask, grid))
        return grid

    def __repr__(self) -> str:
        return (
            f"<World of {len(self.layers)} layers and {len(self._registry.fixtures)} other shapes>"
        )

    def _saved_part(self, kind: str, *key: Any) -> Any:
        """The handle that a pickle names. This method's name is part of the saved format."""
        stage, serial = self._registry, key[0]
        if kind == "Grid":
            return stage.followers[serial].grid
        if kind in _FIXTURES:  # a removed one comes back as removed
            return stage.fixtures.get(serial) or _FIXTURES[kind](self, serial, _NO_RECT, SOLID, 0)
        store = stage.stores.get(serial) or BodyStore(stage.scene, serial, 0)
        return Bodies(self, store) if kind == "Bodies" else handle(self, store, key[1])

    def _fields(self) -> state.State:
        stage = self._registry
        return {
            "layers": stage.layers,
            "bounded": stage.sides,
            "next_serial": stage.next_serial,
            "fixtures": [each._saved() for each in stage.fixtures.values()],
            "stores": [saving.save_store(store) for store in stage.stores.values()],
            "grids": [
                (each.mask, state.stamped(**each.grid._fields())) for each in stage.followers
            ],
        }

    def _load(self, fields: state.State) -> None:
        World.__init__(self, fields["layers"], bounded=fields["bounded"])
        stage = self._registry
        for fixture in fields["fixtures"]:
            _FIXTURES[fixture["kind"]]._enter_saved(self, fixture)
        for store in fields["stores"]:
            stage.stores[store["serial"]] = saving.load_store(stage.scene, store)
        for mask, grid_state in fields["grids"]:
            grid = world_grid.WorldGrid.__new__(world_grid.WorldGrid)
            grid.__setstate__(grid_state)
            self._follow(mask, grid)
        stage.next_serial = fields["next_serial"]

    def _parts(self) -> list[Any]:
        return [
            *self._registry.fixtures.values(),
            *(each.grid for each in self._registry.followers),
        ]


_FIXTURES: dict[str, type[Static] | type[Platform]] = {"Static": Static, "Platform": Platform}
_NO_RECT = (0.0, 0.0, 0.0, 0.0)
