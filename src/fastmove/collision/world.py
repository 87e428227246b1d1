"""`World`: a level that bodies move through."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.snapshots import Restorable
from fastmove._base.types import Point, PointLike, Rect, RectLike
from fastmove.collision import claims, migrations, saving, world_grid
from fastmove.collision._body import Body, checked_size, handle, name_of
from fastmove.collision.bodies import Anchor, Bodies, checked_sizes
from fastmove.collision.colliders import COLLIDER_CLASSES, Platform, Static
from fastmove.collision.hits import RayHit, RayHits, ray_hit
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.options import DEFAULT_MAX_SLOPE, Options
from fastmove.collision.registry import Captured, Registry
from fastmove.collision.results import Tile
from fastmove.collision.scene import _rays
from fastmove.collision.scene._scene import SIDES
from fastmove.collision.shapes import ALL, ONE_WAY, SOLID, Shape, checked_bits, checked_shape
from fastmove.collision.targets import (
    Ignored,
    Target,
    checked_target,
    checked_targets,
    compile_targets,
    ignored_rows,
    name_among,
)
from fastmove.collision.tile_layer import TileLayer, checked_points, checked_tile_size
from fastmove.paths.grid import Diagonals, Grid
from fastmove.paths.map._moves import RULES

_Kind = TypeVar("_Kind", Static, Platform)
_NO_TARGETS: tuple[Target, ...] = ()
_NO_RECT = (0.0, 0.0, 0.0, 0.0)


class World(Restorable):
    """Tile layers, statics, platforms, and the bodies that move among them.

    Lengths are in world units, and y points down. A world belongs to one thread at a time.

    Args:
        layers: One `TileLayer` or several. They are not copied, so the world follows their edits.
        bounded: Which sides of the layers' extent are walls: True for all four, or some of "left",
            "top", "right" and "bottom". Beyond the others is open space.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: A layer is given twice, a side is unknown, or a bounded world has no layer.

    Example:
        >>> world = fm.World(fm.TileLayer([[0, 0, 1]], 16, {1: fm.SOLID}))
        >>> world.raycast((8, 8), (48, 8)).point
        (32.0, 8.0)
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_registry"})
    _MIGRATIONS = (migrations.world_from_1, migrations.world_from_2)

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
        """The tile layers, in the order given."""
        return self._registry.layers

    @property
    def statics(self) -> list[Static]:
        """A new list of the statics, oldest first."""
        return [each for each in self._colliders() if isinstance(each, Static)]

    @property
    def platforms(self) -> list[Platform]:
        """A new list of the platforms, oldest first."""
        return [each for each in self._colliders() if isinstance(each, Platform)]

    @property
    def rect(self) -> Rect:
        """The (x, y, width, height) that the layers cover or, with none, the statics."""
        rects = [layer.rect for layer in self.layers] or [each.rect for each in self.statics]
        return world_grid.union(rects or [_NO_RECT])

    @property
    def tile_size(self) -> Point | None:
        """The smallest tile of the layers with shapes, or else of any. None with no layers."""
        layers = [layer for layer in self.layers if layer.has_shapes] or self.layers
        widths, heights = [[layer.tile_size[axis] for layer in layers] for axis in (0, 1)]
        return (min(widths), min(heights)) if layers else None

    def layer(self, name: str) -> TileLayer:
        """Find a layer by name.

        Args:
            name: The `name` of a `TileLayer`.

        Returns:
            The first layer with that name.

        Raises:
            ValueError: No layer has it.
        """
        names = [layer.name for layer in self.layers]
        if name not in names:
            raise ValueError(f"no layer is named {checks.show(name)}; the names are {names}")
        return self.layers[names.index(name)]

    def add_static(
        self, rect: RectLike, shape: Shape = SOLID, *, collision_layer: int = 1, source: Any = None
    ) -> Static:
        """Add a fixed shape at any place and size.

        Args:
            rect: Its (x, y, width, height), which may be a line with no width or no height.
            shape: The shape to stretch over `rect`.
            collision_layer: 32 bits. A body meets it if the body's mask shares one of them.
            source: Any object that it stands for, such as the level's door.

        Returns:
            The new static.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: `rect` has a negative size or reaches beyond 2^24 of zero, or
                `collision_layer` does not fit 32 bits.
        """
        return self._add(Static, rect, checked_shape("shape", shape), collision_layer, source)

    def add_platform(
        self, rect: RectLike, *, one_way: bool = False, collision_layer: int = 1
    ) -> Platform:
        """Add a box that moves by `Platform.move`, or along a path from `Platform.follow`.

        Args:
            rect: Where it starts, as (x, y, width, height).
            one_way: Whether it is only a floor.
            collision_layer: 32 bits. A body meets it if the body's mask shares one of them.

        Returns:
            The new platform.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: `rect` has a negative size or reaches beyond 2^24 of zero, or
                `collision_layer` does not fit 32 bits.
        """
        shape = ONE_WAY if checks.flag("one_way", one_way) else SOLID
        return self._add(Platform, rect, shape, collision_layer, None)

    def _add(
        self, kind: type[_Kind], rect: RectLike, shape: Shape, collision_layer: int, source: Any
    ) -> _Kind:
        rect, bits = (
            checks.bounded_rect("rect", rect),
            checked_bits("collision_layer", collision_layer),
        )
        collider = kind(self, self._registry.new_serial(), rect, shape, bits, source)
        collider._register()
        return collider

    def add_body(
        self,
        position: PointLike,
        size: float | PointLike,
        *,
        anchor: Anchor = "center",
        collision_mask: int = ALL,
        floating: bool = False,
        squeeze_speed: float | None = None,
        solid: bool = False,
        pushable: bool = False,
        collision_layer: int = 1,
        step_height: float | None = None,
        max_slope: float = DEFAULT_MAX_SLOPE,
    ) -> Body:
        """Add a box that moves.

        Args:
            position: Where to put it, as (x, y). A body put inside a solid is `embedded`.
            size: A (width, height), or one number for both; at least 2^-16.
            anchor: Which point of the box goes there: "center", "feet" or "topleft".
            collision_mask: The bits of the collision layers to meet.
            floating: True for top-down games, where a body follows no floor and slides along slopes
                on both axes.
            squeeze_speed: How fast a body leaves a solid that it is inside, in world units a
                second. None is 4 tiles a second.
            solid: Whether it blocks other bodies and rays, and can push and carry solid ones.
            pushable: Whether solid bodies push it out of their way. This implies `solid`.
            collision_layer: A solid body's 32 bits. It stops a body whose mask shares one of them.
            step_height: On a floor, it steps up and down by less than this. None is a quarter of
                its height or of a tile, whichever is less.
            max_slope: The steepest slope that it walks, as rise over run. Any steeper is a wall.

        Returns:
            The new body, at rest.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: A number is out of range, or `anchor` is unknown.
        """
        positions = checks.points_for("position", checks.point("position", position), 1)
        sizes = checks.points_for("size", checked_size(size), 1)
        anchor_name = str(checks.choice("anchor", anchor, _step.ANCHORS))
        options = Options(
            collision_mask, floating, squeeze_speed, solid, pushable, collision_layer, step_height,
            max_slope,
        ).checked()  # fmt: skip
        table = self._registry.bodies
        table.reserve(1, options.solid)
        store, row = table.add_single(self._registry.new_serial())
        _step.init_rows(store, row, positions, sizes, anchor_name, options)
        table.track_rows(store, row, 1)
        return handle(self, table, store, row)

    def add_bodies(
        self,
        positions: ArrayLike,
        size: ArrayLike,
        *,
        anchor: Anchor = "center",
        collision_mask: int = ALL,
        floating: bool = False,
        squeeze_speed: float | None = None,
        solid: bool = False,
        pushable: bool = False,
        collision_layer: int = 1,
        step_height: float | None = None,
        max_slope: float = DEFAULT_MAX_SLOPE,
    ) -> Bodies:
        """Add many boxes that move in one call.

        Args:
            positions: An (x, y) for each.
            size: One number or (width, height) for all, or a (width, height) each; at least 2^-16.
            anchor: Which point of the box goes there: "center", "feet" or "topleft".
            collision_mask: The bits of the collision layers to meet.
            floating: True for top-down games, where a body follows no floor and slides along slopes
                on both axes.
            squeeze_speed: How fast a body leaves a solid that it is inside, in world units a
                second. None is 4 tiles a second.
            solid: Whether it blocks other bodies and rays, and can push and carry solid ones.
            pushable: Whether solid bodies push it out of their way. This implies `solid`.
            collision_layer: A solid body's 32 bits. It stops a body whose mask shares one of them.
            step_height: On a floor, it steps up and down by less than this. None is a quarter of
                its height or of a tile, whichever is less.
            max_slope: The steepest slope that it walks, as rise over run. Any steeper is a wall.

        Returns:
            The new batch, at rest, with a row for each position.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: A number is out of range, the sizes do not match the positions, or `anchor`
                is unknown.
        """
        places = checks.rows("positions", positions, 2, "(x, y)")
        sizes = checked_sizes(size, len(places))
        anchor_name = str(checks.choice("anchor", anchor, _step.ANCHORS))
        options = Options(
            collision_mask, floating, squeeze_speed, solid, pushable, collision_layer, step_height,
            max_slope,
        ).checked()  # fmt: skip
        serial, table = self._registry.new_serial(), self._registry.bodies
        table.reserve(len(places), options.solid)
        store = table.add_batch(serial, len(places))
        _step.init_rows(store, 0, places, sizes, anchor_name, options)
        table.track_rows(store, 0, len(places))
        bodies = self._registry.batches[serial] = Bodies(self, serial, store)
        return bodies

    def raycast(
        self,
        start: PointLike,
        end: PointLike,
        *,
        collision_mask: int = ALL,
        ignore: Ignored | None = None,
        targets: Target | Iterable[Target] = (),
    ) -> RayHit | None:
        """Find the first shape, solid body or target on a segment.

        A one-way shape counts only at its blocking face, and a ladder never.

        Args:
            start: Where the ray starts, as (x, y). Inside a solid, it hits at once.
            end: Where it ends.
            collision_mask: The bits of the collision layers to hit.
            ignore: What to pass through, such as whoever casts the ray: a `Body`, or a pair of a
                crowd, formation or batch and one row of it.
            targets: One or several of `Body`, `Bodies`, `Crowd` and `Formation` to hit as well,
                whatever their layers, solid or not.

        Returns:
            The hit, or None if the segment is clear.

        Raises:
            TypeError: An argument has the wrong type.
            IndexError: The row of `ignore` is out of range.
            ValueError: A point or the mask is out of range, `ignore` or a target is another
                world's, or `ignore` has several rows.
        """
        registry, mask = self._registry, checked_bits("collision_mask", collision_mask)
        listed = () if targets is _NO_TARGETS else checked_targets(targets, self)
        ignored = None
        if isinstance(ignore, Body) and ignore.world is self:  # the common case, kept quick
            ignored = name_of(ignore)
        elif ignore is not None:
            source, rows = ignored_rows(ignore, listed, self)
            if len(rows) != 1:
                raise ValueError(f"ignore must have one row, not {len(rows)}")
            ignored = source, rows[0]
        seen = compile_targets(listed) if listed else None
        found = _rays.cast(registry.collector, start, end, mask, ignored, seen)
        return None if found is None else ray_hit(self, listed, found)

    def raycasts(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        collision_mask: int = ALL,
        ignore: Bodies | Ignored | None = None,
        targets: Target | Iterable[Target] = (),
    ) -> RayHits:
        """Cast many rays in one call, each with the same result as `raycast`.

        Args:
            starts: Where they start: (n, 2) for n rays, or (n, k, 2) for n rows of k rays. One
                (x, y) serves every ray, (n, 2) every ray of its row, and an axis of length 1 is
                repeated.
            ends: Where they end, in any of the same shapes.
            collision_mask: The bits of the collision layers to hit.
            ignore: A body that every ray passes through, or a batch of n bodies, of which the rays
                of row i pass through body i. Or a pair of a crowd, formation or batch and rows of
                it: one row for all, one for each row of rays, or a mask of as many.
            targets: One or several of `Body`, `Bodies`, `Crowd` and `Formation` to hit as well,
                whatever their layers, solid or not.

        Returns:
            Arrays with an entry for each ray.

        Raises:
            TypeError: An argument has the wrong type.
            IndexError: A row of `ignore` is out of range.
            ValueError: A point or the mask is out of range, the shapes do not match, `ignore` or a
                target is another world's, or `ignore` has the wrong length.
        """
        starts, ends = checked_points("starts", starts), checked_points("ends", ends)
        mask = checked_bits("collision_mask", collision_mask)
        listed = () if targets is _NO_TARGETS else checked_targets(targets, self)
        ignored, own_rows = None, None
        if isinstance(ignore, Bodies):
            source, _ = name_among(listed, checked_target("ignore", ignore, self))
            ignored, own_rows = (source, 0), np.arange(len(ignore), dtype=np.int64)
        elif ignore is not None:
            source, rows = ignored_rows(ignore, listed, self)
            if len(rows) == 1:
                ignored = source, rows[0]
            else:
                ignored, own_rows = (source, 0), np.array(rows, np.int64)
        collector, seen = self._registry.collector, compile_targets(listed) if listed else None
        found = _rays.cast_batch(collector, starts, ends, mask, ignored, own_rows, seen)
        return RayHits._named(found[:4], self, listed, found[4])

    def tiles_in(self, rect: RectLike, *, layer: TileLayer | str | None = None) -> list[Tile]:
        """List the tiles that a rect overlaps, with a shape or not.

        Args:
            rect: The (x, y, width, height) to look under.
            layer: One of the world's layers or its name; None for all.

        Returns:
            The tiles, layer by layer and row by row.

        Raises:
            TypeError: `rect` is not a sequence of numbers.
            ValueError: `rect` is out of range, or the world has no such layer.
        """
        rect = checks.rect("rect", rect)
        if layer is not None and layer not in self.layers:
            layer = self.layer(layer)  # type: ignore[arg-type]
        tiles: list[Tile] = []
        for each in self.layers:
            if layer in (None, each):
                tiles += each._tiles.tiles_in(rect, Tile, each)
        return tiles

    def grid(
        self,
        *,
        collision_mask: int = ALL,
        cell_size: float | PointLike | None = None,
        diagonals: Diagonals = "clear",
    ) -> Grid:
        """Get a pathfinding grid of the cells that no solid tile or static overlaps.

        A solid line on the border of two cells closes the step between them. The grid follows
        later edits to tiles and statics, which are the only way to change its walls.

        Args:
            collision_mask: The bits of the collision layers that count as walls.
            cell_size: A cell's (width, height), or one number for both. None is the layers' tile
                size.
            diagonals: When a diagonal step is allowed, as for `Grid`.

        Returns:
            The grid; the same one for the same arguments.

        Raises:
            TypeError: An argument has the wrong type.
            ValueError: A number is out of range, `diagonals` is unknown, the grid would be too
                large, or there is no `cell_size` and the layers are missing or lie on different
                grids.
        """
        mask = checked_bits("collision_mask", collision_mask)
        rule = checks.choice("diagonals", diagonals, RULES)
        size = None if cell_size is None else checked_tile_size("cell_size", cell_size)
        grid: Grid | None = self._registry.grids.get((mask, size, rule))
        if grid is None:
            grid = self._registry.grids[mask, size, rule] = self._grid_for(mask, size, diagonals)
        return grid

    def _grid_for(self, mask: int, size: Point | None, rule: Diagonals) -> Grid:
        registry = self._registry
        solid = [each for each in self.layers if each.has_shapes and each.collision_layer & mask]
        layers = solid or self.layers
        size = size or world_grid.shared_tile_size(layers)
        for updater in registry.grid_updaters:
            known: Grid = updater.grid
            if (updater.mask, known.cell_size, known.diagonals) == (mask, size, rule):
                return known
        extent = self.rect
        if layers and size == layers[0].tile_size:
            extent = world_grid.aligned(extent, layers[0].origin, size)
        grid = world_grid.new_grid(registry.scene, mask, extent, size, rule)
        return self._attach_grid(mask, grid)

    def _attach_grid(self, mask: int, grid: world_grid.WorldGrid) -> Grid:
        grid._collision_mask = mask
        grid._saved_as = self._saved_part, ("Grid", len(self._registry.grid_updaters))
        self._registry.grid_updaters.append(
            world_grid.GridUpdater(self._registry.scene, mask, grid)
        )
        return grid

    def __repr__(self) -> str:
        return (
            f"<World of {len(self.layers)} layers and {len(self._registry.colliders)} other shapes>"
        )

    @state.loading("World")
    def _saved_part(self, kind: str, *key: Any) -> Any:
        """The handle that a pickle names. This method's name is part of the saved format."""
        registry, serial = self._registry, key[0]
        if kind == "Grid":
            return registry.grid_updaters[serial].grid
        # What the world no longer holds comes back as a removed handle.
        if kind == "Body":
            if found := registry.bodies.find(serial):
                store, first, _ = found
                return handle(self, registry.bodies, store, first + key[1])
            return Body.__new__(Body)
        if kind == "Bodies":
            if serial in registry.batches:
                return registry.batches[serial]
            return Bodies(self, serial, BodyStore(registry.collector, 0, True))
        if serial in registry.colliders:
            return registry.colliders[serial]
        return COLLIDER_CLASSES[kind](self, serial, _NO_RECT, SOLID, 0)

    def _colliders(self) -> list[Any]:
        """Oldest first, in a new list: a finalizer may remove one during any loop over them."""
        return [each for _, each in sorted(self._registry.colliders.copy().items())]

    def _bodies(self) -> Iterator[Body]:
        """Every body, single or in a batch, oldest first."""
        registry = self._registry
        for serial in registry.bodies.serials():
            if serial in registry.batches:
                yield from registry.batches[serial]
            elif found := registry.bodies.find(serial):
                yield handle(self, registry.bodies, *found[:2])

    def _dependencies(self) -> tuple[TileLayer, ...]:
        return self._registry.layers

    def _capture(self) -> tuple[Registry, Captured]:
        return self._registry, self._registry.capture()

    def _restore(self, captured: tuple[Registry, Captured]) -> None:
        self._registry, contents = captured
        self._registry.restore(contents)

    def _fields(self) -> state.State:
        registry = self._registry
        while True:  # again if a finalizer edits the scene, or the grids would not match it
            version, table = registry.scene.version, registry.bodies
            bodies = [saving.save_bodies(table, serial) for serial in table.serials()]
            batches = registry.batches.copy()
            fields = {
                "layers": registry.layers,
                "bounded": registry.sides,
                "colliders": [each._saved() for each in self._colliders()],
                "bodies": [
                    each
                    for each in bodies
                    if each and (each["single"] or each["serial"] in batches)
                ],
                "batch_classes": {serial: type(each) for serial, each in batches.items()},
                "grids": [(each.mask, each.saved_grid()) for each in registry.grid_updaters],
                "claims": claims.save_claims(registry.claims),
                "next_serial": registry.next_serial,
            }
            if registry.scene.version == version:
                return fields

    def _load(self, fields: state.State) -> None:
        World.__init__(self, fields["layers"], bounded=fields["bounded"])
        registry = self._registry
        saving.check_serials(fields)
        for saved in fields["colliders"]:
            saved["class"]._register_saved(self, saved)
        for saved in fields["bodies"]:
            serial, store = saved["serial"], saving.load_bodies(registry.bodies, saved)
            if store.is_batch:
                batch = registry.batches[serial] = object.__new__(fields["batch_classes"][serial])
                Bodies.__init__(batch, self, serial, store)
        for mask, grid_state in fields["grids"]:
            grid = world_grid.WorldGrid.__new__(world_grid.WorldGrid)
            grid.__setstate__(grid_state)
            self._attach_grid(checked_bits("a saved grid's collision mask", mask), grid)
            if fields.get("outdated_grids"):  # set by a migration
                registry.grid_updaters[-1].update_all()
        registry.claims = claims.load_claims(fields["claims"])
        registry.next_serial = fields["next_serial"]

    def _parts(self) -> list[Any]:
        registry = self._registry
        grids = [each.grid for each in registry.grid_updaters]
        return [*self._colliders(), *registry.batches.values(), *grids]
