from typing import final

from fastmove._base.types import FloatArray

MIN_COST: float
MAX_COST: int

def uniform_lengths(diagonal_cost: float) -> tuple[int, int]: ...

@final
class Costs:
    def __new__(cls, array: FloatArray | None, least: float, diagonal_cost: float) -> Costs: ...
    @property
    def array(self) -> FloatArray | None: ...
    @property
    def diagonal_cost(self) -> float: ...
    @property
    def least(self) -> float: ...
