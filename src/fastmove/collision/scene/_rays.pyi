import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import BoolArray, FloatArray, Point, PointLike
from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._targets import Targets

NOTHING: int

def cast(
    collector: Collector,
    start: PointLike,
    end: PointLike,
    mask: int,
    ignored: tuple[int, int] | None,
    targets: Targets | None,
) -> tuple[int, int, int, Point, Point, float, float] | None: ...
def cast_batch(
    collector: Collector,
    starts: FloatArray,
    ends: FloatArray,
    mask: int,
    ignored: tuple[int, int] | None,
    own_rows: NDArray[np.int64] | None,
    targets: Targets | None,
) -> tuple[BoolArray, FloatArray, FloatArray, FloatArray, NDArray[np.int64]]: ...
def rows_named(names: NDArray[np.int64], source: int, row: int) -> NDArray[np.int64]: ...
