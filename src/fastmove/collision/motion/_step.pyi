import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.options import Options

ANCHORS: tuple[str, ...]

def move_all(store: BodyStore, dt: float, gravity: float) -> None: ...
def refresh_rows(store: BodyStore, first: int, count: int) -> None: ...
def init_rows(
    store: BodyStore,
    first: int,
    positions: FloatArray,
    sizes: FloatArray,
    anchor: str,
    options: Options,
) -> None: ...
def place_all(
    store: BodyStore, rows: NDArray[np.int64], positions: FloatArray, anchor: str
) -> None: ...
