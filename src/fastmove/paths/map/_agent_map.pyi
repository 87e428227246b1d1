from typing import final

from fastmove._base.types import BoolArray
from fastmove.paths.map._bitgrid import BitGrid

@final
class AgentMap:
    def __new__(cls, terrain: BitGrid, width: int, height: int) -> AgentMap: ...
    @property
    def terrain(self) -> BitGrid: ...

def erode(walkable: BoolArray, width: int, height: int) -> BoolArray: ...
