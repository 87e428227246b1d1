from typing import final

from numpy.typing import ArrayLike

from fastmove._base.types import FloatArray, IntArray, Point, RectLike

@final
class Buckets:
    def __new__(cls, rects: FloatArray, inverse: float, mask: int) -> Buckets: ...

def shortest_push(rect: RectLike, other: RectLike) -> Point | None: ...
def find_pairs(rects: ArrayLike, others: ArrayLike | None) -> IntArray: ...
