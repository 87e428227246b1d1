from typing import final

from fastmove._base.types import FloatArray

MIN_COST: float
MAX_CELL_COST: int
MAX_LINK_COST: int

@final
class Costs:
    @property
    def array(self) -> FloatArray | None: ...
    @property
    def diagonal_cost(self) -> float: ...
