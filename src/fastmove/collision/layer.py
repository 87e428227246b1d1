"""A grid of tiles, some of which have shapes."""

from typing import Any, Protocol
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE, check_listed_size, check_size
from fastmove._base.types import CellLike, Point, PointLike, Rect
from fastmove.collision._tiles import Tiles
from fastmove.collision.legend import MAX_ID, Legend, ShapeMap
from fastmove.collision.shapes import checked_bits
from fastmove.paths._cells import checked_cell

MIN_TILE_SIZE = 2**-10  # world units


class Watcher(Protocol):
    def before_edit(self) -> None: ...
    def after_edit(self, rect: Rect) -> None: ...


class TileLayer(state.Extensible):
    """Tile ids, indexed [y, x] and copied, and the shapes that some of those ids have.

    `shapes` maps an id, or a range of ids, to a shape or a list of them. Other ids are empty, and
    id 0 is not special. A body meets the layer if its mask shares a bit with `collision_layer`.
    `flips` numbers each cell's orientation from 0 to 7, and an (id, flip) in `shapes` is for those.
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"name", "_flips", "_tile_size", "_origin", "_collision_layer", "_legend"}
        | {"_width", "_height", "_tiles", "_watchers"}
    )

    def __init__(
        self,
        tiles: ArrayLike,
        tile_size: float | PointLike,
        shapes: ShapeMap,
        *,
        name: str | None = None,
        origin: PointLike = (0, 0),
        collision_layer: int = 1,
        flips: ArrayLike | None = None,
    ) -> None:
        ids = _id_array("tiles", tiles)
        self._flips = None if flips is None else _id_array("flips", flips, 0, 7).astype(np.uint8)
        if self._flips is not None and self._flips.shape != ids.shape:
            raise ValueError(f"flips has shape {self._flips.shape}, and tiles has {ids.shape}")
        self.name = name
        self._tile_size = checked_tile_size("tile_size", tile_size)
        self._origin = checks.point("origin", origin)
        self._collision_layer = checked_bits("collision_layer", collision_layer)
        self._legend = Legend(shapes)
        if self._legend.flipped and flips is None:
            raise ValueError("a tuple in shapes is an (id, flip); several ids take a range")
        self._height, self._width = ids.shape
        checks.bounded_rect("the layer", self.rect)
        ids = ids.astype(np.int64, copy=False)  # only now, since it may take 512 MB
        self._tiles = Tiles(
            ids,
            self._legend.numbers_of(ids, self._flips),
            self._legend.forms,
            self._tile_size,
            self._origin,
            self._collision_layer,
        )
        self._watchers: WeakSet[Watcher] = WeakSet()

    @property
    def width(self) -> int:
        """In cells."""
        return int(self._width)

    @property
    def height(self) -> int:
        return int(self._height)

    @property
    def tile_size(self) -> Point:
        return self._tile_size

    @property
    def origin(self) -> Point:
        return self._origin

    @property
    def rect(self) -> Rect:
        """What the layer covers, in world units."""
        return *self._origin, self.width * self._tile_size[0], self.height * self._tile_size[1]

    @property
    def collision_layer(self) -> int:
        return self._collision_layer

    @property
    def has_shapes(self) -> bool:
        """Whether any id has a shape. A layer with none costs a moving body nothing."""
        return len(self._legend.forms) > 1

    def to_array(self) -> NDArray[np.int64]:
        """A copy of the ids, indexed [y, x]."""
        return self._tiles.ids.copy()

    def tile(self, cell: CellLike) -> int:
        x, y = checked_cell("cell", cell, self.width, self.height)
        return int(self._tiles.ids[y, x])

    def rect_of(self, cell: CellLike) -> Rect:
        """What a cell covers, in world units."""
        x, y = checked_cell("cell", cell, self.width, self.height)
        (left, top), (width, height) = self._origin, self._tile_size
        return left + x * width, top + y * height, width, height

    def set_tile(self, cell: CellLike, id: int) -> None:
        """Change a tile. A body that it covers becomes embedded, and squeezes out."""
        x, y = checked_cell("cell", cell, self.width, self.height)
        id = checks.integer("id", id, -MAX_ID, MAX_ID)
        for watcher in self._watchers:
            watcher.before_edit()
        if self._flips is not None:
            self._flips[y, x] = 0
        if self._tiles.set(x, y, id, self._legend.number_of(id)):
            for watcher in self._watchers:
                watcher.after_edit(self.rect_of((x, y)))

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<TileLayer{name} {self.width}x{self.height}>"

    def __getstate__(self) -> state.State:
        return state.stamped(
            tiles=state.packed(self._tiles.ids),
            tile_size=self._tile_size,
            shapes=self._legend.spans,
            flipped_shapes=self._legend.flipped,
            flips=None if self._flips is None else state.packed(self._flips),
            name=self.name,
            origin=self._origin,
            collision_layer=self._collision_layer,
        )

    def _load(self, fields: state.State) -> None:
        fields["tiles"] = state.unpacked(fields["tiles"])
        fields["shapes"] = {range(first, end): form for first, end, form in fields["shapes"]}
        fields["shapes"] |= fields.pop("flipped_shapes")
        fields["flips"] = fields["flips"] and state.unpacked(fields["flips"])
        TileLayer.__init__(self, **fields)


def checked_tile_size(name: str, value: Any) -> Point:
    size = checks.extent(name, value)
    checks.number(name, min(size), MIN_TILE_SIZE, MAX_COORDINATE)
    return size


def _id_array(name: str, tiles: Any, low: int = -MAX_ID, high: int = MAX_ID) -> NDArray[Any]:
    check_listed_size(name, tiles)
    ids = checks.array(name, tiles)
    if ids.ndim != 2:
        raise ValueError(f"{name} must be rows of ids, indexed [y, x], not {checks.show(tiles)}")
    check_size(name, ids.shape[1], ids.shape[0])
    if ids.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold whole numbers, not {ids.dtype}")
    for extreme in ids.min(), ids.max():
        checks.integer(f"an id in {name}", int(extreme), low, high)
    return ids
