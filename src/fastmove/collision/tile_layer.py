"""The public face of a grid of tiles."""

from typing import Any, Protocol
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE, check_listed_size, check_size
from fastmove._base.snapshots import Restorable
from fastmove._base.types import Cell, CellLike, FloatArray, Point, PointLike, Rect
from fastmove._base.undo import Changes, Mark, UndoLog
from fastmove.collision.scene._tiles import Tiles
from fastmove.collision.shape_table import MAX_ID, ShapeMap, ShapeTable
from fastmove.collision.shapes import checked_bits
from fastmove.paths.map._cells import checked_cell

MIN_TILE_SIZE = 2**-10  # world units
_RESTORED_SIDE = 16  # cells: a restore reports the changes in each such square as one edit


class EditListener(Protocol):
    """A world that holds the layer, and is told of its edits."""

    def before_edit(self) -> None: ...
    def after_edit(self, rect: Rect) -> None: ...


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
    """

    __module__ = "fastmove"
    _OWN = frozenset(
        {"name", "_flips", "_tile_size", "_origin", "_collision_layer", "_shape_table"}
        | {"_width", "_height", "_tiles", "_listeners", "_undo"}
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
        self._listeners: WeakSet[EditListener] = WeakSet()
        self._undo = UndoLog()  # (id, flip) by cell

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
        x, y = checked_cell("cell", cell, self.width, self.height)
        return int(self._tiles.ids[y, x])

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
        x, y = checked_cell("cell", cell, self.width, self.height)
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
        id = checks.integer("id", id, -MAX_ID, MAX_ID)
        x, y = checked_cell("cell", cell, self.width, self.height)
        self._before_edit()
        if self._write(x, y, id, 0):
            self._after_edit(range(x, x + 1), range(y, y + 1))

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
        left, top = checked_cell("top_left", top_left, self.width, self.height)
        block = _id_array("ids", ids)
        height, width = block.shape
        if left + width > self.width or top + height > self.height:
            raise IndexError(
                f"ids is {width} wide and {height} high, so from {left, top} it runs outside the "
                f"layer, which is {self.width} wide and {self.height} high"
            )
        block = np.array(block, np.int64, order="C")
        set_numbers = self._shape_table.numbers_of(block, None)
        place = np.s_[top : top + height, left : left + width]
        self._before_edit()
        if self._undo.latest() is not None:
            differs = self._tiles.ids[place] != block
            if self._flips is not None:
                differs |= self._flips[place] != 0
            for y, x in np.argwhere(differs).tolist():
                self._record(left + x, top + y)
        if self._flips is not None:
            self._flips[place] = 0
        columns, rows = self._tiles.paste(left, top, block, set_numbers)
        if columns:
            self._after_edit(columns, rows)

    def _before_edit(self) -> None:
        for listener in self._listeners:
            listener.before_edit()

    def _after_edit(self, columns: range, rows: range) -> None:
        """Shapes have changed within these cells."""
        for listener in self._listeners:
            x, y, width, height = self.rect_of((columns.start, rows.start))
            listener.after_edit((x, y, len(columns) * width, len(rows) * height))

    def _record(self, x: int, y: int) -> None:
        flip = 0 if self._flips is None else self._flips.item(y, x)
        self._undo.record((x, y), (self._tiles.ids.item(y, x), flip))

    def _write(self, x: int, y: int, id: int, flip: int) -> bool:
        """Change a cell, and say whether that changed its shape."""
        self._record(x, y)
        if self._flips is not None:
            self._flips[y, x] = flip
        return self._tiles.set(x, y, id, self._shape_table.number_of(id, flip))

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<TileLayer{name} {self.width}x{self.height}>"

    def _capture(self) -> Mark:
        return self._undo.mark()

    def _restore(self, captured: Mark) -> None:
        self._undo.rewind(captured, self._put_tiles_back)

    def _put_tiles_back(self, changes: Changes) -> None:
        squares: dict[Cell, list[Cell]] = {}
        for x, y in changes:
            squares.setdefault((x // _RESTORED_SIDE, y // _RESTORED_SIDE), []).append((x, y))
        for cells in squares.values():
            self._before_edit()
            if reshaped := [cell for cell in cells if self._write(*cell, *changes[cell])]:
                xs, ys = zip(*reshaped, strict=True)
                self._after_edit(range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1))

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
    points = np.require(points, np.float64, ["C_CONTIGUOUS", "ALIGNED"])
    if not -MAX_COORDINATE <= points.min(initial=0) <= points.max(initial=0) <= MAX_COORDINATE:
        index = np.argwhere(~(abs(points) <= MAX_COORDINATE))[0].tolist()
        raise ValueError(
            f"{name} must be finite and within {MAX_COORDINATE:,} of zero, and {name}{index} is "
            f"{points[tuple(index)]}"
        )
    return points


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
