from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray, Rect
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.scene._scene import Scene

ANCHORS: tuple[str, ...]

def move_all(store: BodyStore, dt: float, gravity: float) -> None: ...
def look_around_all(store: BodyStore) -> None: ...
def set_up(
    store: BodyStore, sizes: FloatArray, mask: int, floating: bool, squeeze_speed: float | None
) -> None: ...
def place_all(
    store: BodyStore, rows: NDArray[np.int64], positions: FloatArray, anchor: str
) -> None: ...
def move_platform(
    scene: Scene, stores: Iterable[BodyStore], serial: int, dx: float, dy: float
) -> Rect: ...
