from typing import final

from fastmove._base.types import FloatArray
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._costs import Costs

@final
class Landmarks:
    def __new__(cls, bit_grid: BitGrid, costs: Costs) -> Landmarks: ...
    @property
    def bit_grid(self) -> BitGrid: ...
    @property
    def costs(self) -> FloatArray | None: ...
