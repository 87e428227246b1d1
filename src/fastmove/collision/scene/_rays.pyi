from fastmove._base.types import BoolArray, FloatArray, Point, PointLike
from fastmove.collision.scene._collector import Collector

def cast(
    collector: Collector,
    start: PointLike,
    end: PointLike,
    mask: int,
    ignored: tuple[int, int] | None,
) -> tuple[int, int, int, Point, Point, float, float] | None: ...
def cast_batch(
    collector: Collector,
    starts: FloatArray,
    ends: FloatArray,
    mask: int,
    ignored: tuple[int, int] | None,
    batch_size: int | None,
) -> tuple[BoolArray, FloatArray, FloatArray, FloatArray]: ...
