from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import IntArray
from fastmove.fleet._graph import MoveGraph

@final
class Refinement:
    def __new__(
        cls,
        graph: MoveGraph,
        cells: IntArray,
        tables: list[Any],
        distances: NDArray[np.int64],
        seed: int,
    ) -> Refinement: ...
    @property
    def delay(self) -> int: ...
    @property
    def work(self) -> int: ...
    def run(self, until: int) -> None: ...
    def configurations(self) -> IntArray: ...
