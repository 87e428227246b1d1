from typing import final

from fastmove._base.types import BoolArray

@final
class BitGrid:
    def __new__(cls, walkable: BoolArray, diagonals: str) -> BitGrid: ...
    def to_array(self) -> BoolArray: ...
