from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray, IntArray
from fastmove.paths._navmap import NavMap

@final
class FieldFlood:
    def __new__(
        cls,
        nav_map: NavMap,
        goals: IntArray,
        agent_size: int,
        distance: FloatArray,
        direction: NDArray[np.int8],
    ) -> FieldFlood: ...
    @property
    def nav_map(self) -> NavMap: ...
    def update(self) -> int: ...
