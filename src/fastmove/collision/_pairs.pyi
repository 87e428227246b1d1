from typing import final

from fastmove._base.types import FloatArray, IntArray

@final
class Buckets:
    def __new__(cls, rects: FloatArray, inverse: float, mask: int) -> Buckets: ...

def find_pairs(rects: FloatArray, others: FloatArray | None) -> IntArray: ...
