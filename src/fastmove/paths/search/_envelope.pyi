from typing import final

from fastmove._base.types import FloatArray
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._costs import Costs

@final
class Envelope:
    def __new__(cls, bit_grid: BitGrid, costs: Costs) -> Envelope: ...
    def differences(self) -> FloatArray: ...
    def restore(self, differences: FloatArray) -> None: ...
