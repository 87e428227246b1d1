"""The Grid of a world, which follows its tiles and statics."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import state
from fastmove._base.limits import check_size
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, CellsLike, Point, Rect
from fastmove.collision._wall_updater import WallUpdater
from fastmove.collision.scene._queries import cell_walls
from fastmove.collision.scene._scene import Scene
from fastmove.collision.tile_layer import TileLayer
from fastmove.paths.frame import snap
from fastmove.paths.grid import Diagonals, Grid
from fastmove.paths.history._snapshots import clear_all_but_walls


class WorldGrid(Grid):
    """A Grid whose walls belong to a world, and which is saved and restored with that world."""

    _OWN = Grid._OWN | {"_saved_as", "_collision_mask"}
    _collision_mask: int
    _saved_as: tuple[Any, tuple[Any, ...]]  # a method of its world, and the arguments that find it

    def set_walkable(self, cells: CellsLike, value: ArrayLike) -> NoReturn:
        raise TypeError("a world's grid follows its walls: change them with layer.set_tile")

    def set_step(
        self, a: CellsLike, b: CellsLike, open: ArrayLike, *, both_ways: bool = True
    ) -> NoReturn:
        raise TypeError(
            "a world's grid follows its walls: for a thin one, add a line with world.add_static"
        )

    def _constructor(self, fields: state.State) -> state.Call:
        return self._saved_as

    def _dependencies(self) -> Iterable[Restorable]:
        method, _ = self._saved_as
        return (method.__self__,)

    def _capture(self) -> None:
        """The world takes this grid, through its `GridUpdater`."""

    def _restore(self, captured: None) -> None:
        """The world has restored this grid already."""


class GridUpdater(WallUpdater):
    """Also saves the grid, and takes its snapshots.

    A finalizer may edit the scene while the grid is locked for a save, a snapshot or an earlier
    update, so such edits wait until that is over.
    """

    def saved_grid(self) -> state.State:
        with self._edits_deferred():
            return state.stamped(**self.grid._fields())

    def capture(self) -> Any:
        """The grid's part of a snapshot of its world."""
        with self._edits_deferred():
            return Grid._capture(self.grid)

    def restore(self, captured: Any) -> None:
        """Go back to what `capture` gave, once the scene has. None makes the grid as if new."""
        with self._edits_deferred():
            if captured is None:
                clear_all_but_walls(self.grid._nav_map)
            else:
                Grid._restore(self.grid, captured)

    @contextmanager
    def _edits_deferred(self) -> Iterator[None]:
        was_busy, self.busy = self.busy, True
        try:
            yield
        finally:
            self.busy = was_busy
            self.apply_pending()


def shared_tile_size(layers: Sequence[TileLayer]) -> Point:
    """The tile size of layers that lie on one grid."""
    if not layers:
        raise ValueError("a world with no layers needs a cell_size for its grid")
    first = layers[0]
    for layer in layers[1:]:
        shifts = [(layer.origin[i] - first.origin[i]) / first.tile_size[i] for i in (0, 1)]
        if layer.tile_size != first.tile_size or any(
            abs(shift - round(shift)) > snap(min(first.tile_size), *first.origin, *layer.origin)
            for shift in shifts
        ):
            raise ValueError(f"{first} and {layer} lie on different grids, so give a cell_size")
    return first.tile_size


def aligned(extent: Rect, origin: Point, cell_size: Point) -> Rect:
    """`extent`, widened so that its corner lies on the grid of cells that has one at `origin`."""
    left, top = (
        origin[i] - cell_size[i] * _cells_between(extent[i], origin[i], cell_size[i])
        for i in (0, 1)
    )
    return left, top, extent[0] + extent[2] - left, extent[1] + extent[3] - top


def rasterize(
    scene: Scene, mask: int, extent: Rect, cell_size: Point
) -> tuple[BoolArray, BoolArray, BoolArray]:
    """Which cells over `extent` are open, have a line on their left, and have one above them."""
    width, height = (
        max(1, _cells_between(extent[i], extent[i] + extent[2 + i], cell_size[i])) for i in (0, 1)
    )
    check_size("the world's grid", width, height)
    return cell_walls(scene, mask, extent[:2], cell_size, range(width), range(height))


def close_steps(grid: Grid, left: BoolArray, above: BoolArray) -> None:
    """Put thin walls on the left and top sides of the cells in two masks."""
    cells = [np.argwhere(mask.T) for mask in (left, above)]
    starts, ends = np.vstack(cells), np.vstack([cells[0] - (1, 0), cells[1] - (0, 1)])
    inside = (ends >= 0).all(axis=1)
    Grid.set_step(grid, starts[inside], ends[inside], False)


def new_grid(
    scene: Scene, mask: int, extent: Rect, cell_size: Point, diagonals: Diagonals = "clear"
) -> WorldGrid:
    walkable, left, above = rasterize(scene, mask, extent, cell_size)
    grid = WorldGrid(walkable, diagonals=diagonals, cell_size=cell_size, origin=extent[:2])
    close_steps(grid, left, above)
    return grid


def _cells_between(low: float, high: float, cell_size: float) -> int:
    return math.ceil((high - low) / cell_size - snap(cell_size, low, high))


def union(rects: Sequence[Rect]) -> Rect:
    left, top = min(rect[0] for rect in rects), min(rect[1] for rect in rects)
    right, bottom = max(x + w for x, _, w, _ in rects), max(y + h for _, y, _, h in rects)
    return left, top, right - left, bottom - top
