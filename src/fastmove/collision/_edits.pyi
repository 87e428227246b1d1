from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from fastmove._base.types import CellLike, Point, Rect
from fastmove._base.undo import Changes, UndoLog
from fastmove.collision.motion._body_table import BodyTable
from fastmove.collision.scene._scene import Scene
from fastmove.collision.scene._tiles import Tiles
from fastmove.collision.shape_table import ShapeTable

@final
class Listeners:
    def add(self, listener: object) -> None: ...

@disjoint_base
class EditListener:
    def __init__(self, scene: Scene, bodies: BodyTable) -> None: ...
    @property
    def scene(self) -> Scene: ...
    @property
    def bodies(self) -> BodyTable: ...
    @property
    def grid_updaters(self) -> list[Any]: ...
    @property
    def watchers(self) -> Listeners: ...
    def before_edit(self) -> None: ...
    def after_edit(self, rect: Rect, is_platform: bool = False) -> None: ...

@final
class TileEditor:
    def __new__(
        cls,
        tiles: Tiles,
        flips: NDArray[np.uint8] | None,
        shape_table: ShapeTable,
        undo: UndoLog,
        origin: Point,
        tile_size: Point,
    ) -> TileEditor: ...
    @property
    def listeners(self) -> Listeners: ...
    def set(self, cell: CellLike, id: int) -> None: ...
    def paste(self, top_left: CellLike, block: NDArray[Any]) -> None: ...
    def put_back(self, changes: Changes) -> None: ...
