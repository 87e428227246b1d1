from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import Cell, FloatArray, Point, PointLike, Rect
from fastmove.collision.shapes import Shape

@final
class Tiles:
    def __new__(
        cls,
        ids: NDArray[Any],
        set_numbers: NDArray[Any],
        shape_sets: list[tuple[Shape, ...]],
        tile_size: Point,
        origin: Point,
        layers: int,
    ) -> Tiles: ...
    @property
    def ids(self) -> NDArray[np.int64]: ...
    def tiles_in(self, rect: Rect, tile_class: type[Any], layer: object) -> list[Any]: ...
    def cell_at(self, point: PointLike) -> Cell: ...
    def ids_at(self, points: FloatArray, outside: int) -> NDArray[np.int64]: ...

def extremes(ids: NDArray[Any]) -> tuple[int, int]: ...
