from collections.abc import Iterable

from fastmove._base.types import Rect
from fastmove.collision._scene import Scene
from fastmove.collision._store import Store

def move_platform(
    scene: Scene, stores: Iterable[Store], serial: int, dx: float, dy: float
) -> Rect: ...
