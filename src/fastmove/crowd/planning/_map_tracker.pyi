from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove.paths.map._bitgrid import BitGrid

@final
class MapTracker:
    old_edits: NDArray[np.int32] | None
    @property
    def obstacles(self) -> bytes: ...
    @property
    def floor(self) -> BitGrid: ...
    def restart(self, obstacles: bytes) -> None: ...
    def restore_floor(self, floor: BitGrid) -> None: ...
    def edits(self) -> NDArray[np.int32] | None: ...
