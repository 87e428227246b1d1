from typing import final

from fastmove._base.types import BoolArray

@final
class Terrain:
    def __new__(cls, walkable: BoolArray, diagonals: str) -> Terrain: ...
    def to_array(self) -> BoolArray: ...
