import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base.types import Cell, CellsLike
from fastmove.paths._navmap import NavMap

def set_walkable(nav_map: NavMap, cells: CellsLike, value: ArrayLike) -> None: ...
def match_block(
    nav_map: NavMap, corner: Cell, walkable: NDArray[np.uint8], value: bool
) -> None: ...
def set_cost(nav_map: NavMap, cells: CellsLike, cost: ArrayLike) -> None: ...
def set_step(
    nav_map: NavMap, a: CellsLike, b: CellsLike, is_open: ArrayLike, both_ways: bool
) -> None: ...
def set_link(
    nav_map: NavMap, a: CellsLike, b: CellsLike, cost: ArrayLike | None, both_ways: bool
) -> None: ...
