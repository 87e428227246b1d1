import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.paths._navmap import NavMap
from fastmove.paths.map._cells import CellList

def flood_graph(
    nav_map: NavMap, goals: CellList, values: FloatArray | None, blocked: CellList, agent_size: int
) -> tuple[int, FloatArray, NDArray[np.int16], list[int]]: ...
