from typing import final

from fastmove._base.types import BoolArray
from fastmove.paths._terrain import Terrain

@final
class Chart:
    def __new__(cls, terrain: Terrain, width: int, height: int) -> Chart: ...
    @property
    def terrain(self) -> Terrain: ...

def erode(walkable: BoolArray, width: int, height: int) -> BoolArray: ...
