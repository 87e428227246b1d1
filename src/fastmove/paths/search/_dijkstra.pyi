from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Dijkstra:
    def __new__(cls, width: int, height: int) -> Dijkstra: ...
    @property
    def units(self) -> NDArray[np.int64]: ...
    @property
    def arrivals(self) -> NDArray[np.uint8]: ...
