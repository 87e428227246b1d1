from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import IntArray
from fastmove.fleet._graph import MoveGraph

@final
class PrioritizedSearch:
    def __new__(
        cls, graph: MoveGraph, starts: IntArray, tables: list[Any], distances: NDArray[np.int64]
    ) -> PrioritizedSearch: ...
    @property
    def work(self) -> int: ...
    @property
    def rounds(self) -> int: ...
    @property
    def is_solved(self) -> bool: ...
    def search(self, until: int, max_rounds: int) -> None: ...
    def configurations(self) -> IntArray: ...
