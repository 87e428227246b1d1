from typing import Self

from typing_extensions import disjoint_base

from fastmove.collision.scene._scene import Scene
from fastmove.paths.grid import Grid

@disjoint_base
class WallUpdater:
    busy: bool
    def __new__(cls, scene: Scene, mask: int, grid: Grid) -> Self: ...
    @property
    def grid(self) -> Grid: ...
    @property
    def mask(self) -> int: ...
    def update_all(self) -> None: ...
    def apply_pending(self) -> None: ...
