import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import Cell, CellsLike, FloatArray, IntArray
from fastmove.paths._atlas import Atlas

def flow_from(
    atlas: Atlas, goals: CellsLike, agent_size: int
) -> tuple[int, FloatArray, NDArray[np.int8]]: ...
def follow(direction: NDArray[np.int8], start: Cell) -> IntArray: ...
