import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.collision._store import Store

ANCHORS: tuple[str, ...]

def move_all(store: Store, dt: float, gravity: float) -> None: ...
def look_around_all(store: Store) -> None: ...
def set_up(
    store: Store, sizes: FloatArray, mask: int, floating: bool, squeeze_speed: float | None
) -> None: ...
def place_all(
    store: Store, rows: NDArray[np.int64], positions: FloatArray, anchor: str
) -> None: ...
