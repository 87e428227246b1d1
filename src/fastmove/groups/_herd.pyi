from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import Point
from fastmove.paths._atlas import Atlas

@final
class Herd:
    end: int
    def __new__(cls, atlas: Atlas, origin: Point, cell_size: Point, capacity: int) -> Herd: ...
    @property
    def atlas(self) -> Atlas: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
    def footprint(self, radius: float) -> tuple[int, int]: ...
    def find_buried(self, ids: NDArray[np.int64]) -> None: ...
