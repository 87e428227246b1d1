from typing import final

from fastmove._base.types import BoolArray, FloatArray
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._costs import Costs
from fastmove.paths.map._passages import Passages

@final
class Terrain:
    @property
    def bit_grid(self) -> BitGrid: ...
    @property
    def costs(self) -> Costs: ...
    @property
    def passages(self) -> Passages: ...

def new_terrain(
    walkable: BoolArray,
    cost: FloatArray | None,
    diagonals: str,
    diagonal_cost: float,
    layout: str | None,
) -> Terrain: ...
