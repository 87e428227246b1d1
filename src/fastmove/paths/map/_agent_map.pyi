from typing import final

from fastmove.paths.map._bitgrid import BitGrid

@final
class AgentMap:
    def __new__(cls, bit_grid: BitGrid, width: int, height: int) -> AgentMap: ...
    @property
    def bit_grid(self) -> BitGrid: ...
