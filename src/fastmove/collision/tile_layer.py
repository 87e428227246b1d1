"""`TileLayer`: a grid of tiles."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE, check_listed_size, check_size
from fastmove._base.snapshots import Restorable
from fastmove._base.types import Cell, CellLike, FloatArray, Point, PointLike, Rect
from fastmove._base.undo import Changes, Mark, UndoLog
from fastmove.collision._edits import TileEditor
from fastmove.collision.scene._tiles import Tiles, extremes
from fastmove.collision.shape_table import MAX_ID, ShapeMap, ShapeTable
from fastmove.collision.shapes import checked_bits
from fastmove.paths.map._cells import checked_cell

MIN_TILE_SIZE = 2**-10  # world units


class TileLayer(Restorable):
    """A grid of tile ids, and the shapes that some of those ids have.

    Args:
        tiles: Whole numbers, indexed [y, x]. They are copied.
        tile_size: A tile's (width, height) in world units, or one number for both; at least 2^-10.
        shapes: Maps an id, or a range of ids, to a shape, a list of shapes or None. A single id is
            an exception to a range. Other ids are empty, and 0 is not special. A key (id, flip) is
            for the cells with that id and that value in `flips`.
        name: What `World.layer` finds it by.
        origin: The world position of the top left corner.
        collision_layer: 32 bits. A body meets it if the body's mask shares one of them.
        flips: Each cell's orientation, from 0 to 7, indexed like `tiles`.

    Attributes:
        name: The layer's name, or None.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The layer is empty or too large, a number is out of range, two ranges of ids
            overlap, or `flips` does not match `tiles` or is missing for an (id, flip).

    Example:
        >>> layer = fm.TileLayer([[0, 0], [1, 1]], 16, {1: fm.SOLID})
        >>> layer.set_tile((1, 0), 1)
        >>> layer.tile(layer.cell_at((24, 8)))
        1
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"name", "_flips", "_tile_size", "_origin", "_collision_layer", "_shape_table"}
        | {"_width", "_height", "_tiles", "_editor", "_undo"}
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
        self._flips = None
        if flips is not None:
            self._flips = _id_array("flips", flips, 0, 7).astype(np.uint8, order="C")
        if self._flips is not None and self._flips.shape != ids.shape:
            raise ValueError(f"flips has shape {self._flips.shape}, and tiles has {ids.shape}")
        self.name = name
        self._tile_size = checked_tile_size("tile_size", tile_size)
        self._origin = checks.point("origin", origin)
        self._collision_layer = checked_bits("collision_layer", collision_layer)
        self._shape_table = ShapeTable(shapes)
        if self._shape_table.flipped and flips is None:
            raise ValueError("a tuple in shapes is an (id, flip); several ids take a range")
        self._height, self._width = ids.shape
        checks.bounded_rect("the layer", self.rect)
        ids = ids.astype(np.int64, copy=False)  # only now, since it may take 512 MB
        self._tiles = Tiles(
            ids,
            self._shape_table.numbers_of(ids, self._flips),
            self._shape_table.shape_sets,
            self._tile_size,
            self._origin,
            self._collision_layer,
        )
        self._undo = UndoLog()  # (id, flip) by cell
        self._editor = TileEditor(
            self._tiles, self._flips, self._shape_table, self._undo, self._origin, self._tile_size
        )

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self._width)

    @property
    def height(self) -> int:
        """The number of rows."""
        return int(self._height)

    @property
    def tile_size(self) -> Point:
        """A tile's (width, height), in world units."""
        return self._tile_size

    @property
    def origin(self) -> Point:
        """The world position of the top left corner."""
        return self._origin

    @property
    def rect(self) -> Rect:
        """What the layer covers, as (x, y, width, height) in world units."""
        return *self._origin, self.width * self._tile_size[0], self.height * self._tile_size[1]

    @property
    def collision_layer(self) -> int:
        """Its layer bits. A body meets it if the body's mask shares one of them."""
        return self._collision_layer

    @property
    def has_shapes(self) -> bool:
        """Whether any id has a shape. A layer with none costs a moving body nothing."""
        return len(self._shape_table.shape_sets) > 1

    def to_array(self) -> NDArray[np.int64]:
        """Copy the ids.

        Returns:
            A new array, indexed [y, x].
        """
        return self._tiles.ids.copy()

    def tile(self, cell: CellLike) -> int:
        """Read one cell.

        Args:
            cell: The cell, as (x, y).

        Returns:
            Its id.

        Raises:
            TypeError: `cell` is not a pair of whole numbers.
            IndexError: `cell` is outside the layer.
        """
        x, y = checked_cell("cell", cell, self._width, self._height)
        return self._tiles.ids.item(y, x)

    def cell_at(self, point: PointLike) -> Cell:
        """Convert a point to a cell.

        Args:
            point: An (x, y) in world units. A cell includes its left and top edges.

        Returns:
            The cell under it, which may lie outside the layer.

        Raises:
            TypeError: `point` is not a pair of numbers.
            ValueError: `point` is not finite, or is past the limit on coordinates.
        """
        return self._tiles.cell_at(point)

    def tiles_at(self, points: ArrayLike, *, outside: int = -1) -> NDArray[np.int64]:
        """Read the cell under each of many points.

        Args:
            points: Points in world units, in an array of any shape (..., 2).
            outside: The id to give for a point that is outside the layer.

        Returns:
            A new array of ids, with shape (...).

        Raises:
            TypeError: `points` does not hold numbers, or `outside` is not a whole number.
            ValueError: `points` has the wrong shape, a point is not finite or is past the limit on
                coordinates, or `outside` is beyond 2^62 of zero.
        """
        outside = checks.integer("outside", outside, -MAX_ID, MAX_ID)
        return self._tiles.ids_at(checked_points("points", points), outside)

    def rect_of(self, cell: CellLike) -> Rect:
        """Find what a cell covers.

        Args:
            cell: The cell, as (x, y).

        Returns:
            Its (x, y, width, height), in world units.

        Raises:
            TypeError: `cell` is not a pair of whole numbers.
            IndexError: `cell` is outside the layer.
        """
        x, y = checked_cell("cell", cell, self._width, self._height)
        (left, top), (width, height) = self._origin, self._tile_size
        return left + x * width, top + y * height, width, height

    def set_tile(self, cell: CellLike, id: int) -> None:
        """Change a tile, in every world that holds the layer and in their grids.

        A body that the new tile covers becomes embedded, and is squeezed out. The cell's flip
        becomes 0.

        Args:
            cell: The cell, as (x, y).
            id: The new id.

        Raises:
            TypeError: `cell` or `id` is not made of whole numbers.
            IndexError: `cell` is outside the layer.
            ValueError: `id` is beyond 2^62 of zero.
        """
        self._editor.set(cell, checks.integer("id", id, -MAX_ID, MAX_ID))

    def set_tiles(self, top_left: CellLike, ids: ArrayLike) -> None:
        """Paste a block of tiles. It does what `set_tile` would do for each, in one edit.

        Args:
            top_left: The cell that takes `ids[0][0]`, as (x, y).
            ids: The new ids: whole numbers, indexed [y, x]. They are copied.

        Raises:
            TypeError: `top_left` or `ids` is not made of whole numbers.
            IndexError: Some of the block lies outside the layer.
            ValueError: `ids` is empty or is not rows of one length, or an id is beyond 2^62 of
                zero.
        """
        corner = checked_cell("top_left", top_left, self._width, self._height)
        self._editor.paste(corner, _id_array("ids", ids))

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<TileLayer{name} {self.width}x{self.height}>"

    def _capture(self) -> Mark:
        return self._undo.mark()

    def _restore(self, captured: Mark) -> None:
        self._undo.rewind(captured, self._put_tiles_back)

    def _put_tiles_back(self, changes: Changes) -> None:
        self._editor.put_back(changes)

    def _fields(self) -> state.State:
        return {
            "tiles": state.packed(self._tiles.ids),
            "tile_size": self._tile_size,
            "shapes": self._shape_table.id_ranges,
            "flipped_shapes": self._shape_table.flipped,
            "flips": None if self._flips is None else state.packed(self._flips),
            "name": self.name,
            "origin": self._origin,
            "collision_layer": self._collision_layer,
        }

    def _load(self, fields: state.State) -> None:
        fields["tiles"] = state.unpacked(fields["tiles"])
        fields["shapes"] = {
            range(first, end): shape_set for first, end, shape_set in fields["shapes"]
        }
        fields["shapes"] |= fields.pop("flipped_shapes")
        fields["flips"] = fields["flips"] and state.unpacked(fields["flips"])
        TileLayer.__init__(self, **fields)


