from typing import Any

from numpy.typing import NDArray

from fastmove._base.types import FloatArray, IntArray
from fastmove.paths.map._cells import CellList

def label_by_goal(
    distance: FloatArray,
    direction: NDArray[Any],
    goals: CellList,
    values: FloatArray | None,
    goal_index: IntArray,
) -> None: ...
