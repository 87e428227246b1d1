from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import BoolArray, IntArray

@final
class Dissection:
    def __new__(
        cls, nodes: IntArray, cells: NDArray[np.uint16], foreseen: BoolArray, scale: float
    ) -> Dissection: ...
    @property
    def node_array(self) -> IntArray: ...
    @property
    def cell_array(self) -> NDArray[np.uint16]: ...
    @property
    def foreseen_array(self) -> BoolArray: ...
    @property
    def scale(self) -> float: ...