def checked_tile_size(name: str, value: Any) -> Point:
    size = checks.extent(name, value)
    checks.number(name, min(size), MIN_TILE_SIZE, MAX_COORDINATE)
    return size


def checked_points(name: str, value: Any) -> FloatArray:
    """Points in any shape (..., 2), as a contiguous array that may be `value` itself."""
    points = checks.numbers(name, value)
    if points.shape == (0,):
        return np.empty((0, 2))
    if points.shape[-1:] != (2,):
        raise ValueError(f"{name} must have (x, y) as its last axis, not shape {points.shape}")
    try:
        rows: FloatArray = checks.rows(name, points.reshape(-1, 2), 2, "(x, y)")
    except ValueError:
        points = points.astype(np.float64)
        index = np.argwhere(~(abs(points) <= MAX_COORDINATE))[0].tolist()
        raise ValueError(
            f"{name} must be finite and within {MAX_COORDINATE:,} of zero, and {name}{index} is "
            f"{points[tuple(index)]}"
        ) from None
    return rows.reshape(points.shape)


def _id_array(name: str, tiles: Any, low: int = -MAX_ID, high: int = MAX_ID) -> NDArray[Any]:
    check_listed_size(name, tiles)
    ids = checks.array(name, tiles)
    if ids.ndim != 2:
        raise ValueError(f"{name} must be rows of ids, indexed [y, x], not {checks.show(tiles)}")
    check_size(name, ids.shape[1], ids.shape[0])
    if ids.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold whole numbers, not {ids.dtype}")
    for extreme in extremes(ids):
        checks.integer(f"an id in {name}", extreme, low, high)
    return ids
